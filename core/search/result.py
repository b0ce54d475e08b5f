"""The final test, and the result that a run hands over."""

from collections.abc import Sequence
from typing import Any

from core.models.model import Reply
from core.prompt import Frozen, Message
from core.rows import Row
from core.scores import METRIC_NAMES, Metric, interval, score
from core.search.lab import Lab, mean_tokens
from core.search.plan import Plan
from core.search.state import Ending
from core.spend import Spend
from core.text import counted, dollars

_ADVICE: dict[Ending | None, str] = {
    "budget": "The budget ran out early, so add to it and ask for another round.",
    "perfect": "The prompt made no errors on the validation rows, so add harder rows.",
    "asked": "The run was finished early; another round may help.",
}
_OTHERWISE = "Check the labels, give guidance on the cases that matter, label more rows, or try a stronger model."


class Trial(Frozen):
    """One prompt's showing on some labelled rows."""

    score: float
    answers: list[str | None]
    too_long: int
    tokens: float  # For one row.
    usd: float | None  # For 1,000 rows, with no cache discount.

    def price(self) -> str:
        return f"{self.tokens * 1000:,.0f} tokens" if not self.usd else dollars(self.usd)


class Comparison(Frozen):
    metric: Metric
    seed: Trial
    final: Trial
    interval: tuple[float, float]

    def figures(self, rows: str = "test rows") -> list[tuple[str, str, str]]:
        name = f"{METRIC_NAMES[self.metric]}, {len(self.seed.answers)} {rows}"
        return [
            ("", "your seed", "chosen prompt"),
            (name, f"{self.seed.score:.2f}", f"{self.final.score:.2f}"),
            ("replies with no label", str(self.seed.answers.count(None)), str(self.final.answers.count(None))),
            ("cost of 1,000 rows", self.seed.price(), self.final.price()),
        ]

    def verdict(self) -> str:
        low, high = self.interval
        change = f"{self.final.score - self.seed.score:+.2f} (95% interval {low:+.2f} to {high:+.2f})"
        if low > 0:
            return f"The chosen prompt is better than your seed: {change}."
        if high < 0:
            return f"The chosen prompt scores worse than your seed: {change}."
        return f"These rows cannot tell the chosen prompt from your seed: {change}."


class Result(Frozen):
    node: int
    text: str
    messages: list[Message]
    parameters: dict[str, Any]
    test: Comparison
    headline: str
    notes: list[str]


def compare(lab: Lab, rows: Sequence[Row]) -> Comparison:
    """The seed against the champion."""
    same = lab.search.champion_id == 0
    prompts = [lab.task.seed] if same else [lab.task.seed, lab.search.champion.prompt]
    trials = [_trial(lab, rows, replies) for replies in lab.replies_each([(prompt, rows) for prompt in prompts])]
    seed, final = trials[0], trials[-1]
    gold = [row.label for row in rows]
    bounds = (0.0, 0.0) if same else interval(lab.plan.metric, gold, seed.answers, final.answers)
    return Comparison(metric=lab.plan.metric, seed=seed, final=final, interval=bounds)


def final_test(lab: Lab, second_look: bool) -> Result:
    lab.caller.held = Spend()
    champion, test = lab.search.champion, compare(lab, lab.test)
    lab.search.phase = "done"
    return Result(
        node=champion.id,
        text=lab.task.readable(champion.prompt),
        messages=lab.task.template(champion.prompt),
        parameters=lab.parameters(champion.prompt),
        test=test,
        headline=test.verdict() if champion.id else "No prompt replaced your seed, so it comes back unchanged.",
        notes=_notes(lab, test, second_look),
    )


def _trial(lab: Lab, rows: Sequence[Row], replies: Sequence[Reply]) -> Trial:
    answers = [lab.task.reader.read(reply.text) for reply in replies]
    tokens, price = mean_tokens(replies), lab.models.task.price
    return Trial(
        score=score(lab.plan.metric, [row.label for row in rows], answers),
        answers=answers,
        too_long=sum(reply.finish == "too long" for reply in replies),
        tokens=sum(tokens),
        usd=1000 * price.of(*tokens) if price else None,
    )


def _advice(lab: Lab, test: Comparison) -> str:
    """What is likeliest to help a run that found no clear gain."""
    search, at_hand = lab.search, min(len(lab.split.test), Plan().test_rows)
    if test.final.score > test.seed.score:
        if len(lab.test) < at_hand:
            return f"The budget paid for {len(lab.test)} of {at_hand} test rows; a new run with more would be surer."
        return "More labelled rows would show whether the lead is real."
    if sum(record.discarded for record in search.records.values()) >= len(search.tree.nodes):
        return "Most of what the optimizer model wrote was unusable, so try a stronger one."
    return _ADVICE.get(search.ending, _OTHERWISE)


def _notes(lab: Lab, test: Comparison, second_look: bool) -> list[str]:
    search, notes = lab.search, []
    if test.interval[0] <= 0:
        notes.append(
            f"No clear gain after trying {counted(len(search.tree.nodes) - 1, 'prompt')}. {_advice(lab, test)}"
        )
    if test.final.score <= test.seed.score and test.final.tokens > test.seed.tokens:
        notes.append("Your seed scored at least as well and costs less to run, so these rows give no reason to switch.")
    best = max(search.tree.nodes, key=lambda node: node.score or 0)
    if best.score and search.champion.score is not None and best.score > search.champion.score + 0.005:
        which = f"A prompt of round {best.round}" if best.id else "Your seed"
        notes.append(
            f"{which} had a higher validation score ({best.score:.2f} against {search.champion.score:.2f}), "
            "but lost a vote or did not hold its lead on other rows."
        )
    if second_look:
        notes.append("This is a second look at these test rows, so the score may be a little optimistic.")
    if test.final.too_long:
        notes.append(f"{counted(test.final.too_long, 'test row')} did not fit into the model, and counted as wrong.")
    if search.word_vectors:
        notes.append("The search had no embedding model, which is optional, and compared feedback by its words.")
    return notes
