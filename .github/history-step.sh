#!/usr/bin/env bash
# Measures the releases that are newer than the history, and proposes them in one pull request.
set -euo pipefail
newest=$(tail -n 1 probe/history/releases.jsonl | jq -r .claude)
cargo build --locked --release
target/release/probe collect probe/history --claude ">=$newest"
target/release/probe history --from probe/history --markdown docs/releases.md

git add probe/history docs/releases.md
git diff --cached --quiet && exit
title="Add the releases after $newest to the history"
git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' commit -m "$title"
git push --force origin HEAD:refs/heads/history
if [ -z "$(gh pr list --head history --json number --jq '.[].number')" ]; then
  gh pr create --head history --title "$title" --body "docs/releases.md says what changed."
fi
