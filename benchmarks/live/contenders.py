"""Who takes part."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from . import with_promptjury
from .attempt import Attempt
from .tasks import Prompt


@dataclass(frozen=True)
class Contender:
    optimize: Callable[[Attempt], Prompt]
    times_our_spend: int | None = None  # A peer's budget. It is replayed from its ledger when that changes.
    continues: str | None = None  # The contender whose run this one carries on.


def seed(attempt: Attempt) -> Prompt:
    return Prompt.of(attempt.task.instruction)


def examples(attempt: Attempt) -> Prompt:
    task, chance = attempt.task, random.Random(0)
    rows = [chance.choice([row for row in task.table if row.label == label]) for label in task.labels]
    chance.shuffle(rows)
    return Prompt.of(task.instruction, rows)


def peer(module: str, times_our_spend: int = 1, continues: str | None = None) -> Contender:
    # Imported late, so that the report and the other contenders need none of the peers' packages.
    return Contender(lambda attempt: import_module(module, __package__).optimize(attempt), times_our_spend, continues)


def ours(options: str = "") -> Contender:
    return Contender(partial(with_promptjury.optimize, options=options))


CONTENDERS = {
    "seed": Contender(seed),
    "examples": Contender(examples),
    "gepa": peer(".with_gepa"),
    "mipro": peer(".with_mipro"),
    "gepa-5x": peer(".with_gepa", 5, continues="gepa"),
    "ours": ours(),
    "ours-no-examples": ours("--without examples"),
}
