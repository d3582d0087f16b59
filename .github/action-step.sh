#!/usr/bin/env bash
# The main step of action.yml. It is a file so that the tests can run it.
set -euo pipefail
out=$RUNNER_TEMP/probe-report

if [ "$MERGE" = true ]; then
  arguments=(merge "$RUNNER_TEMP/probe-shards/*/report.json")
else
  arguments=(run --claude "$CLAUDE" --traces "$out/traces")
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
  if [ -n "$SHARD" ]; then echo "artifact=probe-shard-${SHARD%/*}"; else echo "artifact=probe-report"; fi
  if [ -f "$out/report.json" ]; then echo "reported=true"; fi
  if [ "$MERGE" != true ] && [ -f "$out/report.json" ]; then
    echo "builds=$(probe cache | grep -o '^[0-9]*\.[0-9.]*' | sort | paste -sd_ -)"
  fi
} >> "$GITHUB_OUTPUT"

if [ ! -f "$out/summary.md" ]; then
  echo "## Could not tell: probe ended with exit code $code and no report; see the log" >> "$GITHUB_STEP_SUMMARY"
elif [ -z "$SHARD" ]; then
  cat "$out/summary.md" >> "$GITHUB_STEP_SUMMARY"
fi
