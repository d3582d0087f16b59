#!/usr/bin/env python3
"""Installs the published trackers that have an adapter here, judges each, and prints the table of docs/published.md.

Usage: examples/judge.py [--probe PATH] [--claude V] [NAME ...]
It needs pip, npm, cargo and tmux. Packages and reports stay in target/trackers; a report that is there is used again.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parent
FOLDER = EXAMPLES.parent / "target/trackers"
# Each with its registry, its version and what it reads.
TRACKERS = {
    "workmux": ("cargo", "0.1.278", "Hooks"),
    "claude-status-hook": ("pip", "0.1.4", "Hooks"),
    "ctally": ("pip", "0.3.2", "Hooks, the transcript, the session registry"),
    "nimbus-notify": ("pip", "1.7.3", "`async` hooks"),
    "claude-busy-monitor": ("pip", "1.0.6", "The session registry"),
    "ccmanager": ("npm", "4.2.3", "The screen"),
}


def install(name: str) -> Path:
    """Returns the folder of its programs. Only cargo runs a package's code here, and gets a scratch HOME for that."""
    registry, version, _ = TRACKERS[name]
    prefix = FOLDER / f"{name}-{version}"
    programs = prefix / ("node_modules/.bin" if registry == "npm" else "bin")
    if (programs / name).exists():
        return programs
    if registry == "pip":
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        window = ["--no-deps"] if name == "ctally" else []
        subprocess.run([programs / "pip", "install", "-q", "--only-binary", ":all:", *window, f"{name}=={version}"], check=True)
    elif registry == "npm":
        flags = ["--silent", "--ignore-scripts", "--omit=optional", "--prefix", str(prefix)]
        subprocess.run(["npm", "install", *flags, f"{name}@{version}"], check=True)
    else:
        (prefix / "home").mkdir(parents=True, exist_ok=True)
        homes = {"CARGO_HOME": str(Path.home() / ".cargo"), "RUSTUP_HOME": str(Path.home() / ".rustup")}
        command = ["cargo", "install", "-q", "--locked", "--debug", "--root", str(prefix), f"{name}@{version}"]
        subprocess.run(command, check=True, env={**homes, **os.environ, "HOME": str(prefix / "home")})
    return programs


def judge(name: str, probe: str, claude: str) -> Any:
    report = FOLDER / f"{name}-{claude}.json"
    if not report.exists():
        flags = ["--confirm", "--sandbox", "strict", "--claude", claude, "--json", str(report)]
        path = f"{install(name)}{os.pathsep}{os.environ['PATH']}"
        command = [probe, "check", "--tracker", str(EXAMPLES / name / "tracker.toml"), *flags]
        subprocess.run(command, env={**os.environ, "PATH": path}, stdout=sys.stderr, check=False)
    if not report.exists():
        sys.exit(f"probe could not judge {name}")
    return json.loads(report.read_text())


def word(shown: str) -> str:
    return f"`{re.sub(r'[|`]', ' ', shown)}`" if shown else "nothing"


def row(name: str, report: Any) -> list[str]:
    score, cases = report["score"], report["cases"]
    misses = [miss for case in cases for miss in case["judgement"]["misses"] if miss["class"] != "blind"]
    causes = Counter((miss["shown"], miss["truth"]) for miss in misses)
    commonest = [f"{word(shown)} while {truth} ({times})" for (shown, truth), times in causes.most_common(2)]
    alike = sorted({" and ".join(entry["states"]) for entry in report["indistinct"]})
    late = sum(miss["class"] == "late" for miss in misses)
    untold = sum(case["status"] == "could-not-tell" for case in cases)
    counts = [f"{score['right']} of {score['checkpoints']}", f"{score['wrong']} ({late})", score["blind"] + score["ambiguous"]]
    runs = f"{sum(bool(case['runs']) for case in cases)} ({untold})"
    return [f"{name} {TRACKERS[name][1]}", TRACKERS[name][2], *map(str, counts), runs, "; ".join(commonest), "; ".join(alike)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TRACKERS))
    parser.add_argument("--probe", default=shutil.which("probe") or "probe")
    parser.add_argument("--claude", default="2.1.358")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(TRACKERS):
        parser.error(f"there is no adapter for {', '.join(sorted(unknown))}")
    FOLDER.mkdir(parents=True, exist_ok=True)
    head = ["Tracker", "Reads", "Right", "Wrong (late)", "Excused", "Run live (untold)", "Commonest misses", "Cannot tell apart"]
    rows = [row(name, judge(name, arguments.probe, arguments.claude)) for name in arguments.names or TRACKERS]
    for cells in [head, ["---"] * len(head), *rows]:
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
