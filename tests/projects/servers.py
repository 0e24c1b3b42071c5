"""One small server in each language.

Any tool's answer is a line of words: `pid-N`, and a mark such as `module-1` from each part of the
project. All marks are read at the start, so only a new process can have a new one. Each server
names its stores as a real one would, but writes them only if KEEP says which: otherwise a restart
for a store could pass for the reload of an edit.
"""

import json

STARTED = "the server has started"
GREETING = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "demo", "version": "1"},
}
TOOLS = {"tools": [{"name": "marks", "inputSchema": {"type": "object"}}]}


def fill(source, **parts):
    """Puts each part in place of its @NAME@."""
    usual = {
        "STARTED": json.dumps(STARTED),
        "GREETING": json.dumps(json.dumps(GREETING)),
        "TOOLS": json.dumps(json.dumps(TOOLS)),
    }
    for name, text in (usual | parts).items():
        source = source.replace(f"@{name}@", text)
    return source


JAVASCRIPT = """\
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import @SQLITE@;
import { dependency } from "dep";
import { word } from "../tools/word.@EXTENSION@";
import table from "../tools/table.json" with { type: "json" };
@PRELUDE@
const marks = ["entry-1", word, table.mark, prompt, dependency, process.env.MARK, @MORE@];

function keep() {
  if (process.env.KEEP === "json") {
    for (const file of [new URL("./memory.json", import.meta.url), "state.json"]) {
      const old = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
      writeFileSync(file, JSON.stringify([...old, process.pid]));
    }
  } else if (process.env.KEEP === "data") {
    mkdirSync("data", { recursive: true });
    appendFileSync("data/notes.md", `- ${process.pid}\\n`);
    const db = new Database("data/store.db");
    db.exec("create table if not exists calls (pid); insert into calls values (1)");
    db.close();
  }
}

console.error(@STARTED@);
keep();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  let reply = { error: { code: -32601, message: "no such method" } };
  if (method === "initialize") reply = { result: JSON.parse(@GREETING@) };
  if (method === "tools/list") reply = { result: JSON.parse(@TOOLS@) };
  if (method === "tools/call") {
    keep();
    const text = [`pid-${process.pid}`, ...marks].join(" ");
    reply = { result: { content: [{ type: "text", text }] } };
  }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
"""

PYTHON = """\
import json
import os
import sqlite3
import sys
from pathlib import Path

from dep import DEPENDENCY
from @PACKAGE@tools.word import WORD
@PRELUDE@
HERE = Path(__file__).parent
TOP = HERE.parents[@DEPTH@]
TABLE = json.loads((HERE.parent / "tools" / "table.json").read_text())
PROMPT = (HERE.parent / "prompts" / "system.md").read_text()
MARKS = ["entry-1", WORD, TABLE["mark"], PROMPT, DEPENDENCY, os.environ.get("MARK", "")]


def keep():
    if os.environ.get("KEEP") == "json":
        for file in HERE / "memory.json", TOP / "state.json":
            old = json.loads(file.read_text()) if file.exists() else []
            file.write_text(json.dumps([*old, os.getpid()]))
    elif os.environ.get("KEEP") == "data":
        (TOP / "data").mkdir(exist_ok=True)
        with open(TOP / "data" / "notes.md", "a") as notes:
            print("-", os.getpid(), file=notes)
        db = sqlite3.connect(TOP / "data" / "store.db")
        db.executescript("create table if not exists calls (pid); insert into calls values (1)")
        db.close()


def marks() -> str:
    keep()
    return " ".join([f"pid-{os.getpid()}", *MARKS])


print(@STARTED@, file=sys.stderr, flush=True)
keep()
"""

PYTHON_LOOP = """

def main():
    for request in map(json.loads, sys.stdin):
        reply = {"error": {"code": -32601, "message": "no such method"}}
        if request["method"] == "initialize":
            reply = {"result": json.loads(@GREETING@)}
        if request["method"] == "tools/list":
            reply = {"result": json.loads(@TOOLS@)}
        if request["method"] == "tools/call":
            reply = {"result": {"content": [{"type": "text", "text": marks()}]}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
"""

FASTMCP = """
mcp = FastMCP("demo")
mcp.tool(marks)
"""

GO = """\
package main

import (
    "bufio"
    "fmt"
    "os"
    "regexp"
    "strings"

    "example.com/demo/internal/tools"
    "example.com/dep"
)

func keep() {
    files := map[string][]string{
        "json": {"cmd/server/memory.json", "state.json"},
        "data": {"data/notes.md"},
    }
    for _, file := range files[os.Getenv("KEEP")] {
        if strings.HasPrefix(file, "data/") {
            os.MkdirAll("data", 0o777)
        }
        old, _ := os.ReadFile(file)
        os.WriteFile(file, append(old, '1'), 0o666)
    }
}

func main() {
    fmt.Fprintln(os.Stderr, @STARTED@)
    keep()
    findID := regexp.MustCompile(`"id": *([^,}]+)`)
    for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
        line, reply := lines.Text(), `"error":{"code":-32601,"message":"no such method"}`
        switch {
        case strings.Contains(line, `"initialize"`):
            reply = `"result":` + @GREETING@
        case strings.Contains(line, `"tools/list"`):
            reply = `"result":` + @TOOLS@
        case strings.Contains(line, `"tools/call"`):
            keep()
            text := fmt.Sprintln(fmt.Sprint("pid-", os.Getpid()), "entry-1",
                tools.Word, tools.Prompt, dep.Mark)
            reply = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, text)
        }
        if id := findID.FindStringSubmatch(line); id != nil {
            fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\\n", id[1], reply)
        }
    }
}
"""

RUST = """\
use std::{env, fs, io, process};

mod tools;

const PROMPT: &str = include_str!("../prompts/system.md");

fn keep() {
    let files = match env::var("KEEP").as_deref() {
        Ok("json") => vec!["src/memory.json", "state.json"],
        Ok("data") => fs::create_dir_all("data").map(|_| vec!["data/notes.md"]).unwrap(),
        _ => vec![],
    };
    for file in files {
        fs::write(file, fs::read_to_string(file).unwrap_or_default() + "1").unwrap();
    }
}

fn main() {
    eprintln!(@STARTED@);
    keep();
    for line in io::stdin().lines().map(Result::unwrap) {
        let id = match line.split_once(r#""id":"#) {
            Some((_, rest)) => rest.split([',', '}']).next().unwrap(),
            None => continue,
        };
        let reply = if line.contains(r#""initialize""#) {
            format!(r#""result":{}"#, @GREETING@)
        } else if line.contains(r#""tools/list""#) {
            format!(r#""result":{}"#, @TOOLS@)
        } else if line.contains(r#""tools/call""#) {
            keep();
            let marks = ["entry-1", tools::WORD, PROMPT, dep::MARK].join(" ");
            let text = format!("pid-{} {marks}", process::id());
            format!(r#""result":{{"content":[{{"type":"text","text":{text:?}}}]}}"#)
        } else {
            r#""error":{"code":-32601,"message":"no such method"}"#.into()
        };
        println!(r#"{{"jsonrpc":"2.0","id":{id},{reply}}}"#);
    }
}
"""

JAVA = """\
package demo.server;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;

public class Main {
    static void keep() throws IOException {
        var files = Map.of("json", List.of("classes/demo/server/memory.json", "state.json"),
                           "data", List.of("data/notes.md"));
        for (var file : files.getOrDefault(String.valueOf(System.getenv("KEEP")), List.of())) {
            var path = Path.of(file).toAbsolutePath();
            Files.createDirectories(path.getParent());
            Files.writeString(path, (Files.exists(path) ? Files.readString(path) : "") + "1");
        }
    }

    public static void main(String[] arguments) throws IOException {
        var prompt = new String(Main.class.getResourceAsStream("/system.md").readAllBytes());
        var text = String.join(" ", "pid-" + ProcessHandle.current().pid(), "entry-1",
                               demo.tools.Word.mark(), prompt.strip(), dep.Dep.mark());
        System.err.println(@STARTED@);
        keep();
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            var reply = "'error':{'code':-32601,'message':'no such method'}";
            if (line.contains("\\"initialize\\"")) reply = "'result':" + @GREETING@;
            if (line.contains("\\"tools/list\\"")) reply = "'result':" + @TOOLS@;
            if (line.contains("\\"tools/call\\"")) {
                keep();
                reply = "'result':{'content':[{'type':'text','text':'" + text + "'}]}";
            }
            var id = Pattern.compile("\\"id\\": *([^,}]+)").matcher(line);
            if (id.find()) {
                var answer = "{'jsonrpc':'2.0','id':" + id.group(1) + "," + reply + "}";
                System.out.println(answer.replace('\\'', '"'));
            }
        }
    }
}
"""
