"""The tests run against the binary in ASSAY_BINARY, or that of an installed package."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ASSAY_DATABASE_URL", raising=False)


@pytest.fixture
def words():
    """Twenty cases, of which str.upper gets fifteen right."""
    return [{"id": f"q{i}", "input": f"w{i}", "reference": f"W{i}" if i % 4 else "other"} for i in range(20)]


@pytest.fixture
def exact():
    return {"correct": {"judge": {"equals": "{{reference}}"}}}


@pytest.fixture
def provider():
    """A chat API on loopback, which answers in capitals. Each call uses 1,000 tokens in and 1,000 out."""

    class Chat(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append(asked)
            message = {"role": "assistant", "content": asked["messages"][-1]["content"].upper()}
            reply = {
                "object": "chat.completion",
                "model": asked["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 1000, "completion_tokens": 1000},
            }
            body = json.dumps(reply).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Chat)
    server.calls, base = [], f"http://127.0.0.1:{server.server_port}/v1"
    server.url = f"{base}/chat/completions"
    server.models = {"m": {"provider": "openai", "model": "m", "base_url": base, "price": {"input": 1, "output": 2}}}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
