"""Would logprobs rank prompts on fewer rows, or find wrong labels better, than the answers alone do?"""

import random
from collections import Counter
from collections.abc import Iterator

import numpy as np

from benchmarks.search.tables import points, table
from core.models.model import Token
from core.search.audit import JUDGES, MOST_DOUBTS, WITH_LOGPROBS, chance_of

from .arguments import parser_for
from .models import post
from .tasks import Prompt, Task

ROWS, DRAWS, FLIPPED = 120, 2000, 0.1
EXAMPLES = (0, 3, 6, 6, 12, 12)  # In each of the prompts that are compared.
FLOOR = 1e-4  # For a label that is not among the likeliest tokens.


def chances(server: str, prompt: Prompt, text: str, labels: list[str]) -> list[float]:
    """Each label's probability, from the first token. No two labels may start with the same one."""
    request = prompt.request(text) | {"max_tokens": 1} | WITH_LOGPROBS
    (first,) = post(f"{server}/chat/completions", "logprobs", request)["choices"][0]["logprobs"]["content"]
    return [FLOOR + chance_of(label, [Token(**first)]) for label in labels]


def ranking(beliefs: np.ndarray, gold: np.ndarray) -> Iterator[list[object]]:
    """`beliefs` is by prompt, row and label. Gives the accuracy, on all rows, of the prompt that each score picks."""
    right, likely = beliefs.argmax(axis=2) == gold, beliefs[:, np.arange(len(gold)), gold]
    chance = np.random.default_rng(0)
    for size in (12, 24, 48):
        picked = []
        for _ in range(DRAWS):
            seen = chance.integers(len(gold), size=size)  # With replacement: the rows stand for the whole task.
            tiebreak = chance.random(len(beliefs)) * 1e-9
            best = [(score[:, seen].mean(axis=1) + tiebreak).argmax() for score in (right, likely, np.log(likely))]
            picked.append(right[best].mean(axis=1))
        by_answers, *by_logprobs = np.transpose(picked)
        yield [size, f"{by_answers.mean():.3f}", *(points(other - by_answers) for other in by_logprobs)]


def doubting(beliefs: np.ndarray, gold: np.ndarray) -> Iterator[list[object]]:
    """The share of wrong labels among the rows that each way would show."""
    rows, labels = np.arange(len(gold)), beliefs.shape[2]
    judges = beliefs[np.argsort(-(beliefs.argmax(axis=2) == gold).mean(axis=1))[:JUDGES]]
    answers, chance, shares = judges.argmax(axis=2), np.random.default_rng(0), []
    for _ in range(DRAWS):
        flipped = chance.permutation(len(gold)) < FLIPPED * len(gold)
        given = (gold + flipped * chance.integers(1, labels, len(gold))) % labels
        agreed = rows[(answers == answers[0]).all(axis=0) & (answers[0] != given)]
        confusions = Counter(zip(given[agreed], answers[0, agreed], strict=True))
        audited = sorted(agreed, key=lambda row: confusions[given[row], answers[0, row]])
        surest = sorted(agreed, key=lambda row: -judges[0, row].max())
        unlikely = sorted(rows[(answers != given).all(axis=0)], key=lambda row: judges[:, row, given[row]].sum())
        shares.append([flipped[shown[:MOST_DOUBTS]].mean() for shown in (audited, surest, unlikely)])
    by_answers, *by_logprobs = np.transpose(shares)
    yield [f"{by_answers.mean():.0%}", *(points(other - by_answers) for other in by_logprobs)]


def main() -> None:
    parser = parser_for("benchmarks.live.logprobs", __doc__)
    parser.add_argument("--task", default="trec")
    args, chance = parser.parse_args(), random.Random(0)
    task = Task.load(args.data, args.task)
    prompts = [Prompt.of(task.instruction, chance.sample(task.table, count)) for count in EXAMPLES]
    rows = task.judging[:ROWS]
    beliefs = np.array([[chances(args.server, prompt, row.text, task.labels) for row in rows] for prompt in prompts])
    gold = np.array([task.labels.index(row.label) for row in rows])
    table(["examples", *map(str, EXAMPLES)], [["accuracy", *(beliefs.argmax(axis=2) == gold).mean(axis=1).round(2)]])
    table(["rows", "picked by accuracy", "by the label's probability", "by its logarithm"], ranking(beliefs, gold))
    table(
        ["precision by the rarest confusion", "by the surest answer", "by the least likely label"],
        doubting(beliefs, gold),
    )


if __name__ == "__main__":
    main()
