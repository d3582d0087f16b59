#!/usr/bin/env python3
"""A filter reducer with one known bug, for `probe check --reducer` to find.

It ends a turn on Stop and Interrupt only. An API error fires StopFailure in
their place, so it goes on showing `active`. Other misses come from its being small.
"""

import json
import sys

STATE_AFTER: dict[str, str] = {
    "SessionStart": "idle",
    "UserPromptSubmit": "active",
    "PermissionRequest": "blocked",
    "Elicitation": "blocked",
    "ElicitationResult": "active",
    "PostToolUse": "active",
    "PostToolBatch": "active",
    "PreCompact": "active",
    "PostCompact": "idle",
    "Stop": "idle",
    "Interrupt": "idle",
    "SessionEnd": "ended",
}


def main() -> None:
    state = "idle"
    for line in sys.stdin:
        state = STATE_AFTER.get(json.loads(line)["hook_event_name"], state)
        print(state, flush=True)


if __name__ == "__main__":
    main()
