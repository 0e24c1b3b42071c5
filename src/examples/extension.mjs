// What an IDE extension does with mcpvisor, with nothing but Node: spawn `mcpvisor rpc`, register
// the workspace's config, follow events, and restart a server.
//
//     node extension.mjs CONFIG_FILE SERVER_NAME
//
// It goes on showing events until it is ended. mcpvisor-control(7) describes the protocol.

import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

/** @typedef {{ kind: string, server: string | null, reason: string, text: string }} ServerEvent */
/**
 * @typedef {{ id: number, method?: string, params: ServerEvent, result?: unknown,
 *   error?: { message: string } }} Message
 */

class Supervisor {
  /** @type {Map<number, { fulfil: (result: unknown) => void, reject: (error: Error) => void }>} */
  #pending = new Map();
  #lastId = 0;
  #helper;

  /**
   * @param {string} binary
   * @param {(event: ServerEvent) => void} onEvent
   */
  constructor(binary, onEvent) {
    this.#helper = spawn(binary, ["rpc"], { stdio: ["pipe", "pipe", "inherit"] });
    this.#helper.on("error", (error) => this.#failAll(error));
    this.#helper.stdin.on("error", (error) => this.#failAll(error));
    this.#helper.on("close", () => this.#failAll(new Error("mcpvisor rpc has ended")));

    createInterface({ input: this.#helper.stdout }).on("line", (line) => {
      /** @type {unknown} */
      const message = JSON.parse(line);
      const { id, method, params, result, error } = /** @type {Message} */ (message);
      const call = this.#pending.get(id);
      this.#pending.delete(id);
      if (method === "event") {
        onEvent(params);
      } else if (error) {
        call?.reject(new Error(error.message));
      } else {
        call?.fulfil(result);
      }
    });
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<unknown>}
   */
  call(method, params = {}) {
    const id = ++this.#lastId;
    this.#helper.stdin.write(JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\n");
    return new Promise((fulfil, reject) => this.#pending.set(id, { fulfil, reject }));
  }

  /** Releases all that was registered. The same happens if the extension is killed. */
  dispose() {
    this.#helper.stdin.end();
  }

  /** @param {Error} error */
  #failAll(error) {
    this.#pending.forEach((call) => call.reject(error));
    this.#pending.clear();
  }
}

const [file, name] = process.argv.slice(2);
if (!file || !name) {
  console.error("usage: node extension.mjs CONFIG_FILE SERVER_NAME");
  process.exit(2);
}

const supervisor = new Supervisor(process.env.MCPVISOR ?? "mcpvisor", (event) =>
  console.log(`${event.server ?? "mcpvisor"}: ${event.text}`),
);
try {
  const hello = /** @type {{ pid: number }} */ (await supervisor.call("hello", { protocol: 1 }));
  console.log(`connected to daemon ${hello.pid}`);
  await supervisor.call("events/subscribe");
  await supervisor.call("config/add", { file: resolve(file), workspace: process.cwd() });
  await supervisor.call("server/wait", { name, timeout: "2m" });
  await supervisor.call("server/restart", { name });
  console.log(`restarted ${name}`);
} catch (error) {
  console.error(String(error));
  supervisor.dispose();
  process.exitCode = 1;
}
