// The second half of lib/bin.js. It runs if the file is given to Node, or bin.sh finds no binary.
import { spawn } from "node:child_process";
import { constants } from "node:os";

import { findBinary } from "./binary";

function fail(error: unknown): never {
  console.error(`mcpvisor: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
}

try {
  const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    // A terminal sends Ctrl-C to both, and a second one means "hurry".
    const isShared = signal === "SIGINT" && process.stdin.isTTY;
    process.on(signal, () => isShared || child.kill(signal));
  }
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
} catch (error) {
  fail(error);
}
