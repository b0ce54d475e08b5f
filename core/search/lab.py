"""A search together with its rows and models: what every stage works with."""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from core.errors import OutageError, ProviderError
from core.models.caller import Caller
from core.models.model import Model, Reply, Request, Role
from core.prompt import Prompt, Task
from core.rows import Row, quoted_rows
from core.scores import score
from core.search.plan import Plan
from core.search.state import Search
from core.search.tree import Node
from core.spend import Price
from core.split import Split
from core.vectors import Vectors, unit, word_vectors

# Where a price is unknown or nil, moves are still weighed by what hosted models cost.
TYPICAL: dict[Role, Price] = {"task": Price(0.1, 0.5), "optimizer": Price(1, 5)}
MOST_JOBS = 16


@dataclass(frozen=True)
class Models:
    task: Model
    optimizer: Model
    embedding: Model | None


@dataclass
class Lab:
    task: Task
    plan: Plan
    split: Split
    models: Models
    caller: Caller
    search: Search

    @property
    def train(self) -> list[Row]:
        return self.split.for_round(self.search.round)[0]

    @property
    def test(self) -> list[Row]:
        return self.split.test[: self.plan.test_rows]

    @property
    def _ranking(self) -> list[Row]:
        return self.split.for_round(self.search.round, self.plan.metric)[1]

    def validation(self, *nodes: Node) -> tuple[list[Row], list[Row]]:
        """The rows that pick among these nodes, and the rows kept back to confirm the pick."""
        rows = self._ranking[: self.plan.validation_rows]
        if self.split.uses_folds:  # Train rows take their turn here, and the seed may quote some.
            rows = self.unquoted(rows, self.search.tree[0])
        seen = {*node.sources for node in nodes}
        picking: list[Row] = []
        confirming: list[Row] = []
        kept_back = {row.number for i, row in enumerate(sorted(rows, key=lambda r: r.label)) if i % 5 in (1, 3)}
        for row in rows:
            if row.number not in seen:
                (confirming if self.plan.careful and row.number in kept_back else picking).append(row)
        return picking, confirming

    def all_validation(self, *nodes: Node) -> list[Row]:
        return [*part for part in self.validation(*nodes)]

    def spare(self, *nodes: Node) -> list[Row]:
        """Validation rows that the budget left unused, and that none of these nodes was written from."""
        rows = self.unquoted(self._ranking[self.plan.validation_rows :], self.search.tree[0])
        return [row for row in rows if not any(row.number in node.sources for node in nodes)]

    def unquoted(self, rows: Sequence[Row], *nodes: Node) -> list[Row]:
        text = "\n".join(turn["content"] for node in nodes for turn in self.task.template(node.prompt))
        shown = quoted_rows(rows, text) | {example.row for node in nodes for example in node.prompt.examples}
        return [row for row in rows if row.number not in shown]

    def parameters(self, prompt: Prompt) -> dict[str, Any]:
        chosen = self.search.task_dialect.parameters(self.models.task, self.task.answer_tokens(prompt), 0)
        if self.models.task.takes_grammar and self.task.answer == "label alone" and not prompt.reasons_first:
            escaped = (
                label.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for label in self.task.labels
            )
            chosen["grammar"] = 'root ::= "\\n"? (' + " | ".join(f'"{label}"' for label in escaped) + ")"
        return chosen

    def requests(self, prompt: Prompt, rows: Sequence[Row]) -> list[Request]:
        template, parameters = self.task.template(prompt), self.parameters(prompt)
        # The turns before the row are the same in every request, and with examples there are a hundred of them.
        fixed = list(takewhile(lambda turn: not any(m in turn["content"] for m in self.task.placeholders), template))
        return [{"messages": fixed + self.task.fill(template[len(fixed) :], row.inputs), **parameters} for row in rows]

    def replies(self, prompt: Prompt, rows: Sequence[Row]) -> list[Reply]:
        return self.replies_each([(prompt, rows)])[0]

    def replies_each(self, jobs: Sequence[tuple[Prompt, Sequence[Row]]]) -> list[list[Reply]]:
        """In one batch, prompt by prompt. Where prompts take turns, a local server reads each again for every row."""
        requests = [request for prompt, rows in jobs for request in self.requests(prompt, rows)]
        replies = iter(self.caller.ask_all(self.models.task, requests))
        return [list(islice(replies, len(rows))) for _, rows in jobs]

    def answer(self, nodes: Sequence[Node], rows: Sequence[Row]) -> None:
        """Have every node label every row that it has not yet."""
        self.answer_each([(node, rows) for node in {id(node): node for node in nodes}.values()])

    def answer_each(self, jobs: Sequence[tuple[Node, Sequence[Row]]]) -> None:
        if not (due := [(node, missing) for node, rows in jobs if (missing := node.unanswered(rows))]):
            return
        replies = self.replies_each([(node.prompt, missing) for node, missing in due])
        for (node, missing), own in zip(due, replies, strict=True):
            node.answers |= {row.number: self.task.reader.read(r.text) for row, r in zip(missing, own, strict=True)}
            if not any(node.row_tokens):
                node.row_tokens = mean_tokens(own)

    def score(self, node: Node, rows: Sequence[Row]) -> float:
        return score(self.plan.metric, [row.label for row in rows], node.answers_to(rows))

    def weigh(self, role: Role, input_tokens: float, output_tokens: float) -> float:
        price = (self.models.task if role == "task" else self.models.optimizer).price
        return (price if price and price.input else TYPICAL[role]).of(input_tokens, output_tokens)

    def doublings(self, node: Node) -> float:
        """What the prompt costs to run, on a scale of doublings."""
        return math.log2(1 + node.row_tokens[0] + 5 * node.row_tokens[1])

    def merit(self, node: Node) -> float:
        """The reward, less a little for length, so that the shorter of two equals wins."""
        return node.reward - self.plan.careful * self.search.taste.brevity * self.doublings(node)

    def embed(self, texts: list[str]) -> Vectors:
        if (model := self.models.embedding) and not self.search.word_vectors:
            try:
                reply = self.caller.ask(model, {"model": model.name, "input": texts, "encoding_format": "float"})
                if len(reply.vectors) == len(texts):
                    return unit(reply.vectors)
            except ProviderError as error:
                # A model that has served this run will be back. One that never has may not exist.
                if isinstance(error, OutageError) and any(node.move == "feedback" for node in self.search.tree.nodes):
                    raise
        self.search.word_vectors = True
        return word_vectors(texts)


def side_by_side[T](jobs: Iterable[Callable[[], T]]) -> list[T]:
    """Do jobs that mostly wait for a model, and give their results in order."""
    with ThreadPoolExecutor(MOST_JOBS) as pool:
        return list(pool.map(lambda job: job(), jobs))


def mean_tokens(replies: Sequence[Reply]) -> tuple[float, float]:
    return sum(r.input_tokens for r in replies) / len(replies), sum(r.output_tokens for r in replies) / len(replies)
