// The ways for a client to reach a server. Every test runs once for each row of `ways`.
import assert from "node:assert/strict";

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

const mcpvisor = process.env.MCPVISOR;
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

/** @type {Way} */
export const direct = { name: "direct", open: overStdio() };

/** @type {Way} */
export const connect = {
  name: "connect",
  open: overStdio(mcpvisor, "connect", "--linger", "100ms", "--"),
};

/** @type {Way[]} */
export const ways = [{ name: "run", open: overStdio(mcpvisor, "run", "--") }, connect];
