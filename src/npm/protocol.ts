// The control protocol, as mcpvisor-control(7) describes it. Later releases add fields, so
// those that a supervisor of an earlier release lacks are optional.

export const ErrorCode = {
  failed: 1,
  badConfig: 2,
  notPermitted: 3,
  noSuchServer: 4,
  noSupervisor: 5,
  timedOut: 6,
  parseError: -32700,
  invalidRequest: -32600,
  noSuchMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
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

/** The release of a package that npx or uvx runs. */
export interface Release {
  package: string;
  version: string;
  pinned: boolean;
  checked: string | null;
  checkedAgoMs: number | null;
  problem: string | null;
}

/** A row of `status`: a process, or a server that has none. */
export interface Server {
  id: string;
  name: string;
  workspace: string;
  /** A pid. */
  supervisor: number;
  state: State;
  building?: boolean;
  asleep?: boolean;
  release?: Release | null;
  checkPending?: boolean;
  checkFailure?: string | null;
  unresponsive?: boolean;
  debugged?: boolean;
  pid: number | null;
  generation: number;
  restarts: number;
  uptimeMs: number | null;
  memoryBytes: number | null;
  pssBytes?: number | null;
  inFlight?: number;
  oldestCallMs?: number | null;
  lastCall?: string | null;
  lastCallAgoMs?: number | null;
  url: string | null;
  sessions: number;
  clients: { session: number; name: string; pid: number | null }[];
  lastStop: { reason: string; text: string; output?: string | null } | null;
  nextTryMs: number | null;
  problem: string | null;
  notAsleep?: string | null;
  notShared: string | null;
  watching: string | null;
  differingEnv?: string[];
}

export interface Supervisor {
  pid: number;
  version: string;
  socket: string;
  onDemand: boolean;
  kind: "daemon" | "run";
  http: string | null;
  needsToken: boolean;
  tokenFile: string | null;
  problems: string[];
  /** Only `mcpvisor status --json` adds this. */
  outdated?: boolean;
}

export type EventKind =
  | "state"
  | "session_opened"
  | "session_closed"
  | "escapee_killed"
  | "cleanup_failed"
  | "notice";

/** Match on `kind` and `reason`, never on `text`. */
export interface SupervisorEvent {
  time: string;
  kind: EventKind;
  server: string | null;
  reason: string;
  severity: "detail" | "info" | "warning" | "error";
  text: string;
  state?: State;
  id?: string;
  workspace?: string;
  pid?: number;
  generation?: number;
  session?: number;
}

/** One MCP message that has passed. */
export interface Traffic {
  time: string;
  server: string;
  id: string;
  session: number;
  direction: "to_server" | "to_client";
  kind: "request" | "notification" | "response" | "invalid";
  requestId: string | null;
  method: string | null;
  tool: string | null;
  size: number;
  latencyMs: number | null;
  outcome: "ok" | "tool_error" | "error" | "server_failed" | "cancelled" | null;
  code: number | null;
  /** Only if `payloads` was asked for. */
  payload?: string;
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
type Context = { workspace?: string; environment?: Variables; inputs?: Variables };
/** Where a server that isn't running is looked up. */
type Lookup = Context & { file?: string; files?: string[]; config?: object };

type Attachment = { clientPid?: number; asides?: boolean; nonce?: boolean; guest?: boolean } & (
  | (Lookup & { name: string })
  | (Context & {
      command: string;
      args?: string[];
      settings?: Record<string, string | string[]>;
      name?: string;
    })
  | { guest: true; id: string }
);

/** The params and result of each method. */
export interface Methods {
  hello: [
    { protocol?: number; passive?: boolean; bytes?: boolean },
    {
      protocol: number;
      version: string;
      pid: number;
      kind: Supervisor["kind"];
      methods: string[];
      settings?: string[];
    },
  ];
  status: [Target | Nothing, Rows & { supervisors: Supervisor[] }];
  "server/start": [Command & Lookup & { keep?: boolean }, Rows];
  "server/stop": [Command, Rows];
  "server/restart": [Command, Rows];
  "server/sleep": [Command, Rows];
  "server/wait": [Target & { state?: "ready" | "stopped"; timeout?: string }, Rows];
  "server/logs": [Target & { lines?: number; follow?: boolean }, { lines: string[] }];
  "server/unfollow": [Target, Nothing];
  /** Only for a connection of your own. That of `Client` reaches many supervisors, and refuses. */
  "server/attach": [
    Attachment,
    { name: string; maxMessage: number; holdTimeout: string; drainTimeout: string; nonce?: string },
  ];
  "config/add": [
    ConfigFile & Context & { start?: boolean },
    Record<"servers" | "skipped" | "problems" | "warnings", string[]>,
  ];
  "config/remove": [ConfigFile, Nothing];
  "config/reload": [Nothing, { problems: string[] }];
  "events/subscribe": [{ recent?: boolean; servers?: boolean }, { recent?: SupervisorEvent[] }];
  "traffic/subscribe": [
    { name?: string; workspace?: string; id?: string; payloads?: boolean },
    Nothing,
  ];
  metrics: [Nothing, { text: string }];
  /** Close the `Client` afterwards, or it starts another daemon. */
  shutdown: [{ takeover?: boolean }, { pid: number }];
}

type Named = { server: string; workspace: string };

/** What each listener is given. */
export interface Notifications {
  event: [SupervisorEvent];
  log: [Named & { id: string; line: string }];
  "server/added": [Named & { supervisor: number }];
  "server/removed": [Named & { supervisor: number }];
  traffic: [Traffic];
  dropped: [{ count: number }];
  /** The connection is lost, and is being made again. */
  disconnected: [McpvisorError];
  /** All is registered again. Ask for `status` anew, since events were missed. */
  connected: [];
}
