"""A task's rows, and the prompt that every rival starts from."""

import csv
import json
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .models import TASK_MODEL

TABLE_ROWS, JUDGING_ROWS, VALIDATION_ROWS = 400, 300, 80
PLACEHOLDER = "{input}"


class Row(NamedTuple):
    text: str
    label: str


@dataclass(frozen=True)
class Prompt:
    """What a contender hands in."""

    messages: list[dict[str, str]]
    parameters: dict[str, Any] = field(
        default_factory=lambda: {"model": TASK_MODEL, "temperature": 0, "max_tokens": 32}
    )

    @classmethod
    def of(cls, instruction: str, examples: Iterable[Row] = ()) -> Prompt:
        turns = [("system", instruction)]
        for row in examples:
            turns += [("user", row.text), ("assistant", row.label)]
        return cls([{"role": role, "content": text} for role, text in [*turns, ("user", PLACEHOLDER)]])

    def request(self, text: str) -> dict[str, Any]:
        messages = [message | {"content": message["content"].replace(PLACEHOLDER, text)} for message in self.messages]
        return self.parameters | {"messages": messages}


@dataclass(frozen=True)
class Task:
    name: str
    seed: str
    table: list[Row]
    judging: list[Row]

    @classmethod
    def load(cls, folder: Path, name: str) -> Task:
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows = [_row(cells) for cells in csv.DictReader(file)][: TABLE_ROWS + JUDGING_ROWS]
        cut = len(rows) * TABLE_ROWS // (TABLE_ROWS + JUDGING_ROWS)  # A short task is cut in the same proportion.
        seeds = json.loads((folder / "seeds.json").read_text())
        return cls(name, seeds[name], rows[:cut], rows[cut:])

    @property
    def labels(self) -> list[str]:
        return sorted({row.label for row in self.table})

    @property
    def answer_rule(self) -> str:
        return f"Answer with exactly one of these labels and nothing else: {', '.join(self.labels)}"

    @property
    def instruction(self) -> str:
        return f"{self.seed}\n\n{self.answer_rule}"

    def balanced(self) -> list[Row]:
        """The table shuffled, then dealt so that each label gets a turn before any gets another."""
        turns: Counter[str] = Counter()

        def turn(row: Row) -> int:
            turns[row.label] += 1
            return turns[row.label]

        return sorted(random.Random(0).sample(self.table, len(self.table)), key=turn)

    def split(self) -> tuple[list[Row], list[Row]]:
        """Train and validation rows. The peers maximise accuracy, which follows macro-F1 best on balanced rows."""
        validation = self.balanced()[: min(VALIDATION_ROWS, len(self.table) // 2)]
        return [row for row in self.table if row not in validation], validation


def _row(cells: dict[str, str]) -> Row:
    label = cells.pop("label")
    parts = cells.values() if len(cells) == 1 else (f"{column}: {cell}" for column, cell in cells.items())
    return Row("\n".join(parts), label)
