// A test's own folder: a home, a runtime folder and a copy of the TypeScript server.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const PATIENCE_MS = 30_000;
const TEST_TIMEOUT_MS = 150_000;
// Longer than any test, so that a leak is seen before the process ends itself.
const LIFETIME_MS = 180_000;

const interop = fileURLToPath(new URL("..", import.meta.url));
const preloads = [
  new URL("node18.js", import.meta.url).href,
  `data:text/javascript,setTimeout(process.exit,${LIFETIME_MS}).unref()`,
];

/**
 * Polls until `check` stops throwing; at the deadline its error is the test's.
 * @param {() => void} check
 */
export async function eventually(check) {
  const deadline = performance.now() + PATIENCE_MS;
  while (performance.now() < deadline) {
    try {
      return check();
    } catch {
      await sleep(25);
    }
  }
  check();
}

export class Scratch {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "mcpvisor-interop-")));
  project = join(this.root, "almanac");
  log = join(this.root, "stderr");
  stderr = fs.openSync(this.log, "a");
  env = {
    HOME: join(this.root, "home"),
    MCPVISOR_RUNTIME_DIR: join(this.root, "run"),
    PATH: process.env.PATH ?? "",
    NODE_OPTIONS: preloads.map((url) => `--import=${url}`).join(" "),
  };
  /** @type {(() => Promise<void>)[]} Each stops something that no client's leaving does. */
  endings = [];

  constructor() {
    fs.mkdirSync(this.env.HOME);
    fs.cpSync(join(interop, "server"), this.project, { recursive: true });
    fs.symlinkSync(join(interop, "node_modules"), join(this.project, "node_modules"));
  }

  /**
   * Builds the server as its author would.
   * @param {number} release
   * @param {string} [code] to run as the server starts
   */
  async build(release, code = "") {
    const source = `export const release: number = ${release};\n${code}`;
    fs.writeFileSync(join(this.project, "src/release.ts"), source);
    const PATH = join(interop, "node_modules/.bin") + delimiter + this.env.PATH;
    await promisify(execFile)("sh", ["-c", "rm -rf dist && tsc"], {
      cwd: this.project,
      env: { ...this.env, PATH },
    });
  }

  /** The live processes that this test started, however indirectly: they inherit its folder. */
  processes() {
    const pids = fs.readdirSync("/proc").map(Number).filter(Number.isInteger);
    return pids.flatMap((pid) => {
      /** @param {string} name */
      const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
      try {
        const marks = read("environ") + fs.readlinkSync(`/proc/${pid}/cwd`);
        if (!marks.includes(this.root)) {
          return [];
        }
        const parent = Number(/^PPid:\s*(\d+)/m.exec(read("status"))?.[1]);
        return [{ pid, parent, command: read("cmdline").replaceAll("\0", " ").trim() }];
      } catch {
        return []; // It has ended, or is another user's.
      }
    });
  }

  async nothingIsLeft() {
    await eventually(() => assert.deepEqual(this.processes(), []));
  }

  remove() {
    for (const { pid } of this.processes()) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It ended first.
      }
    }
    fs.closeSync(this.stderr);
    fs.rmSync(this.root, { recursive: true, maxRetries: 5 });
  }
}

/**
 * A test in a scratch folder, which also fails if it leaves a process behind.
 * @param {string} name
 * @param {(scratch: Scratch, t: import("node:test").TestContext) => Promise<void>} body
 */
export function scenario(name, body) {
  test(name, { timeout: TEST_TIMEOUT_MS }, async (t) => {
    const scratch = new Scratch();
    t.after(() => scratch.remove());
    try {
      await body(scratch, t);
      await Promise.all(scratch.endings.map((end) => end()));
      await scratch.nothingIsLeft();
    } catch (error) {
      t.diagnostic(`stderr:\n${fs.readFileSync(scratch.log, "utf8")}`);
      throw error;
    }
  });
}
