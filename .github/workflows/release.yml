name: Release
on:
  push:
    tags: ["v*"]
  # Builds, and publishes nothing.
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: packaging/build dist
      - name: Take out the bare binary, for the action
        run: |
          binary=dist/probe-$(uname -s)-$(uname -m)
          tar -xOzf dist/hookprobe-[ld]*.tgz package/probe > "$binary"
          chmod +x "$binary"
          "$binary" check
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$("$binary" --version)" = "probe ${GITHUB_REF_NAME#v}" ]
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
  publish:
    needs: build
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # The platforms first, so that the main package never lacks one.
      - run: |
          for package in ./dist/*/hookprobe-[ld]*.tgz ./dist/ubuntu-24.04/hookprobe-[0-9]*.tgz; do npm publish "$package"; done
          mkdir wheels
          mv dist/*/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*/probe-*
