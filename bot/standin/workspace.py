"""Everything that the stand-in remembers."""

import itertools
import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bot.standin.records import TEAM, Call, Channel, Fault, File, Grant, Json, Refusal, Refused, Upload

PEOPLE = tuple(f"U{n}" for n in range(1, 10))


class Workspace:
    team = TEAM
    page_url: str
    socket_url: str

    def __init__(self, scopes: Iterable[str]) -> None:
        self.scopes = list(scopes)
        self.bot_token = f"xoxb-{secrets.token_hex(12)}"
        self.app_token = f"xapp-{secrets.token_hex(12)}"
        self.signing_secret = secrets.token_hex(16)
        self.ack_seconds = 3.0
        self.trigger_seconds = 3.0

        self.lock = threading.Condition()
        self.channels: dict[str, Channel] = {}
        self.teams: dict[str, str] = {}  # each person's own team, as of their last click
        self.files: dict[str, File] = {}
        self.messages: list[Json] = []
        self.ephemerals: list[Json] = []
        self.modals: dict[str, list[Json]] = {}  # each person's stack
        self.homes: dict[str, Json] = {}
        self.submitting: set[str] = set()  # views whose submission awaits its ack
        self.triggers: dict[str, Grant] = {}
        self.response_urls: dict[str, Grant] = {}
        self.faults: dict[str, Fault] = {}

        self.calls: list[Call] = []
        self.refusals: list[Refusal] = []
        self.uploads: list[Upload] = []
        self.used_scopes: set[str] = set()
        self.pings: list[str] = []

        self._serial = itertools.count(1)
        self.add_channel("C1")

    def add_channel(
        self, id: str, private: bool = False, bot: bool = True, members: Iterable[str] = PEOPLE, shared: bool = False
    ) -> Channel:
        self.channels[id] = Channel(id, private, bot, list(members), shared)
        return self.channels[id]

    def add_file(self, name: str, data: bytes, login_page: bool = False, external: bool = False) -> str:
        file = File(self.new_id("F"), name, data, login_page, external)
        self.files[file.id] = file
        return file.id

    def delete_message(self, ts: str) -> None:
        with self.lock:
            for shown in (self.messages, self.ephemerals):
                shown[:] = [message for message in shown if message["ts"] != ts]

    def fail(self, method: str, error: str = "ratelimited", times: int = 1, retry_after: int = 1) -> None:
        """Fail the next calls of a method, or of any with "*". `times=0` ends the fault."""
        self.faults[method] = Fault(error, times, retry_after)

    def modal(self, user: str = "U1") -> Json | None:
        with self.lock:
            return stack[-1] if (stack := self.modals.get(user)) else None

    def home(self, user: str = "U1") -> Json | None:
        return self.homes.get(user)

    def new_id(self, prefix: str) -> str:
        return f"{prefix}{next(self._serial):06}"

    def new_ts(self) -> str:
        return self.new_id(f"{int(time.time())}.")

    def use_scope(self, scope: str) -> None:
        if scope not in self.scopes:
            raise Refused("missing_scope", scope)
        self.used_scopes.add(scope)

    def visible_channel(self, id: str) -> Channel:
        channel = self.channels.get(id)
        if channel is None or (channel.private and not channel.bot):
            raise Refused("channel_not_found", id)
        return channel

    def writable_channel(self, id: str, archived: str = "is_archived") -> Channel:
        channel = self.visible_channel(id)
        if channel.archived:
            raise Refused(archived, id)
        if not channel.bot:
            raise Refused("not_in_channel", id)
        return channel

    def find_message(self, channel: str, ts: str) -> Json:
        for message in reversed(self.messages):
            if message["ts"] == ts and message["channel"] == channel:
                return message
        raise Refused("message_not_found", str(ts))

    @contextmanager
    def handling(self, method: str) -> Iterator[None]:
        """Take one thing from the app at a time, and note it if it is refused."""
        with self.lock:
            try:
                yield
            except Refused as refused:
                self.refusals.append(Refusal(method, refused.error, refused.detail))
                raise
