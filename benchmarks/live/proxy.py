"""The one way to the model server: it holds every task-model answer to the labels, and charges a ledger."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from urllib.error import HTTPError

from .ledger import Ledger
from .models import TASK_MODEL, post


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def proxy(server: str, key: str, labels: list[str], ledger: Ledger) -> Iterator[str]:
    """Serve on loopback, and yield the base URL."""
    grammar = "root ::= " + " | ".join(json.dumps(label, ensure_ascii=False) for label in labels)
    in_order = ThreadPoolExecutor(1)  # A lock would wake waiters in any order, and thrash the server's prefix cache.

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if request.get("model") == TASK_MODEL:
                request["grammar"] = grammar
            url = server + self.path.removeprefix("/v1")
            try:
                reply = in_order.submit(ledger.answer, request, lambda: post(url, key, request)).result()
                status, body = 200, json.dumps(reply).encode()
            except HTTPError as error:
                status, body = error.code, error.read()
            except OSError as error:
                ledger.outage = True
                status, body = 502, json.dumps({"error": {"message": f"No answer from {server}: {error}"}}).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    with Server(("127.0.0.1", 0), Handler) as listener:
        Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}/v1"
        finally:
            listener.shutdown()
            in_order.shutdown(cancel_futures=True)
