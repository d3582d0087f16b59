# Copy this to .github/workflows/, and replace OWNER/probe@main with where probe lives.
name: Claude Code
on:
  pull_request:
  schedule:
    - cron: "43 5 * * *"
permissions:
  contents: read
jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/probe@main
        with:
          mode: check
          tracker: tracker.toml
  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/probe@main
        with:
          tracker: tracker.toml
          fail-on: hooks
          issue: true
