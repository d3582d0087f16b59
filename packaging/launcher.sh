#!/bin/sh
# The npm package's `probe`. It becomes the binary, so that signals reach that and Node need not start.
case $(uname -s) in Darwin) system=darwin ;; *) system=linux ;; esac
case $(uname -m) in arm64 | aarch64) native=arm64 ;; *) native=x64 ;; esac
folder=$(readlink -f -- "$0")
while [ -n "$folder" ]; do
  folder=${folder%/*}
  # On a Mac, npm goes by Node's architecture, which can be another than this shell's.
  for cpu in "$native" arm64 x64; do
    binary=$folder/node_modules/hookprobe-$system-$cpu/probe
    [ -x "$binary" ] && exec "$binary" "$@"
  done
done
echo "error: the package hookprobe-$system-$native is not installed; install hookprobe with its optional dependencies" >&2
exit 3
