"""Runs the product's search with no server and no database, so that a run takes a fraction of a second."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np

from core.errors import BudgetError
from core.models.model import Model, Reply, Request, Role
from core.prompt import Task
from core.search.card import Card
from core.search.lab import TYPICAL, Lab, Models
from core.search.plan import Plan
from core.search.steering import Choice, conclude
from core.search.step import new_search, step
from core.spend import NO_LIMIT, Price, Spend
from core.split import Split

Answerer = Callable[[Role, Request, int], Reply]
Reviewer = Callable[[Lab, Card], Choice | None]
AMPLE = Spend(NO_LIMIT, NO_LIMIT, NO_LIMIT)
PRICES = TYPICAL | {"embedding": Price(0.02, 0)}
MODELS = Models(*(Model(role, role, "memory", price, lambda: None) for role, price in PRICES.items()))


@dataclass
class MemoryLedger:
    budget: Spend
    total: Spend = field(default_factory=Spend)
    calls: Counter[Role] = field(default_factory=Counter)

    def spent(self) -> Spend:
        return self.total

    def left(self) -> Spend:
        return self.budget - self.total


@dataclass
class MemoryCaller:
    """Keeps the real caller's contract: a worst case must fit before a call, and no reply is bought twice."""

    answer: Answerer
    ledger: MemoryLedger
    held: Spend = field(default_factory=Spend)
    stored: dict[tuple[object, ...], Reply] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)

    def ask(self, model: Model, request: Request, repeat: int = 0) -> Reply:
        return self.ask_all(model, [request], repeat)[0]

    def ask_all(self, model: Model, requests: Sequence[Request], repeat: int = 0) -> list[Reply]:
        with self.lock:
            return [self._ask(model, request, repeat) for request in requests]

    def _ask(self, model: Model, request: Request, repeat: int) -> Reply:
        key = (repeat, *(request.get("input") or [message["content"] for message in request["messages"]]))
        if key not in self.stored:
            if not (model.worst_case(request) + self.held).fits(self.ledger.left()):
                raise BudgetError("The budget is spent.")
            reply = self.stored[key] = self.answer(model.role, request, repeat)
            self.ledger.total += model.cost(reply.input_tokens, reply.output_tokens)
            self.ledger.calls[model.role] += 1
        return self.stored[key]


def on_all_cores(measure: Callable[[Any], Any], cases: Iterable[Any]) -> np.ndarray:
    with ProcessPoolExecutor() as pool:
        return np.array(list(pool.map(measure, cases)))


def calls(count: int) -> Spend:
    return Spend(count, NO_LIMIT, NO_LIMIT)


def reply_to(request: Request, text: str) -> Reply:
    """Four characters make a token, and a message takes four more."""
    size = sum(len(message["content"]) + 16 for message in request["messages"])
    return Reply(text=text, input_tokens=size // 4, output_tokens=len(text) // 4 + 1)


def open_lab(task: Task, split: Split, answer: Answerer, plan: Plan, budget: Spend = AMPLE) -> Lab:
    """With the plan as it is given. `fit` sizes it to the budget, as a real run's is."""
    return Lab(task, plan, split, MODELS, MemoryCaller(answer, MemoryLedger(budget)), new_search(task, plan))


def search(lab: Lab, reviewer: Reviewer = lambda lab, card: None) -> Lab:
    """Up to the final test."""
    while lab.search.phase != "test":
        if card := step(lab):
            conclude(lab, reviewer(lab, card))
    return lab
