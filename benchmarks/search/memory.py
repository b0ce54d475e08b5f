"""Runs the product's search with no server and no database, so that a run takes a fraction of a second."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from core.errors import BudgetError
from core.models.model import Model, Reply, Request, Role
from core.prompt import Task
from core.search.budget import fit
from core.search.card import Card
from core.search.lab import TYPICAL, Lab, Models
from core.search.plan import Plan
from core.search.result import Result, final_test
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
    bought: list[tuple[Role, Spend]] = field(default_factory=list)

    def spent(self) -> Spend:
        costs = [cost for _, cost in self.bought]
        return Spend(sum(c.calls for c in costs), sum(c.tokens for c in costs), sum(c.usd for c in costs))

    def left(self) -> Spend:
        return self.budget - self.spent()

    def calls(self) -> Counter[Role]:
        return Counter(role for role, _ in self.bought)


@dataclass
class MemoryCaller:
    """Keeps the real caller's contract: a worst case must fit before a call, and no reply is bought twice."""

    answer: Answerer
    ledger: MemoryLedger
    held: Spend = field(default_factory=Spend)
    stored: dict[tuple[str, int], Reply] = field(default_factory=dict)

    def ask(self, model: Model, request: Request, repeat: int = 0) -> Reply:
        return self.ask_all(model, [request], repeat)[0]

    def ask_all(self, model: Model, requests: Sequence[Request], repeat: int = 0) -> list[Reply]:
        keys, free = [(repr(request), repeat) for request in requests], self.ledger.left() - self.held
        for key, request in zip(keys, requests, strict=True):
            if key not in self.stored:
                if not model.worst_case(request).fits(free):
                    raise BudgetError("The budget is spent.")
                reply = self.stored[key] = self.answer(model.role, request, repeat)
                cost = model.cost(reply.input_tokens, reply.output_tokens)
                self.ledger.bought.append((model.role, cost))
                free -= cost
        return [self.stored[key] for key in keys]


def calls(count: int) -> Spend:
    return Spend(count, NO_LIMIT, NO_LIMIT)


def reply_to(request: Request, text: str) -> Reply:
    """Four characters make a token, and a message takes four more."""
    size = sum(len(message["content"]) + 16 for message in request["messages"])
    return Reply(text=text, input_tokens=size // 4, output_tokens=len(text) // 4 + 1)


def open_lab(task: Task, split: Split, answer: Answerer, plan: Plan, budget: Spend = AMPLE) -> Lab:
    caller = MemoryCaller(answer, MemoryLedger(budget))
    return fit(Lab(task, plan, split, MODELS, caller, new_search(task, plan)), budget)


def search(lab: Lab, reviewer: Reviewer = lambda lab, card: None) -> Result:
    while lab.search.phase != "test":
        if card := step(lab):
            conclude(lab, reviewer(lab, card))
    return final_test(lab, second_look=False)
