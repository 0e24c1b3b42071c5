import { readFile } from "node:fs/promises";
import * as vscode from "vscode";

import type { Cli, Finding } from "./cli";
import type { Documents } from "./documents";
import type { Fleet } from "./fleet";
import { Soon } from "./soon";
import { troubleOf } from "./words";
import { Changes, folders, foldersOrHome, uriOf } from "./workspace";

/** `mcpvisor doctor` in the Problems panel, again whenever a config or a failure changes. */
export class Doctor implements vscode.Disposable {
  private readonly problems = vscode.languages.createDiagnosticCollection("mcpvisor");
  private readonly examining = new Soon(500, () => this.examine());
  private readonly changes = new Changes(this.examining.schedule);
  private failing = "";

  constructor(
    private readonly cli: Cli,
    fleet: Fleet,
    private readonly documents: Documents,
  ) {
    fleet.onDidChange(() => {
      // A crash loop passes through other states, and is looked at again only when it has ended.
      const isUnsettled = fleet.servers.some(({ state }) => state === "starting");
      const failing = fleet.servers.filter(troubleOf).map(({ id }) => id).join();
      if (!isUnsettled && failing !== this.failing) {
        this.failing = failing;
        this.examining.schedule();
      }
    });
    this.examining.schedule();
  }

  async show(): Promise<void> {
    await this.examining.now();
    await vscode.commands.executeCommand("workbench.actions.view.problems");
  }

  dispose(): void {
    vscode.Disposable.from(this.examining, this.changes, this.problems).dispose();
  }

  private async examine(): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      return;
    }
    const reports = await Promise.all(foldersOrHome().map((folder) => this.cli.examine(folder)));
    const expected = folders().map((folder) => `${folder}/.vscode/mcp.json`);
    this.changes.watch([...reports.flatMap(({ files }) => files), ...expected]);
    // What isn't about a project is found once for each folder.
    const all = reports.flatMap(({ findings }) => findings);
    const findings = [...new Map(all.map((one) => [`${one.file} ${say(one)}`, one])).values()];

    // A problem needs a document, so those about processes get one that lists them.
    const homeless = findings.filter(({ file }) => !file);
    const machine = this.documents.put("/MCP servers", homeless.map(say).join("\n"));
    const placed = await Promise.all(
      findings.map(async (finding): Promise<[vscode.Uri, vscode.Diagnostic[]]> => {
        const { file } = finding;
        const line = file ? await lineOf(finding, file) : homeless.indexOf(finding);
        return [file ? uriOf(file) : machine, [diagnosticOf(finding, line)]];
      }),
    );
    this.problems.clear();
    this.problems.set(placed);
  }
}

function say({ server, text, mend }: Finding): string {
  return `${server ? `${server}: ` : ""}${text}. To fix it: ${mend}.`.replaceAll("\n", " ");
}

/** The line that the finding names, or else the one where its server's entry begins. */
async function lineOf({ server, text }: Finding, file: string): Promise<number> {
  const named = /\bline (\d+)/.exec(text) ?? /^:(\d+)/.exec(text.split(file)[1] ?? "");
  if (named) {
    return Math.max(Number(named[1]) - 1, 0);
  }
  const lines = (await readFile(file, "utf8").catch(() => "")).split(/\r\n?|\n/);
  const openings = [`${JSON.stringify(server)}:`, `.${server}]`, `.${JSON.stringify(server)}]`];
  return Math.max(lines.findIndex((line) => openings.some((one) => line.includes(one))), 0);
}

function diagnosticOf(finding: Finding, line: number): vscode.Diagnostic {
  const severity = vscode.DiagnosticSeverity[finding.severity === "problem" ? "Error" : "Warning"];
  const range = new vscode.Range(line, 0, line, 1000);
  const diagnostic = new vscode.Diagnostic(range, say(finding), severity);
  return Object.assign(diagnostic, { source: "mcpvisor", code: finding.kind });
}
