// Several official clients on one process, each getting what it would get alone.
import assert from "node:assert/strict";

import { clients } from "./support/clients.js";
import { eventually, scenario } from "./support/scratch.js";
import { everything } from "./support/servers.js";
import { connect } from "./support/ways.js";

scenario("connect: clients share one server-everything process", async (scratch) => {
  const kinds = clients.filter((client) => client.eras.includes("legacy"));
  const sessions = await Promise.all(
    [...kinds, ...kinds].map((client) =>
      client.connect({ way: connect, scratch, server: everything.command }),
    ),
  );
  const servers = () =>
    scratch.processes().filter(({ command }) => command === everything.command.join(" "));
  // The process that answered the auto clients' probes goes once it has lingered.
  await eventually(() => assert.equal(servers().length, 1));

  // All use the same ids and the same progress token, at the same time.
  await Promise.all(
    sessions.map(async (session, index) => {
      const steps = index + 1;
      const result = await session.call("trigger-long-running-operation", { duration: 0.1, steps });
      assert.match(JSON.stringify(result), new RegExp(`Steps: ${steps}`));
      const totals = JSON.stringify(session.heard.splice(0)).match(/"total":\d+/g);
      assert.deepEqual(totals, Array(steps).fill(`"total":${steps}`));
    }),
  );

  for (const [index, session] of sessions.entries()) {
    await session.call("trigger-sampling-request", { prompt: `for client ${index}` });
  }
  for (const [index, session] of sessions.entries()) {
    assert.equal(session.heard.length, 1);
    assert.match(JSON.stringify(session.heard), new RegExp(`for client ${index}`));
  }
  assert.equal(servers().length, 1);
  await Promise.all(sessions.map((session) => session.close()));
});
