"""The results as Markdown tables."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from benchmarks.search.tables import lead

from .models import OPTIMIZER_MODEL, TASK_MODEL
from .results import Result
from .tasks import Task

RESAMPLES = 10_000
NOT_RUN = "not run"

Scores = list[np.ndarray | None]  # For each task, what `macro_f1` gives.


def macro_f1(task: Task, predictions: list[str]) -> np.ndarray:
    """The score on the judging rows, then on each resample of them. All contenders get the same resamples."""
    rows = len(task.judging)
    resamples = np.random.default_rng(list(task.name.encode())).multinomial(rows, [1 / rows] * rows, RESAMPLES)
    weights = np.vstack([np.ones(rows), resamples])
    truth = np.array([row.label for row in task.judging])[:, None]
    labels = np.unique(truth)
    actual, predicted = truth == labels, np.array(predictions)[:, None] == labels
    hits, sizes = weights @ (actual & predicted), weights @ actual + weights @ predicted
    return (2 * hits / np.maximum(sizes, 1)).mean(axis=1)


def report(folder: Path, tasks: list[Task], contenders: list[str]) -> str:
    results = {name: [Result.load(folder, task.name, name) for task in tasks] for name in ["seed", *contenders]}
    scores = {
        name: _with_mean([r and macro_f1(task, r.predictions) for task, r in zip(tasks, row, strict=True)])
        for name, row in results.items()
    }
    columns = [task.name for task in tasks]

    def figures(title: str, show: Callable[[Result], str]) -> str:
        rows = [[name, *(show(r) if r else NOT_RUN for r in row)] for name, row in results.items()]
        return _table(title, ["contender", *columns], rows)

    quality = [
        [name, *map(_score, row), _lead(row[-1], scores["seed"][-1]) if name != "seed" else ""]
        for name, row in scores.items()
    ]
    leads = [
        [f"{name} − {rival}", *map(_lead, scores[name], scores[rival], strict=True)]
        for name in scores
        for rival in scores
        if name.startswith("ours") and rival != name and (name == "ours" or not rival.startswith("ours"))
    ]
    return "\n\n".join(
        [
            _table("Macro-F1 on the judging rows", ["contender", *columns, "mean", "points over the seed"], quality),
            figures("Spend in USD (task calls + optimizer calls)", _spend),
            figures("The prompt's cost in USD for 1,000 rows (input tokens a row)", _upkeep),
            _table("Lead in points, with a 95% paired bootstrap interval over rows", ["pair", *columns, "mean"], leads),
        ]
    )


def _with_mean(scores: Scores) -> Scores:
    return [*scores, None if any(score is None for score in scores) else np.mean(scores, axis=0)]


def _score(score: np.ndarray | None) -> str:
    return NOT_RUN if score is None else f"{score[0]:.3f}"


def _lead(ours: np.ndarray | None, theirs: np.ndarray | None) -> str:
    if ours is None or theirs is None:
        return NOT_RUN
    gap = ours - theirs
    return lead(gap[0], *np.percentile(gap[1:], [2.5, 97.5]))


def _spend(result: Result) -> str:
    task, optimizer = (result.usage.get(model, {}).get("calls", 0) for model in (TASK_MODEL, OPTIMIZER_MODEL))
    return f"{result.spend:.4f} ({task} + {optimizer})"


def _upkeep(result: Result) -> str:
    return f"{result.cost_per_1000_rows:.4f} ({result.prompt_tokens_per_row:.0f})"


def _table(title: str, header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows]]
    return "\n".join([f"### {title}", "", *lines])
