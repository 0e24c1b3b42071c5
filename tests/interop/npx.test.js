// npx puts npm and a shell above the server, so a signal to the launched process misses it.
import assert from "node:assert/strict";

import { clients } from "./support/clients.js";
import { scenario } from "./support/scratch.js";
import { launchingWays } from "./support/ways.js";

/** @import { Kind } from "./support/clients.js" */
/** @import { Scratch } from "./support/scratch.js" */
/** @import { Way } from "./support/ways.js" */

const server = ["npx", "--offline", "--no", "--", "@modelcontextprotocol/server-everything"];

/**
 * Connects, and starts a timer in the server that keeps it alive when its stdin closes.
 * @param {Kind} client
 * @param {Way} way
 * @param {Scratch} scratch
 */
async function connectToStubbornServer(client, way, scratch) {
  const session = await client.connect({ way, scratch, server });
  assert.match(await session.text("toggle-simulated-logging"), /^Started/);
  const commands = scratch.processes().map(({ command }) => command);
  assert.match(commands.join("\n"), /^node .*mcp-server-everything$/m);
  return session;
}

for (const way of launchingWays) {
  for (const client of clients.filter(({ eras }) => eras.includes("legacy"))) {
    scenario(`${way.name}, ${client.name}: closing leaves nothing of npx`, async (scratch) => {
      const session = await connectToStubbornServer(client, way, scratch);
      await session.close();
      await scratch.nothingIsLeft();
    });
  }

  scenario(`${way.name}: kill -9 leaves nothing of npx`, async (scratch) => {
    await connectToStubbornServer(clients[0], way, scratch);
    const launched = scratch.processes().find(({ parent }) => parent === process.pid);
    assert(launched);
    process.kill(launched.pid, "SIGKILL");
    await scratch.nothingIsLeft();
  });
}
