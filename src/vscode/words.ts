// What a person reads about a server.
import type { Server } from "../npm";

/** Text for a notification or a quick pick, which would make links and icons of parts of it. */
export function plain(text: string): string {
  return text.replaceAll("](", "]\u200b(").replaceAll("$(", "$\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** As in the table of `mcpvisor status`. */
export function stateOf(server: Server) {
  const flags = ["building", "unresponsive", "asleep"] as const;
  return flags.find((flag) => server[flag]) ?? server.state;
}

export function isFailure(state: string | undefined): boolean {
  return state === "backoff" || state === "failed";
}

/** Why it needs attention, if it does. */
export function troubleOf(server: Server): string | undefined {
  if (isFailure(server.state)) {
    return server.problem ?? server.lastStop?.text ?? "it has failed";
  }
  return server.problem ?? (server.unresponsive ? "it doesn't answer" : undefined);
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;
}

export function summaryOf(server: Server): string {
  const clients = new Set(server.clients.map(({ name }) => name || "unnamed client"));
  const memory = server.pssBytes ? megabytes(server.pssBytes) : "";
  return [stateOf(server), memory, [...clients].join(", ")].filter(Boolean).join(" · ");
}

export function detailsOf(server: Server): string {
  const facts = {
    Folder: server.workspace,
    Process: server.pid,
    Sessions: server.sessions,
    Restarts: server.restarts,
    "Last stop": server.lastStop?.text,
    Problem: server.problem,
  };
  const lines = Object.entries(facts).flatMap(([key, value]) => (value ? `${key}: ${value}` : []));
  return [`${server.name}: ${summaryOf(server)}`, ...lines].join("\n");
}
