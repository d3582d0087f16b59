import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const REPO = fileURLToPath(new URL("../../..", import.meta.url));
export const NEWEST = "2.1.358";
const PROBE = process.env.PROBE ?? join(REPO, "target/debug/probe");

const scratch = mkdtempSync(join(tmpdir(), "pages-"));
after(() => rmSync(scratch, { recursive: true }));

export class Project {
  folder = mkdtempSync(join(scratch, "project-"));

  /** @param {string} name @param {string} text */
  write(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  /** @param {string} name */
  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** Returns what it printed. @param {number} code @param {string} program @param {string[]} flags */
  run(code, program, ...flags) {
    const { status, stdout, stderr, error } = spawnSync(program, flags, { cwd: this.folder, encoding: "utf8", maxBuffer: 1 << 28 });
    assert.equal(status, code, `${program} ${flags.join(" ")}: ${error ?? stderr + stdout}`);
    return stdout;
  }

  /** @param {number} code @param {string[]} flags */
  probe(code, ...flags) {
    return this.run(code, PROBE, ...flags);
  }

  /** @param {string} name */
  url(name) {
    return pathToFileURL(join(this.folder, name)).href;
  }
}

/** A browser that reaches no host. Any error of a page's script fails the file's tests. */
export async function browser() {
  const executablePath = process.env.CHROMIUM ?? spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();
  assert.ok(executablePath, "install chromium, or set CHROMIUM to a browser");
  const started = await chromium.launch({ executablePath, args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"] });
  /** @type {Error[]} */
  const errors = [];
  after(async () => {
    await started.close();
    assert.deepEqual(errors, []);
  });
  return async (/** @type {string} */ url, width = 1280, height = 800) => {
    const page = await started.newPage({ viewport: { width, height }, permissions: ["clipboard-read", "clipboard-write"] });
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(url);
    return page;
  };
}

/** Waits until an element has these words. @param {import("playwright-core").Page} page @param {string} selector @param {string | RegExp} hasText */
export const says = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/** Whether a user can see its top left corner, with nothing over it. @param {import("playwright-core").Locator} element */
export const isInView = (element) =>
  element.evaluate((it) => {
    const { left, top } = it.getBoundingClientRect();
    return it.contains(document.elementFromPoint(left + 4, top + 4));
  });
