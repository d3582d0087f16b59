name: probe
description: Holds a tracker to recordings of Claude Code, or runs scenarios against a release and reports drift
inputs:
  mode:
    description: '"run" runs Claude Code. "check" replays the recordings to the tracker, and annotates a pull request'
    default: run
  confirm:
    description: '"true" lets a check run live what replay cannot settle'
    default: "false"
  name:
    description: Keeps the shards of one use apart from those of another in the same workflow
    default: all
  claude:
    description: Versions or npm tags, separated by commas. Empty is latest for a run, and all that are recorded for a check
    default: ""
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
    description: The token for the issue, and for fetching a released binary
    default: ${{ github.token }}
outputs:
  exit-code:
    description: 0 matched, 1 a finding, 2 bad input, 3 could not tell
    value: ${{ steps.probe.outputs.code }}
  artifact:
    description: The name of the artifact with the reports
    value: ${{ steps.probe.outputs.artifact }}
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
      env:
        GH_TOKEN: ${{ inputs.token }}
        ORIGIN: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action-install.sh"
    # Saved by a step of its own, because a job that finds drift fails and would save nothing.
    - if: steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/probe
        key: ${{ steps.built.outputs.cache-primary-key }}

    - id: cached
      if: inputs.merge != 'true' && (inputs.mode != 'check' || inputs.confirm == 'true')
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/probe-cache/builds
        key: probe-claude-${{ runner.os }}-${{ runner.arch }}-
        restore-keys: probe-claude-${{ runner.os }}-${{ runner.arch }}-
    - if: inputs.merge == 'true'
      uses: actions/download-artifact@v4
      with:
        pattern: probe-shard-${{ inputs.name }}.*
        path: ${{ runner.temp }}/probe-shards/${{ inputs.name }}

    - id: probe
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        CONFIRM: ${{ inputs.confirm }}
        NAME: ${{ inputs.name }}
        CLAUDE: ${{ inputs.claude }}
        SCENARIOS: ${{ inputs.scenarios }}
        TRACKER: ${{ inputs.tracker }}
        FAIL_ON: ${{ inputs.fail-on }}
        SHARD: ${{ inputs.shard }}
        MERGE: ${{ inputs.merge }}
      run: bash "$GITHUB_ACTION_PATH/.github/action-step.sh"

    - if: steps.probe.outputs.builds && !endsWith(steps.cached.outputs.cache-matched-key, format('-{0}', steps.probe.outputs.builds))
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/probe-cache/builds
        key: probe-claude-${{ runner.os }}-${{ runner.arch }}-${{ steps.probe.outputs.builds }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.probe.outputs.artifact }}
        path: ${{ runner.temp }}/probe-report
        if-no-files-found: ignore
        # A shard that is run again.
        overwrite: true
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
