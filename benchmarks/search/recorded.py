"""The Recorded rig: racing and the promotion rule on a real model's answers, resplit many times."""

import csv
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from core.models.model import Reply, Request, Role
from core.rows import Row
from core.search import race
from core.search.lab import Lab
from core.search.plan import Plan
from core.seed import read_seed
from core.split import Split, stratified

from .memory import calls, on_all_cores, open_lab, reply_to, search
from .tables import points, table

VALIDATION_ROWS = 200
SHARE = 5  # Ours may make a fifth of the calls that scoring every prompt on every row takes.
# One wave, in which the optimizer model "writes" all the other recorded prompts.
PLAN = Plan(
    metric="accuracy", review="never", moves=("paraphrase",), rounds=1, waves=1, validation_rows=70, first_rows=10
)


class Rule(NamedTuple):
    validation_rows: int = PLAN.validation_rows
    first_rows: int = PLAN.first_rows
    evidence: float = race.SEED_EVIDENCE


RULES = {
    "the default": Rule(),
    "a lead of 1 standard error": Rule(evidence=1),
    "any lead": Rule(evidence=0),
    "a race on 40 rows": Rule(validation_rows=40),
    "a race on 110 rows": Rule(validation_rows=110),
    "a first step of 20 rows": Rule(first_rows=20),
}


@dataclass
class Recording:
    """Answers as the recorded model did. A prompt goes by its number, so that all are equally long."""

    rows: list[Row]
    predictions: list[list[str]]
    order: list[int]  # Of the prompts, the seed first.

    @classmethod
    def all_in(cls, data: Path) -> Iterator[tuple[str, Recording]]:
        for name, record in json.loads((data / "recorded.json").read_bytes()).items():
            predictions = record["predictions"]
            with (data / "tasks" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
                labels = [cells["label"] for cells in islice(csv.DictReader(file), len(predictions[0]))]
            rows = [Row(number, (f"row {number}",), label) for number, label in enumerate(labels)]
            yield name, cls(rows, predictions, list(range(len(predictions))))

    def __call__(self, role: Role, request: Request, repeat: int) -> Reply:
        if role == "optimizer":
            return reply_to(request, json.dumps({"instruction": f"Prompt {self.order[repeat % len(self.order)]:02}"}))
        prompt, row = (int(message["content"].split()[1]) for message in request["messages"])
        return Reply(text=self.predictions[prompt][row], input_tokens=50, output_tokens=1)

    @cached_property
    def right(self) -> np.ndarray:
        return np.array(self.predictions) == [row.label for row in self.rows]

    def lab(self, split: Split, plan: Plan, budget: int) -> Lab:
        task = read_seed(f"Prompt {self.order[0]:02}", sorted({row.label for row in self.rows}), ["text"])
        return open_lab(task, split, self, plan.model_copy(update={"width": len(self.order) - 1}), calls(budget))


def recorded(data: Path, resplits: int = 1000) -> None:
    """Racing against scoring every prompt on every row. DATA holds recorded.json and tasks/."""
    header = ["task", "seed", "seed's accuracy", "score all", "ours", "ours - score all", "calls", "harmed", "by all"]
    rows = []
    for name, kind, recording, first in _cases(data):
        seed, full, ours, spent = on_all_cores(partial(_resplit, recording, first, Rule()), range(resplits)).T
        means = [f"{scores.mean():.3f}" for scores in (seed, full, ours)]
        harmed = [_harmed(seed, scores) for scores in (ours, full)]
        rows.append([name, kind, *means, points(ours - full), f"{spent.mean():.0f}", *harmed])
    table(header, rows)


def rules(data: Path, resplits: int = 300) -> None:
    """Other ways to race and promote on Subj, with other resplits than `recorded` reports."""
    cases = [(recording, first) for name, _, recording, first in _cases(data) if name == "subj"]

    def figures(rule: Rule) -> Iterator[str]:
        for case in cases:
            seed, full, ours, _ = on_all_cores(partial(_resplit, *case, rule), range(100_000, 100_000 + resplits)).T
            yield from (points(ours - full), _harmed(seed, ours))

    header = ["rule", "ours - score all, from its own seed", "harmed", "from the worst", "harmed"]
    table(header, ([name, *figures(rule)] for name, rule in RULES.items()))


def _cases(data: Path) -> Iterator[tuple[str, str, Recording, int]]:
    for name, recording in Recording.all_in(data):
        yield name, "its own", recording, 0
        yield name, "the worst", recording, int(recording.right.mean(axis=1).argmin())


def _harmed(seed: np.ndarray, chosen: np.ndarray) -> str:
    return f"{np.mean(seed - chosen > 0.02 + 1e-9):.1%}"


def _resplit(recording: Recording, first: int, rule: Rule, seed: int) -> tuple[float, ...]:
    """The held-out accuracy of the seed, of the best on all validation rows and of our choice; and our calls."""
    right = recording.right
    chance, others = random.Random(seed), [number for number in range(len(right)) if number != first]
    rows = chance.sample(recording.rows, len(recording.rows))
    validation, held_out = rows[:VALIDATION_ROWS], [row.number for row in rows[VALIDATION_ROWS:]]
    recording.order = [first, *chance.sample(others, len(others))]
    # The optimizer's calls, and the reserve for a test that is never run, come on top of the task calls.
    budget = len(right) * VALIDATION_ROWS // SHARE + len(right) + 4
    plan = PLAN.model_copy(update={"validation_rows": rule.validation_rows, "first_rows": rule.first_rows})
    with patch.object(race, "SEED_EVIDENCE", rule.evidence):
        lab = search(recording.lab(Split(validation[:1], stratified(validation, plan.metric), rows[-1:]), plan, budget))
    chosen = int(lab.search.champion.prompt.instruction.split()[1])
    best = max(recording.order, key=lambda prompt: right[prompt, [row.number for row in validation]].sum())
    return *right[[first, best, chosen]][:, held_out].mean(axis=1), lab.caller.ledger.calls["task"]
