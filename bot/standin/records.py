"""The values that the stand-in's modules pass around."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Json = dict[str, Any]

TEAM = "T1"
APP = "A1"
BOT = "B1"
BOT_USER = "UBOT"


class Refused(Exception):
    """Slack would answer with this error."""

    def __init__(self, error: str, detail: str = "") -> None:
        super().__init__(f"{error}: {detail}" if detail else error)
        self.error = error
        self.detail = detail


class Call(NamedTuple):
    method: str
    args: Json


class Refusal(NamedTuple):
    method: str
    error: str
    detail: str


class Upload(NamedTuple):
    name: str
    data: bytes
    channel: str | None
    thread_ts: str | None


class Example(NamedTuple):
    file_name: str
    data: bytes
    seed: str


@dataclass
class Channel:
    id: str
    private: bool
    bot: bool
    members: list[str]
    shared: bool
    archived: bool = False

    @property
    def name(self) -> str:
        return "general" if self.id == "C1" else self.id.lower()


@dataclass
class File:
    id: str
    name: str
    data: bytes
    login_page: bool = False
    external: bool = False
    pending: bool = False  # between the first and the last step of an upload


@dataclass
class Fault:
    error: str
    times: int
    retry_after: int


@dataclass
class Grant:
    """What a trigger id or a response URL lets the app do, and for whom."""

    user: str
    channel: str = ""
    clicked: Json | None = None
    uses: int = 0
    issued: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.issued


class Request(NamedTuple):
    verb: str
    path: str
    query: dict[str, str]
    headers: Mapping[str, str]  # with names in lower case
    body: bytes

    @property
    def token(self) -> str:
        return self.headers.get("authorization", "").removeprefix("Bearer ")


class Response(NamedTuple):
    body: bytes
    status: int = 200
    content_type: str = "text/plain; charset=utf-8"
    headers: Mapping[str, str] = {}


def json_response(body: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(body).encode(), status, "application/json; charset=utf-8", headers or {})
