// One session lasts through `rm -rf dist && tsc`, with no option to say what to watch.
import assert from "node:assert/strict";

import { clients } from "./support/clients.js";
import { eventually, scenario } from "./support/scratch.js";
import { almanac, takeTour } from "./support/servers.js";
import { direct, ways } from "./support/ways.js";

/** @import { Session } from "./support/clients.js" */

const server = almanac.command;
const frozen = [...server, "--frozen"];

/** @param {{name: string}[]} items */
function releases(items) {
  return items.map(({ name }) => name).filter((name) => name.startsWith("release-"));
}

/** @param {Session} session */
async function listed({ client }) {
  return {
    tools: releases((await client.listTools()).tools),
    prompts: releases((await client.listPrompts()).prompts),
    resources: releases((await client.listResources()).resources),
  };
}

/** @param {string[]} names */
function inEveryList(...names) {
  return { tools: names, prompts: names, resources: names };
}

/** List-changed handlers, and the lists that the client last gave them. */
function followLists() {
  const lists = inEveryList();
  /** @param {keyof typeof lists} list */
  const follow = (list) => ({
    /** @type {(error: Error | null, items: {name: string}[] | null) => void} */
    onChanged(error, items) {
      lists[list] = items ? releases(items) : [String(error)];
    },
  });
  const listChanged = {
    tools: follow("tools"),
    prompts: follow("prompts"),
    resources: follow("resources"),
  };
  return { lists, listChanged };
}

for (const way of ways) {
  for (const client of clients) {
    const title = `${way.name}, ${client.name}:`;

    scenario(`${title} the call after each build runs that build`, async (scratch) => {
      await scratch.build(1);
      const session = await client.connect({ way, scratch, server });
      // Leaves used ids and tokens behind, for the next process to collide with.
      await takeTour(session, almanac);

      for (const release of [2, 3]) {
        const old = Number(await session.text("pid"));
        await scratch.build(release);
        assert.equal(await session.text(`release-${release}`), `tool of release-${release}`);
        assert(!scratch.processes().some(({ pid }) => pid === old), "the old server is alive");
      }

      const fresh = await client.connect({ way: direct, scratch, server });
      assert.deepEqual(await takeTour(session, almanac), await takeTour(fresh, almanac));
      await fresh.close();
      await session.close();
    });

    scenario(`${title} a list that the server lets it cache is not stale`, async (scratch) => {
      await scratch.build(1);
      const session = await client.connect({ way, scratch, server: frozen });
      assert.deepEqual(await listed(session), inEveryList("release-1"));

      await scratch.build(2);
      assert.deepEqual(await listed(session), inEveryList("release-1", "release-2"));
      await session.close();
    });

    for (const [declared, command] of Object.entries({ true: server, false: frozen })) {
      scenario(`${title} handlers hear of builds, listChanged ${declared}`, async (scratch) => {
        await scratch.build(1);
        const { lists, listChanged } = followLists();
        const session = await client.connect({ way, scratch, server: command, listChanged });
        assert.deepEqual(await listed(session), inEveryList("release-1"));

        await scratch.build(2);
        await eventually(() => assert.deepEqual(lists, inEveryList("release-1", "release-2")));
        assert.equal(await session.text("release-2"), "tool of release-2");

        // A second time, since the first restart may have cost the client its subscription.
        await scratch.build(1);
        await eventually(() => assert.deepEqual(lists, inEveryList("release-1")));
        await session.close();
      });
    }

    scenario(`${title} a crash and a broken build are explained, then fixed`, async (scratch) => {
      await scratch.build(1);
      const session = await client.connect({ way, scratch, server });

      const crashed = await session.call("crash");
      assert.equal(crashed.isError, true);
      assert.match(JSON.stringify(crashed.content), /the barometer fell off the wall/);
      assert.equal(await session.text("release"), "1");

      await scratch.build(2, "hailstorm();");
      const broken = await session.call("release");
      assert.equal(broken.isError, true);
      assert.match(JSON.stringify(broken.content), /hailstorm is not defined/);
      await assert.rejects(session.client.listTools(), { code: -32603, message: /hailstorm/ });

      await scratch.build(3);
      assert.equal(await session.text("release"), "3");
      await session.close();
    });
  }
}
