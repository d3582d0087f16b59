// Writes the folders of the two npm packages: node npm.mjs BINARY VERSION DIR
import { chmodSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const NAME = "hookprobe";
const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64"];
const [binary, version, out] = process.argv.slice(2);

/** @param {string} name @param {string | URL} program @param {object} fields */
function write(name, program, fields) {
  const folder = join(out, name);
  mkdirSync(folder);
  copyFileSync(program, join(folder, "probe"));
  chmodSync(join(folder, "probe"), 0o755);
  for (const file of ["README.md", "LICENSE"]) copyFileSync(new URL(`../${file}`, import.meta.url), join(folder, file));
  // npm's trusted publishing asks for it.
  const { GITHUB_REPOSITORY: origin } = process.env;
  const repository = origin && `github:${origin}`;
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name, version, license: "MIT", repository, ...fields }, null, 2));
}

write(`${NAME}-${process.platform}-${process.arch}`, binary, {
  description: `The binary of ${NAME} for one platform`,
  os: [process.platform],
  cpu: [process.arch],
  libc: process.platform === "linux" ? ["glibc"] : undefined,
});
write(NAME, new URL("launcher.sh", import.meta.url), {
  description: "Runs the real Claude Code against a scripted model, and tests a tracker against the hooks that it fires",
  keywords: ["claude-code", "hooks", "testing"],
  bin: { probe: "probe" },
  os: ["linux", "darwin"],
  optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [`${NAME}-${platform}`, version])),
});
