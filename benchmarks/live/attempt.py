"""What a contender is given for one task."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .ledger import Ledger
from .models import post
from .tasks import Prompt, Task

log = logging.getLogger(__package__)


@dataclass
class Attempt:
    task: Task
    folder: Path
    url: str
    key: str
    ledger: Ledger
    budget: float | None
    promptjury: list[str]
    history: list[dict[str, float]] = field(default_factory=list)
    held: Prompt = field(init=False)

    def __post_init__(self) -> None:
        self.held = Prompt.of(self.task.instruction)

    @property
    def over_budget(self) -> bool:
        return self.budget is not None and self.ledger.spend > self.budget

    def chat(self, request: dict[str, Any]) -> dict[str, Any]:
        return post(f"{self.url}/chat/completions", self.key, request)

    def hold(self, prompt: Prompt, score: float) -> None:
        """Note a peer's new best prompt. It counts only if it was found within the budget."""
        log.info("%s: a new best, %.3f on validation rows at %.4f USD", self.key, score, self.ledger.spend)
        if not self.over_budget:
            self.held = prompt
            self.history.append({"spend": round(self.ledger.spend, 6), "validation": round(score, 4)})
