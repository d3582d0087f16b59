// probe in a `node --test` suite, with the npm package installed. `npm test` has it on PATH.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const TRACKER = fileURLToPath(new URL("../shell-tracker/tracker.toml", import.meta.url));

/** @param {string[]} flags */
function check(...flags) {
  const { status, stdout, stderr, error } = spawnSync("probe", ["check", "--tracker", TRACKER, ...flags], { encoding: "utf8" });
  assert.ifError(error);
  return { status, text: stdout + stderr };
}

test("it follows an approved tool", () => {
  // Leave --scenario out to check them all.
  const { status, text } = check("--scenario", "plain-turn,approved-tool-succeeds");
  assert.equal(status, 0, text);
});

test("its known bug is still there", () => {
  const { status, text } = check("--scenario", "approved-tool-fails");
  assert.equal(status, 1, text);
  assert.match(text, /shows waiting while Claude is active/);
});
