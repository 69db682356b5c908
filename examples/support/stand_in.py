"""Stands in for OpenAI's Responses API on this machine, with a few rules in place of a model."""

from __future__ import annotations

import json
import re
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

DEFAULT_PORT = 8765
BYTES_PER_TOKEN = 4


def say(text: str) -> dict[str, object]:
    """Return an output item that holds an answer."""
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "role": "assistant", "content": content}


def call(tool: str, order: str) -> dict[str, object]:
    """Return an output item that asks for a tool."""
    arguments = json.dumps({"order": order})
    return {"type": "function_call", "call_id": f"call_{uuid.uuid4().hex}", "name": tool, "arguments": arguments}


def decide(instructions: str, latest: dict[str, Any]) -> dict[str, object]:
    """Return what the model does next."""
    if latest.get("type") == "function_call_output":
        return say(latest["output"])
    order = re.search(r"\b[A-Z]\d+\b", latest["content"])
    if order is None:
        return say("What is the number of your order?")
    if not re.search("refund|money back", latest["content"], re.IGNORECASE):
        return call("find_order", order[0])
    if "Leave refunds to a person" in instructions:
        return say("I have passed that on to a colleague.")
    return call("refund", order[0])


class Handler(BaseHTTPRequestHandler):
    """Answers every POST as /v1/responses."""

    def do_POST(self) -> None:
        """Reply to one call."""
        asked = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(asked)
        item = decide(request["instructions"], request["input"][-1])
        tokens_in, tokens_out = len(asked) // BYTES_PER_TOKEN, len(json.dumps(item)) // BYTES_PER_TOKEN
        reply = {
            "id": f"resp_{uuid.uuid4().hex}",
            "object": "response",
            "model": request["model"],
            "status": "completed",
            "output": [{"id": f"item_{uuid.uuid4().hex}", "status": "completed", **item}],
            "usage": {"input_tokens": tokens_in, "output_tokens": tokens_out, "total_tokens": tokens_in + tokens_out},
        }
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object, **__: object) -> None:
        """Print nothing, since the terminal is shared with assay."""


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else DEFAULT_PORT), Handler)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    server.serve_forever()
