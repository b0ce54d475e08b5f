"""The two ways in which Slack reaches the app, and the health endpoint."""

import json
import logging
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler
from waitress import wasyncore
from waitress.server import create_server

from core.errors import InputError

LISTENERS = 16  # Requests that are answered at once.
LARGEST_REQUEST = 4_000_000  # Slack sends files' ids, never their bytes.

logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever one request waits.


@contextmanager
def over_socket(app: App, token: str) -> Iterator[Callable[[], bool]]:
    """Gives a way to ask whether the socket is up."""
    handler: Any = SocketModeHandler(app, token, concurrency=LISTENERS, ping_interval=5)
    try:
        handler.connect()
        yield handler.client.is_connected
    finally:
        _hang_up(handler.client)


def _hang_up(client: Any) -> None:
    """`close` alone waits seconds for a read to time out, and Slack would send clicks here meanwhile."""
    client.auto_reconnect_enabled, client.current_session_state.terminated = False, True
    if connection := client.current_session and client.current_session.sock:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
    Thread(target=client.close, daemon=True).start()


@contextmanager
def over_http(site: WSGIApplication, host: str, port: int) -> Iterator[int]:
    """Gives the port that was bound."""
    sockets: dict[int, Any] = {}
    try:
        server: Any = create_server(
            site, sockets, host=host, port=port, threads=LISTENERS, max_request_body_size=LARGEST_REQUEST
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    thread = Thread(target=server.run, daemon=True, name="http")
    thread.start()
    try:
        yield int(getattr(server, "effective_port", None) or server.effective_listen[0][1])
    finally:
        server.task_dispatcher.shutdown()
        trigger = next(entry for entry in sockets.values() if hasattr(entry, "pull_trigger"))
        trigger.pull_trigger(lambda: wasyncore.close_all(sockets))  # Only its own thread may close its sockets.
        thread.join()


def site(app: App | None, checks: dict[str, Callable[[], bool]]) -> WSGIApplication:
    """`/health`, and with an app, `/slack/events`."""
    events = SlackRequestHandler(app) if app else None

    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/health":
            health = {name: check() for name, check in checks.items()}
            status = "200 OK" if all(health.values()) else "503 Service Unavailable"
            start_response(status, [("Content-Type", "application/json")])
            return [json.dumps(health).encode()]
        if events:
            return events(environ, start_response)
        start_response("404 Not Found", [])
        return []

    return respond
