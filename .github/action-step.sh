#!/usr/bin/env bash
# The main step of action.yml. It is a file so that the tests can run it.
set -euo pipefail
out=$RUNNER_TEMP/probe-report
export PROBE_CACHE=$RUNNER_TEMP/probe-cache
# An earlier use in this job has left its own.
rm -rf "$out"

if [ "$MERGE" = true ]; then
  arguments=(merge "$RUNNER_TEMP/probe-shards/$NAME/*/report.json")
elif [ "$MODE" = check ] && [ -z "$SCENARIOS$SHARD$FAIL_ON" ]; then
  arguments=(check --annotate --traces "$out/traces")
  [ -z "$CLAUDE" ] || arguments+=(--claude "$CLAUDE")
  [ -z "$TRACKER" ] || arguments+=(--tracker "$TRACKER")
  [ "$CONFIRM" != true ] || arguments+=(--confirm)
elif [ "$MODE" != run ]; then
  echo "::error::mode is run or check, and a check takes no scenarios, shard or fail-on"
  exit 2
else
  arguments=(run --claude "${CLAUDE:-latest}" --traces "$out/traces")
  while read -r pattern; do
    [ -z "$pattern" ] || arguments+=("$pattern")
  done <<< "${SCENARIOS:---corpus}"
  [ -z "$FAIL_ON" ] || arguments+=(--fail-on "$FAIL_ON")
  [ -z "$TRACKER" ] || arguments+=(--tracker "$TRACKER")
  [ -z "$SHARD" ] || arguments+=(--shard "$SHARD")
fi

code=0
probe "${arguments[@]}" --json "$out/report.json" --junit "$out/junit.xml" --markdown "$out/summary.md" --html "$out/report.html" || code=$?

{
  echo "code=$code"
  # One workflow run cannot have two artifacts of one name.
  if [ -n "$SHARD" ]; then
    echo "artifact=probe-shard-$NAME.${SHARD%/*}.$(cksum <<< "$CLAUDE $TRACKER $SCENARIOS $(uname -sm)" | cut -d' ' -f1)"
  else
    echo "artifact=probe-report-$NAME.$RANDOM$RANDOM"
  fi
  if [ -f "$out/report.json" ]; then echo "reported=true"; fi
  if [ "$MERGE" != true ] && [ -f "$out/report.json" ]; then
    # The cache was restored with the last run's builds, and would grow by one each release.
    probe cache prune --keep "$(grep -o '"claude":"[^"]*"' "$out/report.json" | sort -u | wc -l | tr -d ' ')" >&2
    echo "builds=$(probe cache | grep -o '^[0-9]*\.[0-9.]*' | sort | paste -sd_ -)"
  fi
} >> "$GITHUB_OUTPUT"

if [ ! -f "$out/summary.md" ]; then
  echo "## Could not tell: probe ended with exit code $code and no report; see the log" >> "$GITHUB_STEP_SUMMARY"
elif [ -z "$SHARD" ]; then
  cat "$out/summary.md" >> "$GITHUB_STEP_SUMMARY"
fi
