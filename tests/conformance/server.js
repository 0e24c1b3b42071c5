// A stdio server, for both eras, with what the conformance scenarios ask for by name.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import * as mcp from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** @typedef {mcp.ServerContext["mcpReq"]} Request */
/** @typedef {mcp.CallToolResult | mcp.InputRequiredResult} Outcome */
/** @typedef {mcp.ElicitRequestFormParams["requestedSchema"]["properties"]} Fields */
/** @typedef {(request: Request, server: mcp.McpServer) => Outcome | Promise<Outcome>} Tool */

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";
const WAV = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQIAAACAgA==";

const state = mcp.createRequestStateCodec({ key: randomBytes(32) });
const image = /** @type {const} */ ({ type: "image", data: PNG, mimeType: "image/png" });

/** @param {string} words */
const text = (words) => /** @type {const} */ ({ type: "text", text: words });

/** @type {(uri: string, words: string) => mcp.EmbeddedResource} */
const embedded = (uri, words) => ({
  type: "resource",
  resource: { uri, mimeType: "text/plain", text: words },
});

/** @param {string} words */
const say = (words) => ({ content: [text(words)] });

/** @type {(...parts: mcp.ContentBlock[]) => mcp.GetPromptResult} */
const prompt = (...parts) => ({ messages: parts.map((content) => ({ role: "user", content })) });

/** @type {(message: string, properties: Fields) => mcp.ElicitRequestFormParams} */
const form = (message, properties) => ({
  message,
  requestedSchema: { type: "object", properties },
});

/** @type {(question: string) => mcp.CreateMessageRequestParams} */
const sampling = (question) => ({
  messages: [{ role: "user", content: text(question) }],
  maxTokens: 100,
});

/** @type {(field: string, schema?: Fields[string]) => mcp.InputRequest} */
const askFor = (field, schema = { type: "string" }) =>
  mcp.inputRequired.elicit(form(`Your ${field}?`, { [field]: schema }));

const askModel = mcp.inputRequired.createMessage(sampling("What is the capital of France?"));
const askConsent = askFor("ok", { type: "boolean" });
const askRoots = mcp.inputRequired.listRoots();

/**
 * A schema of required strings.
 * @type {(...names: string[]) => mcp.StandardSchemaWithJSON<Record<string, string>>}
 */
const strings = (...names) =>
  mcp.fromJsonSchema({
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
    required: names,
  });

/** @type {(request: Request, keys: string[]) => boolean} */
const hasAnswers = (request, keys) =>
  keys.every((key) => mcp.inputResponse(request.inputResponses, key).kind !== "missing");

/**
 * Asks until every question has its answer.
 * @param {Request} request
 * @param {Record<string, mcp.InputRequest>} inputRequests
 * @param {string} [step] to be signed, and expected back
 * @returns {Promise<Outcome>}
 */
async function ask(request, inputRequests, step) {
  if (hasAnswers(request, Object.keys(inputRequests)) && request.requestState() === step) {
    return say(`Hello! state-ok: ${JSON.stringify(request.inputResponses)}`);
  }
  return mcp.inputRequired({ inputRequests, requestState: step && (await state.mint(step)) });
}

/** @type {(request: Request, message: string, fields: Fields) => Promise<Outcome>} */
async function elicit(request, message, fields) {
  const { action, content } = await request.elicitInput(form(message, fields));
  return say(`Elicitation completed: action=${action}, content=${JSON.stringify(content)}`);
}

/** @param {Request} request */
async function log(request) {
  for (const stage of ["execution started", "processing data", "execution completed"]) {
    await request.log("info", `Tool ${stage}`);
    await sleep(50);
  }
  return say("Logged");
}

/** @param {Request} request */
function capabilitiesOf(request) {
  const envelope = /** @type {Record<string, mcp.ClientCapabilities>} */ (request.envelope ?? {});
  return envelope[mcp.CLIENT_CAPABILITIES_META_KEY] ?? {};
}

const options = ["option1", "option2", "option3"];
const titled = options.map((option) => ({ const: option, title: option.toUpperCase() }));

/** @type {Record<string, Tool>} */
const tools = {
  simple_text: () => say("This is a simple text response for testing."),
  image_content: () => ({ content: [image] }),
  audio_content: () => ({ content: [{ type: "audio", data: WAV, mimeType: "audio/wav" }] }),
  embedded_resource: () => ({ content: [embedded("test://embedded-resource", "Embedded")] }),
  multiple_content_types: () => ({
    content: [text("Three kinds:"), image, embedded("test://mixed-content-resource", "Mixed")],
  }),
  error_handling: () => ({ ...say("This tool always fails"), isError: true }),
  tool_with_logging: log,
  logging_tool: log,
  async tool_with_progress({ _meta, notify }) {
    const progressToken = _meta?.progressToken;
    for (const progress of progressToken === undefined ? [] : [0, 50, 100]) {
      const params = { progressToken, progress, total: 100 };
      await notify({ method: "notifications/progress", params });
      await sleep(50);
    }
    return say("Done");
  },
  elicitation_sep1034_defaults: (request) =>
    elicit(request, "Check these", {
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    }),
  elicitation_sep1330_enums: (request) =>
    elicit(request, "Choose", {
      untitledSingle: { type: "string", enum: options },
      titledSingle: { type: "string", oneOf: titled },
      legacyEnum: { type: "string", enum: options, enumNames: ["One", "Two", "Three"] },
      untitledMulti: { type: "array", items: { type: "string", enum: options } },
      titledMulti: { type: "array", items: { anyOf: titled } },
    }),
  trigger_tool_change: (_, server) => (server.sendToolListChanged(), say("Announced")),
  trigger_prompt_change: (_, server) => (server.sendPromptListChanged(), say("Announced")),
  // The SDK refuses to ask a client for what it hasn't declared.
  missing_capability: (request) => ask(request, { answer: askModel }),
  streaming_elicitation: (request) => ask(request, { user_name: askFor("name") }),
  input_required_result_elicitation: (request) => ask(request, { user_name: askFor("name") }),
  input_required_result_sampling: (request) => ask(request, { capital_question: askModel }),
  input_required_result_list_roots: (request) => ask(request, { client_roots: askRoots }),
  input_required_result_request_state: (request) =>
    ask(request, { confirm: askConsent }, "confirm"),
  input_required_result_tampered_state: (request) =>
    ask(request, { confirm: askConsent }, "confirm"),
  input_required_result_multiple_inputs: (request) =>
    ask(request, { user_name: askFor("name"), greeting: askModel, client_roots: askRoots }, "all"),
  input_required_result_multi_round: (request) =>
    request.requestState() === "second" || hasAnswers(request, ["step1"])
      ? ask(request, { step2: askFor("color") }, "second")
      : ask(request, { step1: askFor("name") }, "first"),
  input_required_result_capabilities: (request) =>
    ask(request, {
      ...(capabilitiesOf(request).sampling && { answer: askModel }),
      ...(capabilitiesOf(request).elicitation && { user_name: askFor("name") }),
    }),
};

/** @param {mcp.McpServer} server */
function addTools(server) {
  for (const [name, run] of Object.entries(tools)) {
    server.registerTool(`test_${name}`, { description: name }, ({ mcpReq }) => run(mcpReq, server));
  }
  server.registerTool(
    "test_sampling",
    { description: "Asks the client's model", inputSchema: strings("prompt") },
    async (args, { mcpReq }) => {
      const { content } = await mcpReq.requestSampling(sampling(args.prompt));
      return say(`LLM response: ${JSON.stringify(content)}`);
    },
  );
  server.registerTool(
    "test_elicitation",
    { description: "Asks the user", inputSchema: strings("message") },
    ({ message }, { mcpReq }) =>
      elicit(mcpReq, message, { username: { type: "string" }, email: { type: "string" } }),
  );
  const region = { type: /** @type {const} */ ("string"), "x-mcp-header": "Region" };
  const inputSchema = mcp.fromJsonSchema({ type: "object", properties: { region } });
  server.registerTool("test_mirrored", { description: "Has a header", inputSchema }, (args) =>
    say(JSON.stringify(args)),
  );
}

/** @param {mcp.McpServer} server */
function addResources(server) {
  const contents = {
    "static-text": { mimeType: "text/plain", text: "This is the static text resource." },
    "static-binary": { mimeType: "image/png", blob: PNG },
    "watched-resource": { mimeType: "text/plain", text: "This never changes." },
  };
  for (const [name, content] of Object.entries(contents)) {
    server.registerResource(name, `test://${name}`, { description: name }, ({ href }) => ({
      contents: [{ uri: href, ...content }],
    }));
  }
  const template = new mcp.ResourceTemplate("test://template/{id}/data", { list: undefined });
  server.registerResource("template", template, { description: "By id" }, ({ href }, { id }) => ({
    contents: [{ uri: href, mimeType: "application/json", text: JSON.stringify({ id }) }],
  }));
  server.server.setRequestHandler("resources/subscribe", () => ({}));
  server.server.setRequestHandler("resources/unsubscribe", () => ({}));
}

/** @param {mcp.McpServer} server */
function addPrompts(server) {
  server.registerPrompt("test_simple_prompt", { description: "Plain" }, () =>
    prompt(text("This is a simple prompt for testing.")),
  );
  server.registerPrompt("test_prompt_with_image", { description: "With an image" }, () =>
    prompt(image, text("Please analyze the image above.")),
  );
  server.registerPrompt(
    "test_prompt_with_arguments",
    { description: "With arguments", argsSchema: strings("arg1", "arg2") },
    ({ arg1, arg2 }) => prompt(text(`Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`)),
  );
  server.registerPrompt(
    "test_prompt_with_embedded_resource",
    { description: "With a resource", argsSchema: strings("resourceUri") },
    ({ resourceUri }) => prompt(embedded(resourceUri, "Embedded"), text("Please process it.")),
  );
  server.registerPrompt(
    "test_input_required_result_prompt",
    { description: "Asks first", argsSchema: strings() },
    (_, { mcpReq }) =>
      hasAnswers(mcpReq, ["user_context"])
        ? prompt(text(JSON.stringify(mcpReq.inputResponses)))
        : mcp.inputRequired({ inputRequests: { user_context: askFor("context") } }),
  );
  server.server.setRequestHandler("completion/complete", () => ({ completion: { values: [] } }));
}

serveStdio(() => {
  const server = new mcp.McpServer(
    { name: "conformance", version: "1" },
    {
      capabilities: { logging: {}, completions: {}, resources: { subscribe: true } },
      requestState: { verify: (signed, context) => state.verify(signed, context) },
    },
  );
  addTools(server);
  addResources(server);
  addPrompts(server);
  return server;
});
