// A server for both protocol eras. With --frozen it tells clients that its lists never change.
import {
  type CallToolResult,
  inputRequired,
  inputResponse,
  McpServer,
  type ServerOptions,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

import { release } from "./release.js";

const forAnHour = { ttlMs: 3_600_000 };
const frozen: ServerOptions = {
  capabilities: {
    tools: { listChanged: false },
    prompts: { listChanged: false },
    resources: { listChanged: false },
  },
  cacheHints: { "tools/list": forAnHour, "prompts/list": forAnHour, "resources/list": forAnHour },
};

function say(text: string): CallToolResult {
  return { content: [{ type: "text", text }] };
}

/** Each release adds a tool, a prompt and a resource of its own name. */
function addRelease(server: McpServer, name: string): void {
  server.registerTool(name, {}, () => say(`tool of ${name}`));
  server.registerPrompt(name, { argsSchema: z.object({ city: z.string() }) }, ({ city }) => ({
    messages: [{ role: "user", content: { type: "text", text: `What is on in ${city}?` } }],
  }));
  server.registerResource(name, `almanac://${name}`, {}, (uri) => ({
    contents: [{ uri: uri.href, text: `notes on ${name}` }],
  }));
}

/** In the legacy era the SDK turns `inputRequired` into requests from the server. */
function addQuestions(server: McpServer): void {
  server.registerTool("sample", {}, ({ mcpReq }) => {
    const answer = inputResponse(mcpReq.inputResponses, "poem");
    if (answer.kind === "sampling") {
      return say(JSON.stringify(answer.result));
    }
    const poem = inputRequired.createMessage({
      messages: [{ role: "user", content: { type: "text", text: "Write of rain" } }],
      maxTokens: 20,
    });
    return inputRequired({ inputRequests: { poem } });
  });

  server.registerTool("elicit", {}, ({ mcpReq }) => {
    const answer = inputResponse(mcpReq.inputResponses, "who");
    if (answer.kind === "elicit") {
      return say(JSON.stringify(answer));
    }
    const requestedSchema = z.object({ name: z.string() });
    const who = inputRequired.elicit({ message: "Who is asking?", requestedSchema });
    return inputRequired({ inputRequests: { who } });
  });
}

serveStdio(() => {
  const options = process.argv.includes("--frozen") ? frozen : {};
  const server = new McpServer({ name: "almanac", version: "1.0.0" }, options);

  for (let number = 1; number <= release; number++) {
    addRelease(server, `release-${number}`);
  }
  addQuestions(server);
  server.registerTool("release", {}, () => say(String(release)));
  server.registerTool("pid", {}, () => say(String(process.pid)));
  server.registerTool("echo", { inputSchema: z.object({ message: z.string() }) }, ({ message }) =>
    say(message),
  );
  server.registerTool("count", {}, async ({ mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken ?? "none given";
    for (const progress of [1, 2, 3]) {
      const params = { progressToken, progress, total: 3 };
      await mcpReq.notify({ method: "notifications/progress", params });
    }
    return say("counted");
  });
  server.registerTool("crash", {}, () => {
    console.error("the barometer fell off the wall");
    process.exit(3);
  });
  return server;
});
