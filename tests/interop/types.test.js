// The npm package's types have what mcpvisor-control(7) documents, and nothing else.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { exportedTypes } from "./support/types.js";

const page = fs.readFileSync(new URL("../../man/mcpvisor-control.7.scd", import.meta.url), "utf8");
const types = exportedTypes(fileURLToPath(new URL("../../src/npm/protocol.ts", import.meta.url)));

/** @param {string} text @param {RegExp} pattern with one group */
const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
/** @param {string} text */
const bold = (text) => all(text, /\*([\w/]+)\*(?!\()/g);
/** @param {string} text */
const quoted = (text) => new Set(all(text, /"(\w+)"/g));
/** @param {string} text */
const braced = (text) => all(text, /\{(.*?)\}/gs).flatMap((list) => all(list, /(\w+)/g));

/** @param {string} heading */
function section(heading) {
  const found = page.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  assert.ok(found, `the page has no ${heading}`);
  return found;
}

/**
 * Each name in a section's list, with its heading lines and the indented text beneath them.
 * @param {string} heading
 */
function entries(heading) {
  /** @type {Record<string, { head: string, body: string }>} */
  const found = {};
  const entry = /^((?:\*.*\n)+)(\t.*\n(?:\t.*\n|\n)*)/gm;
  for (const [, head, body] of section(heading).matchAll(entry)) {
    for (const name of new Set(bold(head))) {
      found[name] ??= { head: "", body: "" };
      found[name].head += head;
      found[name].body += body;
    }
  }
  return found;
}

/** @param {Set<string>} typed @param {Iterable<string>} documented @param {string} what */
function expectSame(typed, documented, what) {
  const known = new Set(documented);
  assert.deepEqual(
    {
      what,
      onlyInTheManual: [...known].filter((name) => !typed.has(name)),
      onlyInTheTypes: [...typed].filter((name) => !known.has(name)),
    },
    { what, onlyInTheManual: [], onlyInTheTypes: [] },
  );
}

test("methods, their params and their results", () => {
  const methods = entries("METHODS");
  expectSame(types.Methods.fields, Object.keys(methods), "methods");
  for (const [name, { head, body }] of Object.entries(methods)) {
    const params = braced(head);
    // A name is looked up from a workspace, as COMMON PARAMS says.
    const common = params.includes("name") ? ["workspace"] : [];
    expectSame(types.Methods.at(name).at(0).fields, [...params, ...common], `params of ${name}`);

    const model = /are\s+those\s+of\s+\*(\S+)\*/.exec(body)?.[1];
    const results = all(model ? methods[model].body : body, /[Rr]esult(?::|\s+is)\s+(\{.*?\})/gs);
    assert.ok(results.length, `the page gives no result for ${name}`);
    expectSame(types.Methods.at(name).at(1).fields, results.flatMap(braced), `result of ${name}`);
  }
});

test("notifications", () => {
  const { event, ...others } = entries("NOTIFICATIONS");
  assert.ok(event);
  const clientsOwn = ["connected", "disconnected"];
  expectSame(types.Notifications.fields, ["event", ...Object.keys(others), ...clientsOwn], "names");
  for (const [name, { head }] of Object.entries(others)) {
    expectSame(types.Notifications.at(name).at(0).fields, braced(head), name);
  }
  for (const field of ["direction", "kind", "outcome"]) {
    const item = others.traffic.body.split("\t- ").find((text) => text.startsWith(`*${field}*`));
    expectSame(types.Traffic.at(field).literals, quoted(item ?? ""), field);
  }
});

test("status", () => {
  const { Server, Supervisor } = types;
  const [supervisors, servers] = [entries("Supervisors"), entries("Servers")];
  expectSame(Supervisor.fields, Object.keys(supervisors), "a supervisor");
  expectSame(Supervisor.at("kind").literals, quoted(supervisors.kind.body), "its kinds");
  expectSame(Server.fields, Object.keys(servers), "a server");
  expectSame(Server.at("state").literals, quoted(servers.state.body), "states");
  expectSame(Server.at("release").fields, bold(servers.release.body), "release");
  expectSame(Server.at("clients").element.fields, braced(servers.clients.body), "clients");
  expectSame(Server.at("lastStop").fields, braced(servers.lastStop.body), "lastStop");
});

test("events", () => {
  const event = types.SupervisorEvent;
  const opening = section("EVENTS").split("\n\n")[1];
  expectSame(event.fields, bold(opening), "fields");
  expectSame(event.at("severity").literals, quoted(opening), "severities");
  expectSame(event.at("kind").literals, Object.keys(entries("EVENTS")), "kinds");
});

test("error codes", () => {
  const { checker, fields } = types.ErrorCode;
  const typed = [...fields].map((name) => checker.typeToString(types.ErrorCode.at(name).types[0]));
  expectSame(new Set(typed), all(section("ERRORS"), /(-32\d+|(?<=^\| +)\d+)/gm), "codes");
});
