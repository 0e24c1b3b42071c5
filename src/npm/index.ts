import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { findBinary } from "./binary";
import { Connection, type Launch } from "./connection";
import type { Methods, Notifications } from "./protocol";

export { findBinary };
export * from "./protocol";

export type Options = Partial<Launch>;

/** A method's params, which may be left out if none is needed. */
type Params<M extends keyof Methods> =
  Record<string, never> extends Methods[M][0] ? [params?: Methods[M][0]] : [params: Methods[M][0]];

/** What was asked for, and is asked for again on a new connection. */
interface Standing {
  method: string;
  params: object;
}

/**
 * Every server of this user, in the daemon and in each `mcpvisor run`. If the daemon is killed, it
 * connects to the next, and registers its configs and follows its logs and traffic again. A request
 * that was under way then fails with `ErrorCode.noSupervisor`.
 */
export class Client extends EventEmitter<Notifications> {
  private readonly launch: Launch;
  private readonly standing = new Map<string, Standing>();
  private readonly closing = new AbortController();
  private connection!: Connection;
  private ready!: Promise<void>;

  private constructor(options: Options) {
    super();
    this.launch = { ...options, binary: options.binary ?? findBinary() };
  }

  /** Starts the daemon if need be. */
  static async connect(options: Options = {}): Promise<Client> {
    const client = new Client(options);
    await (client.ready = client.open());
    void client.stayConnected();
    return client;
  }

  /** Rejects with a `McpvisorError`. */
  async request<M extends keyof Methods>(method: M, ...given: Params<M>): Promise<Methods[M][1]> {
    const params = given[0] ?? {};
    await this.ready;
    const result = (await this.connection.request(method, params)) as Methods[M][1];
    this.remember(method, params);
    return result;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.connection.close();
  }

  private remember(method: keyof Methods, params: object): void {
    const { file, workspace, name, id, follow } = params as Record<string, unknown>;
    const key = JSON.stringify([file, workspace, name, id]);
    if (method === "config/add" || (method === "server/logs" && follow === true)) {
      this.standing.set(key, { method, params });
    } else if (method === "config/remove" || method === "server/unfollow") {
      this.standing.delete(key);
    } else if (method === "traffic/subscribe") {
      this.standing.set(method + key, { method, params });
    }
  }

  private async open(): Promise<void> {
    const connection = new Connection(this.launch, (method, params) => {
      (this as EventEmitter).emit(method, params);
    });
    this.connection = connection;
    await connection.request("hello", { protocol: 1 });
    await connection.request("events/subscribe", { servers: true });
    for (const { method, params } of this.standing.values()) {
      // A file may have gone, or a server with it. That is no reason to lose the rest.
      await connection.request(method, params).catch(() => {});
    }
  }

  private async stayConnected(): Promise<void> {
    const { signal } = this.closing;
    for (let delay = 50; ; delay = Math.min(delay * 2, 5000)) {
      const began = performance.now();
      const why = await this.connection.ended;
      if (signal.aborted) {
        return;
      }
      delay = performance.now() - began > 10_000 ? 50 : delay;
      this.ready = sleep(delay, undefined, { signal }).then(() => this.open(), () => {});
      this.emit("disconnected", why);
      const isBack = await this.ready.then(() => !signal.aborted, () => false);
      if (isBack) {
        this.emit("connected");
      } else {
        await this.connection.close();
      }
    }
  }
}
