name: Nightly drift
on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:
concurrency: nightly
permissions:
  contents: read
jobs:
  # Once, so that a release in the middle of the night cannot split the shards.
  latest:
    runs-on: ubuntu-latest
    outputs:
      version: ${{ steps.npm.outputs.version }}
    steps:
      - id: npm
        run: |
          version=$(npm view @anthropic-ai/claude-code@latest version)
          echo "version=$version" >> "$GITHUB_OUTPUT"
  shard:
    needs: latest
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1/2, 2/2]
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          claude: ${{ needs.latest.outputs.version }}
          shard: ${{ matrix.shard }}
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          merge: true
          issue: true
  explore:
    needs: latest
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - env:
          CLAUDE: ${{ needs.latest.outputs.version }}
        run: >
          cargo run --locked --release -- explore --claude "$CLAUDE" --seed "$GITHUB_RUN_ID" --time 10m
          --markdown "$GITHUB_STEP_SUMMARY" --traces explored/traces
      - if: ${{ failure() }}
        uses: actions/upload-artifact@v4
        with:
          name: explored
          path: explored
  history:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - env:
          GH_TOKEN: ${{ github.token }}
        run: .github/history-step.sh
  page:
    if: vars.PUBLISH_HISTORY == 'true'
    runs-on: ubuntu-latest
    environment: github-pages
    permissions:
      contents: read
      pages: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - run: cargo run --locked --release -- history --html site/index.html
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - uses: actions/deploy-pages@v4
