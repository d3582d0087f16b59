# Copy this to .github/workflows/, and replace OWNER/probe@main with where probe lives.
name: Claude Code drift
on:
  schedule:
    - cron: "43 5 * * *"
permissions:
  contents: read
  issues: write
jobs:
  probe:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/probe@main
        with:
          tracker: tracker.toml
          fail-on: hooks
          issue: true
