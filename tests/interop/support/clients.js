// The official clients, each behind the same `Session`.
import "./node18.js";

import assert from "node:assert/strict";

import * as v2 from "@modelcontextprotocol/client";
import * as stdioV2 from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as stdioV1 from "@modelcontextprotocol/sdk/client/stdio.js";
import * as httpV1 from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as schemas from "@modelcontextprotocol/sdk/types.js";

/** @import { Scratch } from "./scratch.js" */
/** @import { Transports, Way } from "./ways.js" */

/**
 * @typedef {object} Target
 * @property {Way} way
 * @property {Scratch} scratch
 * @property {string[]} server the server's own command
 * @property {v2.ListChangedHandlers} [listChanged]
 *
 * @typedef {object} Kind
 * @property {string} name
 * @property {("legacy" | "modern")[]} eras what it speaks, favourite first
 * @property {(target: Target) => Promise<Session>} connect
 */

const info = { name: "interop", version: "1.0.0" };
const capabilities = { sampling: {}, elicitation: { form: {} } };

/** A client, and what the server has told it. */
export class Session {
  /** @type {unknown[]} The server's questions and progress reports, in order. */
  heard = [];
  /** @type {string[]} What the client objected to, such as an answer that it never asked for. */
  complaints = [];

  /** @param {v1.Client | v2.Client} client */
  constructor(client) {
    this.client = client;
    client.onerror = (error) => this.complaints.push(error.message);
  }

  /** @param {{params: unknown}} message */
  hear = ({ params }) => {
    this.heard.push(params);
  };

  /** @param {{params: unknown}} request */
  sample = (request) => {
    this.hear(request);
    const content = /** @type {const} */ ({ type: "text", text: "It pours" });
    return /** @type {const} */ ({ model: "poet", role: "assistant", content });
  };

  /** @param {{params: unknown}} request */
  elicit = (request) => {
    this.hear(request);
    return /** @type {const} */ ({ action: "accept", content: { name: "Ada" } });
  };

  get era() {
    return this.client instanceof v2.Client ? this.client.getProtocolEra() : "legacy";
  }

  /**
   * Asks for progress with a token of our own: the SDKs' `onprogress` misses a report that is
   * read together with the answer, so what it sees depends on timing.
   * @param {string} name
   * @param {Record<string, unknown>} [args]
   */
  call(name, args = {}) {
    return this.client.callTool({ name, arguments: args, _meta: { progressToken: `of ${name}` } });
  }

  /**
   * The text of a call that succeeds.
   * @param {string} name
   */
  async text(name) {
    const result = await this.call(name);
    const { content, isError } = schemas.CallToolResultSchema.parse(result);
    assert(!isError && content[0]?.type === "text", `${name} gave ${JSON.stringify(result)}`);
    return content[0].text;
  }

  async close() {
    assert.deepEqual([...this.complaints], []);
    await this.client.close();
    // Over HTTP, closing aborts the POST of a response whose 202 the client has yet to read.
    const unexplained = this.complaints.filter((text) => !text.includes("operation was aborted"));
    assert.deepEqual(unexplained, []);
  }
}

/** @type {Kind["connect"]} */
async function connectV1({ way, scratch, server, listChanged }) {
  const client = new v1.Client(info, {
    capabilities,
    listChanged: /** @type {schemas.ListChangedHandlers} */ (listChanged),
  });
  const session = new Session(client);
  client.setRequestHandler(schemas.CreateMessageRequestSchema, session.sample);
  client.setRequestHandler(schemas.ElicitRequestSchema, session.elicit);
  client.setNotificationHandler(schemas.ProgressNotificationSchema, session.hear);
  /** @type {Transports<Parameters<v1.Client["connect"]>[0]>} */
  const transports = {
    stdio: stdioV1.StdioClientTransport,
    http: httpV1.StreamableHTTPClientTransport,
  };
  await client.connect(await way.open(transports, scratch, server));
  return session;
}

/**
 * @param {v2.VersionNegotiationMode} mode
 * @returns {Kind["connect"]}
 */
function connectV2(mode) {
  return async ({ way, scratch, server, listChanged }) => {
    const client = new v2.Client(info, { capabilities, listChanged, versionNegotiation: { mode } });
    const session = new Session(client);
    client.setRequestHandler("sampling/createMessage", session.sample);
    client.setRequestHandler("elicitation/create", session.elicit);
    client.setNotificationHandler("notifications/progress", session.hear);
    /** @type {Transports<v2.Transport>} */
    const transports = {
      stdio: stdioV2.StdioClientTransport,
      http: v2.StreamableHTTPClientTransport,
    };
    await client.connect(await way.open(transports, scratch, server));
    return session;
  };
}

/** @type {Kind[]} */
export const clients = [
  { name: "sdk 1.32", eras: ["legacy"], connect: connectV1 },
  { name: "client 2.6 legacy", eras: ["legacy"], connect: connectV2("legacy") },
  { name: "client 2.6 auto", eras: ["modern", "legacy"], connect: connectV2("auto") },
  { name: "client 2.6 pinned", eras: ["modern"], connect: connectV2({ pin: "2026-07-28" }) },
];
