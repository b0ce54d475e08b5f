"""Socket Mode: the app's connections, which take turns to get the payloads."""

import itertools
import json
import logging
import secrets
import threading
from concurrent.futures import Future
from contextlib import suppress
from http import HTTPStatus

from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from bot.standin.delivery import Envelope
from bot.standin.records import APP, Json

MOST_CONNECTIONS = 10

# slack_sdk reads 1,024 bytes at a time and recurses until a read ends where a frame does. Slack's TLS records see to
# that; on a plain socket a burst would overflow its stack and be lost. So frames are padded to whole reads, and since
# a pong can shift them, the app gets to catch up after each window.
READ_BYTES = 1024
FRAME_HEADER_BYTES = 4
WINDOW_BYTES = 400 * READ_BYTES

logger = logging.getLogger(__name__)
logger.setLevel(logging.CRITICAL)  # An app that goes away without a word is normal here.


class Sockets:
    def __init__(self) -> None:
        self.connections: list[ServerConnection] = []
        self._acks: dict[str, Future[Json]] = {}
        self._turn = itertools.count()
        self._sending = threading.Lock()
        self._sent = 0
        self._path = f"/link?ticket={secrets.token_hex(12)}"
        self._server = serve(
            self._listen,
            "127.0.0.1",
            0,
            origins=[None],
            process_request=self._admit,
            compression=None,
            ping_interval=None,
            close_timeout=0.2,
            logger=logger,
        )
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}{self._path}"
        threading.Thread(target=self._server.serve_forever, name="standin-sockets", daemon=True).start()

    def send(self, envelope: Envelope, timeout: float) -> Json:
        id = secrets.token_hex(12)
        frame: Json = {"type": envelope.type, "envelope_id": id, "payload": envelope.payload}
        if envelope.type == "events_api":
            frame |= {"retry_attempt": envelope.retry, "retry_reason": "timeout" if envelope.retry else ""}
        self._acks[id] = ack = Future[Json]()
        try:
            self._write(json.dumps(frame | {"accepts_response_payload": envelope.type != "events_api"}))
            return ack.result(timeout)
        except ConnectionClosed:
            raise ConnectionError("The app's connection closed.") from None
        finally:
            del self._acks[id]

    def drop(self, warn: bool) -> None:
        dropped, self.connections = self.connections, []
        for connection in dropped:
            if warn:
                with suppress(ConnectionClosed):
                    connection.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
            connection.close()

    def close(self) -> None:
        self.drop(warn=False)
        self._server.shutdown()

    def _write(self, text: str) -> None:
        text += " " * (-(len(text) + FRAME_HEADER_BYTES) % READ_BYTES)
        with self._sending:
            connections = list(self.connections)
            if not connections:
                raise ConnectionError("The app is not connected.")
            if self._sent > WINDOW_BYTES:
                self._sent = 0
                for pong in [connection.ping() for connection in connections]:
                    pong.wait(1)
            self._sent += len(text)
            connections[next(self._turn) % len(connections)].send(text)

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        if request.path != self._path:
            return connection.respond(HTTPStatus.UNAUTHORIZED, "invalid ticket")
        if len(self.connections) >= MOST_CONNECTIONS:
            return connection.respond(HTTPStatus.TOO_MANY_REQUESTS, "too_many_websockets")
        return None

    def _listen(self, connection: ServerConnection) -> None:
        hello = {"type": "hello", "num_connections": len(self.connections) + 1, "connection_info": {"app_id": APP}}
        with suppress(ConnectionClosed):
            connection.send(json.dumps(hello))
            self.connections.append(connection)
            for text in connection:
                answer = json.loads(text)
                if (ack := self._acks.get(answer.get("envelope_id"))) and not ack.done():
                    ack.set_result(answer.get("payload") or {})
        with suppress(ValueError):
            self.connections.remove(connection)
