#!/usr/bin/env bash
# Puts probe in $RUNNER_TEMP/probe/bin, for action.yml.
set -euo pipefail
bin=$RUNNER_TEMP/probe/bin
mkdir -p "$bin"

# Only a tag has a release, and so a binary of the very code that was asked for.
asset=probe-$(uname -s)-$(uname -m)
if [ -n "$REF" ] && gh release download "$REF" --repo "$ORIGIN" --pattern "$asset" --output "$bin/probe" --clobber; then
  chmod +x "$bin/probe"
else
  rm -f "$bin/probe"
  # rustup goes by the folder's toolchain file and by this variable, and the user's may name an old Rust.
  cd "$GITHUB_ACTION_PATH"
  RUSTUP_TOOLCHAIN=stable cargo install --locked --path probe --root "$RUNNER_TEMP/probe"
fi
