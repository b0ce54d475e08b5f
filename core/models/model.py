"""A model, its replies, and the ledger that every call goes through."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic import BaseModel
lazy from openai import OpenAI

from core.spend import Price, Spend

Role = Literal["task", "optimizer", "embedding"]
Request = dict[str, Any]
type Connect = Callable[[], OpenAI]  # A dataclass reads its annotations, and would import `openai` at once.
TEMPLATE_TOKENS = 300  # What a server's own chat template may add to a request.


@dataclass(frozen=True)
class Model:
    role: Role
    name: str
    endpoint: str  # Tells apart the stored replies of equally named models.
    price: Price | None
    client: Connect
    takes_grammar: bool = False
    url_setting: str = "OPENAI_BASE_URL"  # What the operator must change when the server or the key is at fault.
    key_setting: str = "OPENAI_API_KEY"

    def cost(self, input_tokens: int, output_tokens: int, read: int = 0, written: int = 0) -> Spend:
        usd = self.price.of(input_tokens, output_tokens, read, written) if self.price else 0.0
        return Spend(int(self.role != "embedding"), input_tokens + output_tokens, usd)

    def worst_case(self, request: Request) -> Spend:
        """No tokenizer makes more tokens than there are bytes."""
        texts = request.get("input") or [message["content"] for message in request["messages"]]
        size = TEMPLATE_TOKENS + sum(len(text.encode()) + 8 for text in texts)
        size += len(str(request.get("response_format", "")))
        return self.cost(size, output_cap(request), written=size)


def output_cap(request: Request) -> int:
    return int(request.get("max_tokens") or request.get("max_completion_tokens") or 0)


class Token(BaseModel):
    token: str
    logprob: float
    top_logprobs: list[Token] = []


class Reply(BaseModel):
    text: str = ""
    finish: Literal["stop", "length", "withheld", "too long"] = "stop"
    input_tokens: int = 0
    output_tokens: int = 0
    thought: bool = False  # The model spent tokens on reasoning before its answer.
    tokens: list[Token] = []  # Only where logprobs were asked for and given.
    vectors: list[list[float]] = []


class Ledger(Protocol):
    def recall(self, keys: Sequence[str]) -> Mapping[str, Reply]: ...

    def spent(self) -> Spend: ...

    def left(self) -> Spend: ...

    def reserve(self, role: Role, worst: Spend, held: Spend) -> None:
        """Charge `worst` atomically, or raise if that would eat into `held` or pass a cap."""

    def settle(self, role: Role, worst: Spend, actual: Spend | None, keep: tuple[str, Reply] | None = None) -> None:
        """Swap a reservation for what the call cost (None for a free error), and store its reply."""
