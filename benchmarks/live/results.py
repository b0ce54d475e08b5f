"""One small file for each contender and task. It holds no row's text, as the data may not be copied."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .models import Usage


@dataclass(frozen=True)
class Result:
    budget: float | None
    spend: float  # Up to the budget: what a peer bought after that had no part in its prompt.
    usage: Usage
    history: list[dict[str, float]]
    prompt_tokens_per_row: float
    cost_per_1000_rows: float
    predictions: list[str]

    @classmethod
    def load(cls, folder: Path, task: str, contender: str) -> Result | None:
        path = path_of(folder, task, contender)
        return cls(**json.loads(path.read_bytes())) if path.exists() else None

    def save(self, folder: Path, task: str, contender: str) -> None:
        path = path_of(folder, task, contender)
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [f'  "{name}": {json.dumps(value, ensure_ascii=False)}' for name, value in asdict(self).items()]
        partial = path.with_suffix(".partial")
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        partial.replace(path)


def path_of(folder: Path, task: str, contender: str) -> Path:
    return folder / task / f"{contender}.json"
