// RELEASES=all takes every release that the history has a recording of.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Ajv } from "ajv";
import { compile } from "json-schema-to-typescript";
import { NEWEST, Project, REPO } from "./support.mjs";

const project = new Project();
const SOME = [...readdirSync(join(REPO, "recordings")), "2.1.113", "2.1.144", "2.1.335"];

/** @returns {string[]} */
function all() {
  project.probe(0, "check", "--claude", ">=2.1.113", "--json", "all.json");
  return [...new Set(JSON.parse(project.read("all.json")).cases.flatMap((/** @type {{releases: string[]}} */ it) => it.releases))];
}

/** @param {string} version */
const schemaOf = (version) => JSON.parse(project.probe(0, "schema", "hooks", "--claude", version));
const versions = process.env.RELEASES === "all" ? all() : SOME;

test("every recorded envelope passes its release's schema, and a damaged one does not", () => {
  for (const version of versions) {
    const schema = schemaOf(version);
    assert.match(schema.description, /covers what was observed/);
    const passes = new Ajv({ allowUnionTypes: true }).compile(schema);
    project.probe(0, "export", "fixtures", "--claude", version);
    const fixtures = readdirSync(join(project.folder, "fixtures", version)).map((file) => JSON.parse(project.read(`fixtures/${version}/${file}`)));
    const hooks = fixtures.flatMap((fixture) => fixture.checkpoints).flatMap((checkpoint) => checkpoint.hooks);
    for (const hook of hooks) assert.ok(passes(hook), `${version}: ${JSON.stringify(hook)}`);
    const stop = hooks.find((hook) => hook.hook_event_name === "Stop");
    const damaged = [{ session_id: 1 }, { cwd: undefined }, { hook_event_name: "Halt" }, { further: 1 }];
    assert.deepEqual(damaged.map((damage) => passes({ ...stop, ...damage })), [false, false, false, true]);
  }
});

test("the TypeScript types made from it compile, and tell events apart", async () => {
  const use = `export const tool = (hook: HookEnvelope): string => (hook.hook_event_name === "PreToolUse" ? hook.tool_name : "");`;
  for (const version of versions) project.write(`${version}.ts`, (await compile(schemaOf(version), "Hook", { format: false })) + use);
  project.run(0, "tsc", "--strict", "--noEmit", ...versions.map((version) => `${version}.ts`));
});

test("the Python types made from it compile", () => {
  project.write("hooks.json", JSON.stringify(schemaOf(NEWEST)));
  const flags = ["--input-file-type", "jsonschema", "--output-model-type", "typing.TypedDict", "--target-python-version", "3.11"];
  project.run(0, "datamodel-codegen", "--input", "hooks.json", "--output", "hooks.py", ...flags);
  project.write("use.py", `from hooks import PreToolUse\ndef tool(hook: PreToolUse) -> str:\n    return hook["tool_name"]\n`);
  project.run(0, "mypy", "--strict", "use.py");
});
