"""What one API key has bought, kept on disk because the server's meter forgets at a restart."""

import json
from collections import defaultdict, deque
from collections.abc import Callable
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import Any

from .models import Call

Json = dict[str, Any]


class Ledger:
    """Charges each reply at the server's own count of its tokens.

    A contender that resumes by itself starts with its earlier calls charged. With `replay`, it starts over instead,
    gets its earlier replies back at once and is charged as they come, so it passes each point at the same spend.
    """

    def __init__(self, path: Path, *, replay: bool) -> None:
        self.path = path
        self.calls: list[Call] = []
        self.bought: list[Call] = []
        self.outage = False
        self._kept: dict[str, deque[Json]] = defaultdict(deque)
        path.touch()
        for entry in map(json.loads, path.read_bytes().splitlines()):
            if replay:
                self._kept[entry["request"]].append(entry["reply"])
            else:
                self.calls.append(Call.of(entry["reply"]))

    @property
    def spend(self) -> float:
        return sum(call.cost for call in self.calls)

    def within(self, budget: float | None) -> list[Call]:
        totals = accumulate(call.cost for call in self.calls)
        return [call for call, total in zip(self.calls, totals, strict=True) if budget is None or total <= budget]

    def answer(self, request: Json, buy: Callable[[], Json]) -> Json:
        digest = sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        if self._kept[digest]:
            reply = self._kept[digest].popleft()
        else:
            reply = buy()
            self.bought.append(Call.of(reply))
            with self.path.open("ab", buffering=0) as file:  # One write, so that a kill leaves no half line.
                file.write(json.dumps({"request": digest, "reply": reply}).encode() + b"\n")
        self.calls.append(Call.of(reply))
        return reply
