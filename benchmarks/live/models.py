"""The models, their prices, and a way to call them."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

TASK_MODEL, OPTIMIZER_MODEL, EMBEDDING_MODEL = "smollm2-1.7b", "smollm3-3b", "minilm"
PRICES = {TASK_MODEL: (0.10, 0.50), OPTIMIZER_MODEL: (1, 5), EMBEDDING_MODEL: (0.02, 0)}  # USD a million, in and out
OPTIMIZER_MAX_TOKENS = 1500
TIMEOUT = 3 * 3600  # The server answers one request at a time, and others may be waiting.

Usage = dict[str, dict[str, int]]


class Call(NamedTuple):
    model: str
    input: int
    output: int

    @classmethod
    def of(cls, reply: dict[str, Any]) -> Call:
        return cls(reply["model"], reply["usage"]["prompt_tokens"], reply["usage"].get("completion_tokens", 0))

    @property
    def cost(self) -> float:
        price_in, price_out = PRICES[self.model]
        return (self.input * price_in + self.output * price_out) / 1e6


def usage_of(calls: Iterable[Call]) -> Usage:
    """Calls and tokens by model, in the shape of the server's meter."""
    usage: Usage = {}
    for call in calls:
        total = usage.setdefault(call.model, {"calls": 0, "input": 0, "output": 0})
        total["calls"] += 1
        total["input"] += call.input
        total["output"] += call.output
    return usage


def post(url: str, key: str, request: dict[str, Any]) -> dict[str, Any]:
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    with urlopen(Request(url, json.dumps(request).encode(), headers), timeout=TIMEOUT) as response:
        return json.load(response)


def text_of(reply: dict[str, Any]) -> str:
    return reply["choices"][0]["message"]["content"].strip()
