#!/usr/bin/env python3
"""A small MCP server on stdio, to try mcpvisor on. Edit it while it runs:

    mcpvisor run -- python3 weather.py
"""

import json
import sys
from typing import Any

Json = dict[str, Any]

SKY = "sunny"

TOOLS: list[Json] = [
    {
        "name": "forecast",
        "description": "Tomorrow's weather in a city",
        "inputSchema": {
            "type": "object",
            "properties": {"city": {"type": "string"}},
            "required": ["city"],
        },
    },
    {
        "name": "crash",
        "description": "Ends the server in the middle of the call",
        "inputSchema": {"type": "object"},
    },
]


def error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}


def call_tool(params: Json) -> Json:
    match params:
        case {"name": "forecast", "arguments": {"city": str(city)}}:
            return {"result": {"content": [{"type": "text", "text": f"{city}: {SKY}"}]}}
        case {"name": "crash"}:
            sys.exit("struck by lightning")
    return error(-32602, "no such tool, or bad arguments")


def answer(method: str, params: Json) -> Json:
    match method:
        case "initialize":
            return {
                "result": {
                    "protocolVersion": "2025-11-25",
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "weather", "version": "1.0.0"},
                }
            }
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": TOOLS}}
        case "tools/call":
            return call_tool(params)
    return error(-32601, f"no such method: {method}")


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if "id" in message and "method" in message:
            reply = answer(message["method"], message.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
