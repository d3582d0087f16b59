#!/bin/sh
# The known bug is in settings.json: it does not subscribe to PostToolUseFailure,
# so an approved tool that fails leaves the state at "waiting".
printf '%s\n' "$1" > "$HOME/agent-state"
