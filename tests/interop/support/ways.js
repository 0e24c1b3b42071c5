// The ways for a client to reach a server. Every test runs once for each row of `ways`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";

import { eventually } from "./scratch.js";

/** @import { Scratch } from "./scratch.js" */

/**
 * The transports of the client's own SDK.
 * @template T
 * @typedef {object} Transports
 * @property {new (server: {
 *   command: string, args: string[], cwd: string, env: Record<string, string>, stderr: number
 * }) => T} stdio
 * @property {new (url: URL, options: {requestInit: RequestInit}) => T} http
 */

/**
 * @typedef {object} Way
 * @property {string} name
 * @property {<T>(transports: Transports<T>, scratch: Scratch, server: string[]) => T | Promise<T>}
 *   open
 */

const mcpvisor = process.env.MCPVISOR ?? "";
assert(mcpvisor, "set MCPVISOR to the binary's absolute path, or use ./dev test");

/**
 * @param {string[]} prefix what goes before the server's own command
 * @returns {Way["open"]}
 */
function overStdio(...prefix) {
  return (transports, { project, env, stderr }, server) => {
    const [command, ...args] = [...prefix, ...server];
    return new transports.stdio({ command, args, cwd: project, env, stderr });
  };
}

/**
 * Starts `run --http`, which lasts until the test's end.
 * @param {Scratch} scratch
 * @param {string[]} server
 */
export async function serveHttp(scratch, server) {
  const token = "interop-token";
  const child = spawn(mcpvisor, ["run", "--http", "0", "--", ...server], {
    cwd: scratch.project,
    env: { ...scratch.env, MCPVISOR_TOKEN: token },
    stdio: ["ignore", "ignore", scratch.stderr],
  });
  const exit = once(child, "exit");
  scratch.endings.push(async () => {
    child.kill();
    assert.deepEqual(await exit, [0, null]);
  });
  let url = "";
  await eventually(() => {
    url = /listening on (\S+)/.exec(fs.readFileSync(scratch.log, "utf8"))?.[1] ?? "";
    assert(url, "it isn't listening");
  });
  return { url: new URL(url), requestInit: { headers: { Authorization: `Bearer ${token}` } } };
}

/** @type {Way["open"]} */
async function overHttp(transports, scratch, server) {
  const { url, requestInit } = await serveHttp(scratch, server);
  return new transports.http(url, { requestInit });
}

/** @type {Way} */
export const direct = { name: "direct", open: overStdio() };

/** @type {Way} */
export const connect = {
  name: "connect",
  open(transports, scratch, server) {
    // Or every test would wait for the daemon to find itself idle.
    scratch.endings.push(async () => {
      await once(spawn(mcpvisor, ["shutdown"], { env: scratch.env, stdio: "ignore" }), "exit");
    });
    return overStdio(mcpvisor, "connect", "--linger", "100ms", "--")(transports, scratch, server);
  },
};

/** @type {Way[]} Those in which mcpvisor is the client's child, and ends with it. */
export const launchingWays = [{ name: "run", open: overStdio(mcpvisor, "run", "--") }, connect];

/** @type {Way[]} */
export const ways = [
  ...launchingWays,
  { name: "run --http", open: overHttp },
];
