#!/usr/bin/env node
// Gives ccmanager's detector the session's output, and asks it as often as ccmanager does.
// Usage: follow.mjs PACKAGE STATE_FILE
import { openSync, readSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { StringDecoder } from "node:string_decoder";

const [folder, file] = process.argv.slice(2);
const { Terminal } = createRequire(`${folder}/package.json`)("@xterm/headless");
const { ClaudeStateDetector } = await import(`${folder}/dist/services/stateDetector/claude.js`);

const size = { cols: Number(process.env.PROBE_COLUMNS), rows: Number(process.env.PROBE_ROWS) };
const terminal = new Terminal({ ...size, allowProposedApi: true, logLevel: "off" });
const detector = new ClaudeStateDetector();
const cast = openSync(process.env.PROBE_CAST ?? "", "r");
const [bytes, decoder] = [Buffer.alloc(1 << 20), new StringDecoder()];
let [state, rest] = ["busy", ""];

setInterval(() => {
  const lines = (rest + decoder.write(bytes.subarray(0, readSync(cast, bytes)))).split("\n");
  rest = lines.pop() ?? "";
  const output = lines.map((line) => JSON.parse(line)[2] ?? "").join("");
  terminal.write(output, () => {
    state = detector.detectState(terminal, state);
    writeFileSync(`${file}.new`, state);
    renameSync(`${file}.new`, file);
  });
}, 100);
