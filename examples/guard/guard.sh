#!/bin/sh
# Exit 2 blocks the call, and Claude tells the model what was printed. Any other failure lets the call through.
if grep -Eq '"command": *"([^"\\]|\\.)*rm -[a-z]*r'; then
  echo "The guard refuses a recursive rm." >&2
  exit 2
fi
