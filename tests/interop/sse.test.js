// The HTTP+SSE transport of 2024, which only legacy clients speak.
import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";

import { Session } from "./support/clients.js";
import { scenario } from "./support/scratch.js";
import { almanac } from "./support/servers.js";
import { serveHttp } from "./support/ways.js";

scenario("run --http, sdk 1.32 over HTTP+SSE: a session lasts through a build", async (scratch) => {
  await scratch.build(1);
  const { url, requestInit } = await serveHttp(scratch, almanac.command);
  const client = new Client({ name: "interop", version: "1.0.0" });
  const session = new Session(client);
  await client.connect(new SSEClientTransport(new URL("/sse", url), { requestInit }));
  assert.equal(await session.text("release"), "1");

  await scratch.build(2);
  assert.equal(await session.text("release"), "2");
  await session.close();
});
