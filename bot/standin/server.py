"""An HTTP server on loopback that turns away other sites' pages."""

import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from bot.standin.delivery import LOOPBACK
from bot.standin.records import Request, Response

MOST_BYTES = 100 * 2**20  # Slack's limit for a file in a form
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, port: int, route: Callable[[Request], Response]) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.route = route
        self.hosts = [f"{name}:{self.server_address[1]}" for name in LOOPBACK]
        self.url = f"http://{self.hosts[0]}/"
        threading.Thread(target=self.serve_forever, args=[0.02], name="standin-http", daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A closed tab or a killed app is no news.
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        response = self._answer()
        self.send_response(response.status)
        described = {"Content-Type": response.content_type, "Content-Length": str(len(response.body))}
        for name, value in {**HEADERS, **described, **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """The workspace's record of calls is the log."""

    def _answer(self) -> Response:
        url = urlsplit(self.path)
        if self._is_foreign(url.path):
            return Response(b"Only the demo's own page may use this server.", 403)
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MOST_BYTES:
            return Response(b"The request is too large.", 413)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(length))
        return self.server.route(Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body))

    def _is_foreign(self, path: str) -> bool:
        host = self.headers.get("Host")
        # Another site may link to the page, and do nothing else.
        embedded = path != "/" and self.headers.get("Sec-Fetch-Site") not in (None, "none", "same-origin")
        return host not in self.server.hosts or self.headers.get("Origin") not in (None, f"http://{host}") or embedded
