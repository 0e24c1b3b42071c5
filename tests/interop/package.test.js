// The npm packages, installed outside the checkout, and their client against the real binary.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { eventually, scenario } from "./support/scratch.js";
import { typeErrors } from "./support/types.js";

/** @import { Scratch } from "./support/scratch.js" */
/** @import * as Package from "../../src/npm/index.js" */

const dist = fs.mkdtempSync(join(tmpdir(), "mcpvisor-dist-"));
after(() => fs.rmSync(dist, { recursive: true }));
const repository = fileURLToPath(new URL("../..", import.meta.url));
const pack = join(repository, "src/npm/pack");
const tarballs = execFileSync(pack, [dirname(process.env.MCPVISOR ?? ""), dist], {
  encoding: "utf8",
  env: { ...process.env, npm_config_cache: join(dist, "cache") },
})
  .trim()
  .split("\n");

const server = {
  command: process.execPath,
  args: [
    "-e",
    `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
       const { id } = JSON.parse(line);
       if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
     });`,
  ],
};
const params = { protocolVersion: "2025-11-25", capabilities: {} };
const hello = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;

/**
 * @param {Scratch} scratch
 * @param {string[]} files
 */
function install(scratch, files = tarballs) {
  const cwd = join(scratch.root, "app");
  fs.mkdirSync(cwd);
  fs.writeFileSync(join(cwd, "package.json"), "{}");
  fs.writeFileSync(join(cwd, ".mcp.json"), JSON.stringify({ mcpServers: { a: server } }));
  const options = { cwd, env: scratch.env, encoding: /** @type {const} */ ("utf8") };
  execFileSync("npm", ["install", "--offline", "--no-audit", "--silent", ...files], options);
  /** @type {(name: string) => typeof Package} */
  const load = createRequire(join(cwd, "package.json"));
  return { cwd, options, ...load("mcpvisor") };
}

scenario("what npx adopts outlives the package, with no shim in front", async (scratch) => {
  const { cwd, options } = install(scratch);
  const words = ["--offline", "mcpvisor", "adopt", "--all", "--lazy", "--yes"];
  assert.match(execFileSync("npx", words, options), /share\/mcpvisor\/bin\/mcpvisor/);
  fs.rmSync(join(cwd, "node_modules"), { recursive: true });

  /** @type {(text: string) => { mcpServers: { a: typeof server } }} */
  const parse = JSON.parse;
  const { command, args } = parse(fs.readFileSync(join(cwd, ".mcp.json"), "utf8")).mcpServers.a;
  assert.equal(command, join(scratch.env.HOME, ".local/share/mcpvisor/bin/mcpvisor"));
  assert.match(spawnSync(command, args, { ...options, input: hello }).stdout, /"result"/);
  await scratch.nothingIsLeft();
});

scenario("a plain mcpvisor becomes the binary, with its variables as given", async (scratch) => {
  const prefix = join(scratch.root, "it's a=prefix");
  const words = ["install", "--global", "--offline", "--silent", "--prefix", prefix, ...tarballs];
  execFileSync("npm", words, { env: scratch.env });
  const modules = join(prefix, "lib/node_modules");
  const command = join(prefix, "bin/mcpvisor");
  const odd = { "my-key": `'a' "b" \\n $HOME \`id\` \${x} é\n\n`, "a.b": "", "-i": "=", IFS: ":" };
  // No Node is on this PATH, nor any other program.
  const env = { ...scratch.env, ...odd, PATH: dirname(command), PWD: "/stale", mcpvisor_1: "own" };
  /** @param {number | undefined} pid */
  const variables = (pid) => fs.readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
  /** @param {object} object */
  const entries = (object) => Object.entries(object).map((pair) => pair.join("="));

  /** @param {string} scope where the binary's package is @param {string[]} [start] */
  async function expectOnlyTheBinary(scope, [program, ...first] = ["mcpvisor"]) {
    const fixture = ["/usr/bin/python3", join(repository, "tests/fixtures/server.py")];
    const args = ["run", "--name", "a 'b' *", "--", ...fixture];
    const child = spawn(program, [...first, ...args], { env, cwd: scratch.root });
    child.stdin.write(hello);
    assert.match(String(await once(child.stdout, "data")), /"result"/);
    const tree = scratch.processes();
    const programs = new Set(tree.map(({ pid }) => fs.readlinkSync(`/proc/${pid}/exe`)));
    const binary = join(scope, `linux-${process.arch}/bin/mcpvisor`);
    assert.deepEqual(programs, new Set([binary, fixture[0]].map((file) => fs.realpathSync(file))));
    assert.deepEqual(variables(child.pid), [...entries(env), ""]);
    assert.ok(tree.find(({ pid }) => pid === child.pid)?.command.endsWith(args.join(" ")));
    const seen = variables(tree.find(({ command }) => command === fixture.join(" "))?.pid);
    assert.deepEqual(entries(odd).filter((entry) => !seen.includes(entry)), []);
    child.stdin.end();
    assert.deepEqual(await once(child, "exit"), [0, null]);
    await scratch.nothingIsLeft();
  }

  const beside = join(modules, "@mcpvisor");
  await expectOnlyTheBinary(beside);
  await expectOnlyTheBinary(beside, ["/bin/bash", "--posix", command]); // as sh is on Fedora
  const byNode = spawnSync(process.execPath, [command, "logs", "none"], { env, encoding: "utf8" });
  const byShell = spawnSync(command, ["logs", "none"], { env, encoding: "utf8" });
  assert.ok(byShell.status);
  assert.deepEqual([byNode.status, byNode.stderr], [byShell.status, byShell.stderr]);

  // As it is from a registry.
  const nested = join(modules, "mcpvisor/node_modules/@mcpvisor");
  fs.mkdirSync(dirname(nested));
  fs.renameSync(beside, nested);
  await expectOnlyTheBinary(nested);

  // As pnpm has it: each package in a folder of its own, with links to those that it needs.
  const store = join(scratch.root, "node_modules/.pnpm");
  const own = join(store, "mcpvisor@1/node_modules");
  fs.mkdirSync(own, { recursive: true });
  fs.renameSync(nested, join(store, "binary"));
  fs.renameSync(join(modules, "mcpvisor"), join(own, "mcpvisor"));
  fs.symlinkSync(join(store, "binary"), join(own, "@mcpvisor"));
  fs.symlinkSync(join(own, "mcpvisor"), join(modules, "mcpvisor"));
  await expectOnlyTheBinary(join(store, "binary"));
});

scenario("examples run as CommonJS and ESM, and the types fit real answers", async (scratch) => {
  const { cwd, options, Client, findBinary } = install(scratch);
  const installed = join(cwd, "node_modules/mcpvisor");
  const pages = fs.readdirSync(join(repository, "man")).filter((name) => name.endsWith(".scd"));
  const shipped = fs.readdirSync(join(installed, "man")).map((name) => `${name}.scd`);
  assert.deepEqual(shipped.sort(), pages.sort());

  fs.writeFileSync(join(cwd, ".mcp.json"), JSON.stringify({ mcpServers: { weather: server } }));
  const client = await Client.connect({ cwd, env: scratch.env });
  scratch.endings.push(() => client.close());
  await client.request("config/add", { file: ".mcp.json" });
  await client.request("server/wait", { name: "weather" });

  const examples = [installed, repository].flatMap((folder) => {
    const text = fs.readFileSync(join(folder, "README.md"), "utf8");
    return [...text.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
  });
  const outputs = [/^weather ready \d+$/m, /^weather .*ready again/m, /^weather .*ready again/m];
  assert.equal(examples.length, outputs.length);
  /** @type {string[]} */
  const files = [];
  /** @param {string} name @param {string} code */
  const write = (name, code) => {
    fs.writeFileSync(join(cwd, name), code);
    files.push(join(cwd, name));
    return name;
  };
  /** @param {string} name @param {string} code */
  const run = async (name, code) =>
    (await promisify(execFile)(process.execPath, [write(name, code)], options)).stdout;
  for (const [index, code] of examples.entries()) {
    assert.match(await run(`${index}.cjs`, code), outputs[index]);
    assert.match(await run(`${index}.mjs`, code), outputs[index]);
  }
  const named = `import { ErrorCode } from "mcpvisor"; console.log(ErrorCode.timedOut);`;
  assert.equal(await run("named.mjs", named), "6\n");

  await client.request("traffic/subscribe", { payloads: true });
  const traffic = once(client, "traffic");
  spawnSync(findBinary(), ["connect", "-c", ".mcp.json", "weather"], { ...options, input: hello });
  const answers = {
    hello: await client.request("hello"),
    status: await client.request("status"),
    metrics: await client.request("metrics"),
    "config/reload": await client.request("config/reload"),
    "events/subscribe": await client.request("events/subscribe", { recent: true }),
  };
  write(
    "answers.ts",
    `import type { Client, Methods, Notifications } from "mcpvisor";
    const answers: { [M in keyof Methods]?: Methods[M][1] } = ${JSON.stringify(answers, null, 1)};
    const traffic: Notifications["traffic"] = ${JSON.stringify(await traffic)};
    declare const client: Client;
    // @ts-expect-error: this one needs a target.
    client.request("server/stop");`,
  );
  assert.deepEqual(typeErrors(files), []);
  await client.request("shutdown");
});

scenario("without its binary the command says so", async (scratch) => {
  const { options } = install(scratch, tarballs.slice(0, 1));
  const done = spawnSync("npx", ["--offline", "mcpvisor", "status"], options);
  assert.match(done.stderr, /@mcpvisor\/linux-\w+ is not installed|no binary for/);
  assert.equal(done.status, 1);
  await scratch.nothingIsLeft();
});

scenario("the client has typed errors, and registers again after a kill", async (scratch) => {
  const { cwd, options, Client, ErrorCode, McpvisorError, findBinary } = install(scratch);
  const client = await Client.connect({ cwd, env: scratch.env });
  scratch.endings.push(() => client.close());
  /** @type {string[]} */
  const lines = [];
  client.on("log", ({ line }) => lines.push(line));
  await assert.rejects(
    client.request("server/stop", { name: "none" }),
    (error) => error instanceof McpvisorError && error.code === ErrorCode.noSuchServer,
  );
  await client.request("config/add", { file: ".mcp.json" });
  await client.request("server/logs", { name: "a", follow: true });
  await client.request("traffic/subscribe");
  const before = await client.request("server/wait", { name: "a" });

  process.kill((await client.request("hello", { protocol: 1 })).pid, "SIGKILL");
  await once(client, "connected");
  const { servers } = await client.request("server/wait", { name: "a" });
  assert.notEqual(servers[0].pid, before.servers[0].pid);
  await client.request("server/restart", { name: "a" });
  await eventually(() => assert.match(lines.join("\n"), /ready again/));
  const traffic = once(client, "traffic");
  spawnSync(findBinary(), ["connect", "-c", ".mcp.json", "a"], { ...options, input: hello });
  await traffic;
  await client.request("shutdown");
  await client.close();
  await assert.rejects(client.request("status", {}), { code: ErrorCode.noSupervisor });
});

scenario("two hosts share a process, and leave nothing when they are killed", async (scratch) => {
  const { options } = install(scratch);
  const script = `require("mcpvisor").Client.connect().then(async (client) => {
    await client.request("config/add", { file: ".mcp.json" });
    console.log((await client.request("server/wait", { name: "a" })).servers[0].pid);
  });`;
  const hosts = [0, 1].map(() => spawn(process.execPath, ["-e", script], options));
  const pids = await Promise.all(hosts.map((host) => once(host.stdout, "data")));
  assert.equal(String(pids[0]), String(pids[1]));
  hosts.forEach((host) => host.kill("SIGKILL"));
  await scratch.nothingIsLeft();
});
