"""probe in a pytest suite, with the wheel installed."""

import json
import subprocess
from pathlib import Path

TRACKER = Path(__file__).parent.parent / "shell-tracker" / "tracker.toml"


def check(*arguments: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(["probe", "check", "--tracker", str(TRACKER), *arguments], capture_output=True, text=True)


def test_it_follows_an_approved_tool() -> None:
    # Leave --scenario out to check them all.
    checked = check("--scenario", "plain-turn,approved-tool-succeeds")
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_its_known_bug_is_still_there(tmp_path: Path) -> None:
    report = tmp_path / "report.json"
    checked = check("--scenario", "approved-tool-fails", "--claude", "2.1.358", "--json", str(report))
    assert checked.returncode == 1, checked.stdout + checked.stderr
    [case] = json.loads(report.read_text())["cases"]
    assert [(miss["shown"], miss["truth"]) for miss in case["judgement"]["misses"]] == [("waiting", "active")]
