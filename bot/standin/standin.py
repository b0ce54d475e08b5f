"""The stand-in itself: the workspace, its servers and the way to the app."""

import time
from collections.abc import Callable, Iterable
from typing import Self
from urllib.parse import urlsplit

from bot.standin import api, files, page
from bot.standin.delivery import LOOPBACK, Ack, Envelope, post_signed
from bot.standin.people import People
from bot.standin.records import Example, Request, Response
from bot.standin.server import Server
from bot.standin.sockets import Sockets


class StandIn(People):
    """Listens from its creation until `close()`, or the end of its `with` block."""

    def __init__(self, scopes: Iterable[str], port: int = 0, example: tuple[str, bytes, str] | None = None) -> None:
        super().__init__(scopes)
        self._example = Example(*example) if example else None
        self._request_url: str | None = None
        self._last: Envelope | None = None
        self._server = Server(port, self._route)
        self._sockets = Sockets()
        self.page_url = self._server.url
        self.api_url = f"{self.page_url}api/"
        self.socket_url = self._sockets.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._sockets.close()
        self._server.close()

    def deliver_to(self, url: str) -> None:
        """Send signed HTTP to this URL from now on, instead of using Socket Mode."""
        if urlsplit(url).hostname not in LOOPBACK:
            raise ValueError("The stand-in delivers to loopback only.")
        self._request_url = url

    def wait_connected(self, count: int = 1, timeout: float = 30) -> None:
        self.wait(lambda: len(self._sockets.connections) >= count, timeout)

    def drop_sockets(self, warn: bool = True) -> None:
        """Close every connection. Without Slack's warning, Bolt comes back only at its next ping."""
        self._sockets.drop(warn)

    def deliver(self, envelope: Envelope) -> Ack:
        self._last = envelope
        started = time.monotonic()
        try:
            if self._request_url:
                body = post_signed(self._request_url, self.signing_secret, envelope, self.ack_seconds)
            else:
                body = self._sockets.send(envelope, self.ack_seconds)
        except TimeoutError:
            raise TimeoutError(f"The app did not acknowledge within {self.ack_seconds:g} s.") from None
        return Ack(body, time.monotonic() - started)

    def redeliver(self) -> Ack:
        """Send the last payload again. Its ack is returned, but not shown to anyone."""
        if self._last is None:
            raise LookupError("Nothing was delivered yet.")
        return self.deliver(self._last._replace(retry=self._last.retry + 1))

    def wait[T](self, condition: Callable[[], T | None], timeout: float = 30) -> T:
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still waiting after {timeout:g} s. Last refusals: {self.refusals[-5:]}")
            time.sleep(0.04)
        return value

    def _route(self, request: Request) -> Response:
        match request.verb, request.path.split("/")[1:]:
            case _, ["api", method]:
                return api.call(self, method, request)
            case "POST", ["respond", key]:
                return api.respond(self, key, request)
            case "POST", ["upload", id]:
                return files.receive(self, id, request)
            case "GET", ["files", id]:
                return files.download(self, id, request)
            case _:
                return page.route(self, self._example, request)
