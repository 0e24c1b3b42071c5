// Through mcpvisor, a client gets just what it gets from the server itself.
import assert from "node:assert/strict";

import { clients } from "./support/clients.js";
import { scenario } from "./support/scratch.js";
import { almanac, describeError, everything, takeTour } from "./support/servers.js";
import { direct, ways } from "./support/ways.js";

/** @import { Way } from "./support/ways.js" */

for (const way of ways) {
  for (const client of clients) {
    for (const server of [everything, almanac]) {
      const title = `${way.name}, ${client.name}: ${server.name}`;
      const era = client.eras.find((each) => server.eras.includes(each));

      if (era === undefined) {
        scenario(`${title} is refused as it is directly`, async (scratch) => {
          /** @param {Way} way */
          const refusal = (way) =>
            client
              .connect({ way, scratch, server: server.command })
              .then((session) => session.close(), describeError);

          const expected = await refusal(direct);
          assert.match(expected?.message ?? "it connected", /2026-07-28/);
          assert.deepEqual(await refusal(way), expected);
        });
        continue;
      }

      scenario(`${title} behaves as it does directly`, async (scratch, t) => {
        /** @param {Way} way */
        async function visit(way) {
          const session = await client.connect({ way, scratch, server: server.command });
          assert.equal(session.era, era);
          const outcomes = await takeTour(session, server);
          await session.close();
          return outcomes;
        }

        if (server === almanac) {
          await scratch.build(1);
        }
        const expected = await visit(direct);
        const actual = await visit(way);
        for (const [feature, , pattern] of server.tour) {
          await t.test(feature, () => {
            assert.match(JSON.stringify(expected[feature]), pattern);
            assert.deepEqual(actual[feature], expected[feature]);
          });
        }
      });
    }
  }
}
