// The servers under test, and a tour of each one's features.
import assert from "node:assert/strict";

/** @import { Session } from "./clients.js" */

/**
 * A feature in use, and what its outcome must hold: two equal failures would prove nothing.
 * @typedef {[feature: string, use: (session: Session) => unknown, expected: RegExp]} Stop
 * @typedef {{name: string, command: string[], eras: string[], tour: Stop[]}} Server
 */

// Longer than a pipe holds, with characters that are easily split or escaped wrongly.
const awkward = { message: `${'snow ☃ \u{1f327} "\\\n\u2028'.repeat(20_000)}the end` };

/** @type {Stop[]} */
const anywhere = [
  ["identity", ({ client }) => [client.getServerVersion(), client.getInstructions()], /"version"/],
  ["capabilities", ({ client }) => client.getServerCapabilities(), /"tools"/],
  ["a long message", (s) => s.call("echo", awkward), /the end/],
  ["bad arguments", (s) => s.call("echo", { message: 7 }), /expected string/],
  ["an unknown tool", (s) => s.call("absent"), /absent not found/],
  ["an unknown resource", (s) => s.client.readResource({ uri: "no://where" }), /not found/],
  [
    "calls in parallel",
    (s) => Promise.all([..."abcdefgh"].map((message) => s.call("echo", { message }))),
    /a".*b".*g".*h"/,
  ],
];

const document = { uri: "demo://resource/static/document/architecture.md" };

/** @type {Server} */
export const everything = {
  name: "server-everything",
  command: ["node", "node_modules/@modelcontextprotocol/server-everything/dist/index.js"],
  eras: ["legacy"],
  tour: [
    ...anywhere,
    // This tool is listed only if the client's capabilities reached the server.
    ["tools", (s) => s.client.listTools(), /trigger-sampling-request/],
    ["an image", (s) => s.call("get-tiny-image"), /image\/png/],
    ["resources", (s) => s.client.listResources(), /architecture\.md/],
    ["resource templates", (s) => s.client.listResourceTemplates(), /\{resourceId\}/],
    ["reading a resource", (s) => s.client.readResource(document), /text\/markdown/],
    ["prompts", (s) => s.client.listPrompts(), /args-prompt/],
    [
      "getting a prompt",
      (s) => s.client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }),
      /Oslo/,
    ],
    [
      "progress",
      (s) => s.call("trigger-long-running-operation", { duration: 0.03, steps: 3 }),
      /"progress":1.*"progress":2.*"progress":3.*completed/,
    ],
    [
      "sampling",
      (s) => s.call("trigger-sampling-request", { prompt: "Write of rain" }),
      /Write of rain.*It pours/,
    ],
    ["elicitation", (s) => s.call("trigger-elicitation-request"), /requestedSchema.*Name: Ada/],
  ],
};

/** @type {Server} */
export const almanac = {
  name: "a TypeScript server",
  command: ["node", "dist/index.js"],
  eras: ["legacy", "modern"],
  tour: [
    ...anywhere,
    ["tools", (s) => s.client.listTools(), /release-1/],
    ["resources", (s) => s.client.listResources(), /almanac:\/\/release-1/],
    ["reading a resource", (s) => s.client.readResource({ uri: "almanac://release-1" }), /notes/],
    ["prompts", (s) => s.client.listPrompts(), /release-1/],
    [
      "getting a prompt",
      (s) => s.client.getPrompt({ name: "release-1", arguments: { city: "Oslo" } }),
      /Oslo/,
    ],
    ["progress", (s) => s.call("count"), /"progress":1.*"progress":2.*"progress":3.*counted/],
    ["sampling", (s) => s.call("sample"), /Write of rain.*It pours/],
    ["elicitation", (s) => s.call("elicit"), /Who is asking.*Ada/],
  ],
};

/**
 * An error as data, so that two can be compared.
 * @param {unknown} error
 */
export function describeError(error) {
  assert(error instanceof Error);
  return { ...error, message: error.message };
}

/**
 * What the client hears and gets at each stop.
 * @param {Session} session
 * @param {Server} server
 */
export async function takeTour(session, { tour }) {
  /** @type {Record<string, unknown>} */
  const outcomes = {};
  for (const [feature, use] of tour) {
    const answer = await Promise.resolve(use(session)).catch(describeError);
    outcomes[feature] = { heard: session.heard.splice(0), answer };
  }
  return outcomes;
}
