// The control protocol, as mcpvisor-control(7) describes it. Later releases add fields.

export const ErrorCode = {
  failed: 1,
  badConfig: 2,
  notPermitted: 3,
  noSuchServer: 4,
  noSupervisor: 5,
  timedOut: 6,
  noSuchMethod: -32601,
  invalidParams: -32602,
} as const;

export class McpvisorError extends Error {
  override readonly name = "McpvisorError";

  /** @param code usually one of `ErrorCode` */
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export type State = "stopped" | "starting" | "ready" | "stopping" | "backoff" | "failed";

export interface Server {
  id: string;
  name: string;
  workspace: string;
  state: State;
  asleep?: boolean;
  notAsleep?: string | null;
  checkPending?: boolean;
  checkFailure?: string | null;
  release?: {
    package: string;
    version: string;
    pinned: boolean;
    checked: string | null;
    checkedAgoMs: number | null;
    problem: string | null;
  } | null;
  building?: boolean;
  unresponsive?: boolean;
  pid: number | null;
  restarts: number;
  pssBytes?: number | null;
  sessions: number;
  clients: { session: number; name: string; pid: number | null }[];
  lastStop: { reason: string; text: string } | null;
  problem: string | null;
}

export interface Supervisor {
  pid: number;
  kind: "daemon" | "run";
  version: string;
}

export interface SupervisorEvent {
  time: string;
  kind: string;
  server: string | null;
  reason: string;
  severity: "detail" | "info" | "warning" | "error";
  text: string;
  state?: State;
  id?: string;
  workspace?: string;
}

export type Target = { id: string | string[] } | { name: string; workspace?: string };
type Command = Target & { wait?: boolean; timeout?: string };
type Rows = { servers: Server[] };
type Nothing = Record<string, never>;

/** A config on disk, or one that is given inline, for which `file` is only a name. */
export type ConfigFile = { workspace?: string } & (
  | { file: string; config?: object }
  | { file?: string; config: object }
);
type Variables = Record<string, string>;

/** The params and result of each method. */
export interface Methods {
  hello: [{ protocol: number }, { version: string; pid: number; methods: string[] }];
  status: [Target | Nothing, Rows & { supervisors: Supervisor[] }];
  "server/start": [Command & { files?: string[]; keep?: boolean }, Rows];
  "server/stop": [Command, Rows];
  "server/sleep": [Command, Rows];
  "server/restart": [Command, Rows];
  "server/wait": [Target & { state?: "ready" | "stopped"; timeout?: string }, Rows];
  "server/logs": [Target & { lines?: number; follow?: boolean }, { lines: string[] }];
  "server/unfollow": [Target, Nothing];
  "config/add": [
    ConfigFile & { start?: boolean; environment?: Variables; inputs?: Variables },
    Record<"servers" | "skipped" | "problems" | "warnings", string[]>,
  ];
  "config/remove": [ConfigFile, Nothing];
  "events/subscribe": [{ servers?: boolean }, Nothing];
}

type Named = { server: string; workspace: string };

/** What each listener is given. */
export interface Notifications {
  event: [SupervisorEvent];
  log: [Named & { id: string; line: string }];
  "server/added": [Named & { supervisor: number }];
  "server/removed": [Named & { supervisor: number }];
  dropped: [{ count: number }];
  /** The connection is lost, and is being made again. */
  disconnected: [McpvisorError];
  /** All is registered again. Ask for `status` anew, since events were missed. */
  connected: [];
}
