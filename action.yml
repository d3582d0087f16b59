name: probe
description: Runs scenarios against a Claude Code release, and reports drift and tracker misses
inputs:
  claude:
    description: Versions or npm tags, separated by commas
    default: latest
  scenarios:
    description: Scenario files or patterns, one a line. Empty runs the built-in corpus
    default: ""
  tracker:
    description: A tracker file to judge in place of the reference reducer
    default: ""
  fail-on:
    description: The mildest grade of drift that fails. Empty takes it from probe.toml, and else is value
    default: ""
  shard:
    description: i/n, to run one share of a job matrix
    default: ""
  merge:
    description: '"true" runs nothing, and joins the reports of the shards of this workflow run'
    default: "false"
  issue:
    description: '"true" keeps one drift issue up to date. It needs the permission issues: write'
    default: "false"
  token:
    description: The token for the issue
    default: ${{ github.token }}
outputs:
  exit-code:
    description: 0 matched, 1 a finding, 2 bad input, 3 could not tell
    value: ${{ steps.probe.outputs.code }}
runs:
  using: composite
  steps:
    - id: keys
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        sources=$(find Cargo.lock build.rs src probe scenarios recordings -type f | sort | git hash-object --stdin-paths)
        echo "probe=$(git hash-object --stdin <<< "$sources")" >> "$GITHUB_OUTPUT"
        echo "PROBE_CACHE=$RUNNER_TEMP/probe-cache" >> "$GITHUB_ENV"
        echo "$RUNNER_TEMP/probe/bin" >> "$GITHUB_PATH"
    - id: built
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/probe
        key: probe-${{ runner.os }}-${{ runner.arch }}-${{ steps.keys.outputs.probe }}
    - if: steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH/probe" --root "$RUNNER_TEMP/probe"
    # Saved by a step of its own, because a job that finds drift fails and would save nothing.
    - if: steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/probe
        key: ${{ steps.built.outputs.cache-primary-key }}

    - id: cached
      if: inputs.merge != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/probe-cache/builds
        key: probe-claude-${{ runner.os }}-${{ runner.arch }}-
        restore-keys: probe-claude-${{ runner.os }}-${{ runner.arch }}-
    - if: inputs.merge == 'true'
      uses: actions/download-artifact@v4
      with:
        pattern: probe-shard-*
        path: ${{ runner.temp }}/probe-shards

    - id: probe
      shell: bash
      env:
        CLAUDE: ${{ inputs.claude }}
        SCENARIOS: ${{ inputs.scenarios }}
        TRACKER: ${{ inputs.tracker }}
        FAIL_ON: ${{ inputs.fail-on }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
      run: bash "$GITHUB_ACTION_PATH/.github/action-step.sh"

    - if: steps.probe.outputs.builds && !endsWith(steps.cached.outputs.cache-matched-key, steps.probe.outputs.builds)
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/probe-cache/builds
        key: probe-claude-${{ runner.os }}-${{ runner.arch }}-${{ steps.probe.outputs.builds }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.probe.outputs.artifact }}
        path: ${{ runner.temp }}/probe-report
        if-no-files-found: ignore
    - if: inputs.issue == 'true' && !inputs.shard && steps.probe.outputs.reported
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.repository }}
      run: probe issue "$RUNNER_TEMP/probe-report/report.json" --link "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
    # A shard leaves the verdict to the job that merges.
    - if: ${{ !inputs.shard || !steps.probe.outputs.reported }}
      shell: bash
      env:
        CODE: ${{ steps.probe.outputs.code }}
      run: exit "$CODE"
