"""A model server that misbehaves on request, in ways that a real one cannot be made to."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

HANG = object()  # in place of a line: say nothing until the client hangs up


class Unended(str):
    """In place of a line: text with no line break after it."""


def says(*pieces, done="stop"):
    """The lines of an Ollama answer."""
    lines = [{"message": {"role": "assistant", "content": piece}} for piece in pieces]
    last = {"message": {"role": "assistant", "content": ""}, "done": True, "done_reason": done}
    return [*lines, last] if done else lines


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        size = int(self.headers.get("content-length", 0))
        body = json.loads(self.rfile.read(size) or "{}")
        self.server.requests.append((self.path, self.headers, body))
        answer = self.server.answer
        status, lines = answer(body) if callable(answer) else answer
        with suppress(ConnectionError):
            if lines != [HANG]:
                self.send_response(status)
                self.end_headers()
            for line in lines:
                if line is HANG:
                    self.rfile.read(1)
                    self.server.hung_up.set()
                elif isinstance(line, Unended):
                    self.wfile.write(line.encode())
                else:
                    text = line if isinstance(line, str) else json.dumps(line)
                    self.wfile.write(f"{text}\n".encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@contextmanager
def running_model_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.hung_up = [], Event()
        server.answer = (200, says("Noted."))
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def server():
    """Set `.answer` to (status, lines), or a function of the body; read `.requests`."""
    with running_model_server() as running:
        yield running
