import * as vscode from "vscode";

import type { Client, SupervisorEvent } from "../npm";
import { isFailure, plain } from "./words";
import { isInThisWindow } from "./workspace";

/** Longer than the longest backoff, so that a crash loop is one failure. */
const quietMs = 60_000;

/** One notification for each spell of failures, in the server's own window or the focused one. */
export function announceFailures(client: Client): void {
  const lastFailure = new Map<string, number>();
  client.on("event", (event) => {
    if (event.kind !== "state" || !isFailure(event.state)) {
      return;
    }
    const now = performance.now();
    lastFailure.forEach((time, key) => now - time > quietMs && lastFailure.delete(key));
    const key = JSON.stringify([event.server, event.workspace]);
    const isNew = !lastFailure.has(key);
    lastFailure.set(key, now);
    if (isNew && (vscode.window.state.focused || isInThisWindow(event.workspace ?? ""))) {
      void announce(client, event);
    }
  });
}

async function announce(client: Client, event: SupervisorEvent): Promise<void> {
  const { id = "", server: name, workspace, text } = event;
  // Its supervisor may have gone with it. The event is then all that there is to show.
  const status = await client.request("status", { id }).catch(() => undefined);
  const output = status?.servers[0]?.lastStop?.output ?? "";
  const message = `MCP server ${name}: ${text}${output && `. Last output: ${output}`}`;
  const actions = [
    { title: "Show Log", command: "mcpvisor.logs" },
    { title: "Restart", command: "mcpvisor.restart" },
  ];
  const chosen = await vscode.window.showErrorMessage(plain(message), ...(status ? actions : []));
  if (chosen) {
    await vscode.commands.executeCommand(chosen.command, { id, name, workspace });
  }
}
