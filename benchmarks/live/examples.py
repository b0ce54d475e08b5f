"""Would other ways to choose examples beat the default, which grows one large set? Stop it at any point."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks.search.tables import lead, table
from core import rows
from core.prompt import Example
from core.scores import score
from core.search.examples import extended, halved, typical
from core.seed import read_seed

from .arguments import parser_for
from .ledger import Ledger
from .rig import WORK, predict
from .tasks import Prompt, Row, Task

SETS, RANDOM_EXAMPLES, JUDGED_ROWS, DRAWS = 3, 10, 160, 1000
TRAIN_ROWS, ERROR_ROWS, PICKING_ROWS = 160, 20, 36  # About what a run of 600 calls has.


class Tried(NamedTuple):
    answers: np.ndarray
    tokens: float


Pool = dict[str, list[Tried]]  # For each kind of set, several of that kind.

# Each way gives the prompts that it would race. `one` is the set that a run happens to start with.
WAYS: dict[str, Callable[[Pool, int], list[Tried]]] = {
    "one typical set, grown if that helps": lambda pool, one: [pool["typical"][one], pool["grown"][one]],
    "one typical set, never grown": lambda pool, one: [pool["typical"][one]],
    "the best of three typical sets": lambda pool, one: pool["typical"],
    "the best of three halved sets": lambda pool, one: pool["halved"],
    "the best of three random sets of 10": lambda pool, one: pool["random"],
}


def record(server: str, task: Task, ledger: Ledger) -> Pool:
    ours = read_seed(task.seed, task.labels, ["text"])
    train = [rows.Row(number, (row.text,), row.label) for number, row in enumerate(task.table[:TRAIN_ROWS])]
    pool: Pool = defaultdict(list)

    def answers(examples: Sequence[Example], asked: list[Row]) -> list[str]:
        prompt = Prompt.of(task.instruction, [Row(example.inputs[0], example.label) for example in examples])
        return predict(server, task, prompt, asked, ledger)

    def add(kind: str, examples: Sequence[Example]) -> None:
        given = answers(examples, task.judging[:JUDGED_ROWS])
        pool[kind].append(Tried(np.array(given), fmean(call.input for call in ledger.calls[-len(given) :])))

    for turn in range(SETS):
        chance = random.Random(turn)
        add("typical", first := typical(ours, train, turn, chance))
        shown = {example.row for example in first}
        unseen = [row for row in train if row.number not in shown][:ERROR_ROWS]
        given = answers(first, [task.table[row.number] for row in unseen])
        errors = [row for row, answer in zip(unseen, given, strict=True) if answer != row.label]
        add("grown", extended(ours, first, train, errors, chance))
        add("halved", halved(first))
        drawn = chance.sample(train, RANDOM_EXAMPLES)
        add("random", [Example(row=row.number, inputs=row.inputs, label=row.label) for row in drawn])
    return pool


def compare(pool: Pool, gold: np.ndarray) -> Iterator[list[object]]:
    """Each draw picks a prompt on a few rows, and scores it on a resample of the others."""

    def f1(tried: Tried, which: np.ndarray) -> float:
        return score("macro-f1", gold[which].tolist(), tried.answers[which].tolist())

    chance, draws = np.random.default_rng(0), []
    for draw in range(DRAWS):
        picking, others = np.split(chance.permutation(len(gold)), [PICKING_ROWS])
        judged = chance.choice(others, len(others))
        picks = [max(way(pool, draw % SETS), key=lambda tried: f1(tried, picking)) for way in WAYS.values()]
        draws.append([(f1(pick, judged), pick.tokens) for pick in picks])
    scores, tokens = np.transpose(draws)
    for name, own, size in zip(WAYS, scores, tokens, strict=True):
        gap = own - scores[0]
        shown = lead(gap.mean(), *np.percentile(gap, [2.5, 97.5])) if gap.any() else ""
        yield [name, f"{own.mean():.3f}", shown, f"{size.mean():,.0f}"]


def main() -> None:
    parser = parser_for("benchmarks.live.examples", __doc__)
    parser.add_argument("--tasks", nargs="+", default=["tweeteval_emotion", "trec"], metavar="TASK")
    args = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    for name in args.tasks:
        task = Task.load(args.data, name)
        pool = record(args.server, task, Ledger(WORK / f"examples-{name}.jsonl", replay=True))
        gold = [row.label for row in task.judging[:JUDGED_ROWS]]
        each = {kind: [score("macro-f1", gold, tried.answers.tolist()) for tried in pool[kind]] for kind in pool}
        table([name, "macro-F1 of each set"], [[kind, ", ".join(map("{:.3f}".format, each[kind]))] for kind in each])
        table(["way", "macro-F1", "against the first", "tokens"], compare(pool, np.array(gold)))


if __name__ == "__main__":
    main()
