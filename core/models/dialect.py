"""Finds the fewest parameters that a model accepts, by asking it once. Refusals are free."""

from typing import Any

from core.errors import InputError, ProviderError
from core.models.caller import Caller
from core.models.faults import RefusedError
from core.models.model import Model, Request
from core.prompt import Frozen, Message

THINKING_TOKENS = 4000


class Dialect(Frozen):
    cap: str = "max_tokens"
    temperature: bool = True
    no_reasoning: bool = False
    thinks: bool = False

    def parameters(self, model: Model, tokens: int, temperature: float) -> dict[str, Any]:
        chosen: dict[str, Any] = {"model": model.name, self.cap: tokens + THINKING_TOKENS * self.thinks}
        if self.no_reasoning:
            chosen["reasoning_effort"] = "none"
        if self.temperature:
            chosen["temperature"] = temperature
        return chosen

    def request(self, model: Model, messages: list[Message], tokens: int, temperature: float) -> Request:
        return {"messages": messages, **self.parameters(model, tokens, temperature)}


# `max_tokens` comes first, because a server that ignores the newer name would leave replies uncapped.
# A model that refuses it, a temperature and to stop reasoning gets room to think, even if the probe took no thought.
_NEWER = "max_completion_tokens"
_LADDER = (
    Dialect(),
    Dialect(no_reasoning=True),
    Dialect(cap=_NEWER, no_reasoning=True),
    Dialect(cap=_NEWER),
    Dialect(temperature=False),
    Dialect(cap=_NEWER, temperature=False, no_reasoning=True),
    Dialect(thinks=True),
    Dialect(thinks=True, temperature=False),
    Dialect(cap=_NEWER, temperature=False, thinks=True),
)


def find_dialect(caller: Caller, model: Model, messages: list[Message], tokens: int) -> Dialect:
    refusal = ProviderError(f"{model.name} gives no answer. Choose another model.")
    for dialect in _LADDER:
        try:
            reply = caller.ask(model, dialect.request(model, messages, tokens, 0))
        except RefusedError as error:
            refusal = error
            continue
        if reply.finish == "too long":
            raise InputError(f"The prompt is too long for {model.name}. Shorten it, or choose another model.")
        if dialect.thinks or not (reply.thought or (reply.finish == "length" and not reply.text.strip())):
            return dialect
    raise refusal
