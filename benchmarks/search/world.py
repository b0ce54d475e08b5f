"""A stated model of a task and its two language models. docs/benchmarks.md gives it in words.

A prompt is a set of traits: rules, definitions, examples and wordings. A child keeps its parent's traits, and so its
quality. A row is answered rightly when the prompt's skill at its label, plus luck, passes the row's difficulty.
"""

import json
import random
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from core.models.model import Reply, Request, Role
from core.prompt import Message, Prompt
from core.rows import Row
from core.scores import Metric, score
from core.search.budget import fit
from core.search.lab import Lab
from core.search.plan import Plan
from core.seed import read_seed
from core.spend import Spend
from core.split import split

from .memory import AMPLE, open_lab, reply_to

SEED = "Which kind of message is this?"
JUDGING_ROWS = 2000
PADDING = "and so on for about as long as such a sentence usually runs"
_RULE = re.compile(r"Rule (\w+) on (\w+) and (\w+), stray ([\d.]+)[^.]*\.")
_TRAIT = re.compile(r"(?:Rule|Sense|Wording) \w+")


@dataclass(frozen=True)
class Landscape:
    """Skills and gains are in standard deviations of the rows' difficulty; 0.1 is about 3 points."""

    labels: int = 10
    skew: float = 0.0  # Label i has a share in proportion to (i + 1) ** -skew.
    start: float = -0.2
    headroom: float = 1.6  # Gains add up with diminishing returns, towards this.
    examples: float = 0.3  # The mean gain for each doubling of 1 + a label's examples.
    definitions: float = 0.25
    rules: float = 0.3  # The mean gain of a rule, for its two labels. Other labels get a quarter.
    spread: float = 0.12  # How far each trait's effect on all labels varies.
    traps: float = 0.0  # The share of rules that gain at once, after which every further rule does harm.


class World:
    def __init__(self, landscape: Landscape, seed: int, rows: int = 400) -> None:
        self.landscape, self.seed, self.size = landscape, seed, rows + JUDGING_ROWS
        self.labels = [f"kind{number:02}" for number in range(landscape.labels)]
        chance, shares = self._chance("rows"), np.arange(1.0, landscape.labels + 1) ** -landscape.skew
        self.gold = chance.choice(landscape.labels, self.size, p=shares / shares.sum())
        self.gold[: 3 * landscape.labels] = np.tile(np.arange(landscape.labels), 3)
        self.difficulty = chance.normal(size=self.size) + chance.normal(0, 0.4, landscape.labels)[self.gold]
        offsets = np.where(chance.random(self.size) < 0.6, 1, chance.integers(1, landscape.labels, self.size))
        self.mistaken = (self.gold + offsets) % landscape.labels
        self.rows = [Row(i, (f"Message {i} {PADDING}",), self.labels[self.gold[i]]) for i in range(rows)]
        self.task, self.split = read_seed(SEED, self.labels, ["text"]), split(self.rows, SEED, {})
        self.answers, self._luck = cache(self._answers), cache(self._luck)

    def __call__(self, role: Role, request: Request, repeat: int) -> Reply:
        if role == "embedding":
            return Reply(vectors=list(map(self._embed, request["input"])), input_tokens=40 * len(request["input"]))
        text = request["messages"][-1]["content"]
        if role == "optimizer":
            kind = request.get("response_format", {}).get("json_schema", {}).get("name")
            return reply_to(request, json.dumps(self._write(kind, text, repeat)) if kind else "OK")
        if not text.startswith("Message"):
            return reply_to(request, "It reads like one.")
        label = self.labels[self._answers_of(request["messages"])[int(text.split()[1])]]
        thinks = "Reason briefly" in request["messages"][0]["content"]
        return reply_to(request, f"{PADDING * 4}\nLabel: {label}" if thinks else label)

    def lab(self, plan: Plan, budget: Spend = AMPLE) -> Lab:
        return fit(open_lab(self.task, self.split, self, plan, budget), budget)

    def true_score(self, prompt: Prompt, metric: Metric = "macro-f1") -> float:
        """On rows that are not in the table."""
        answers = self._answers_of(self.task.template(prompt))
        return score(metric, self.gold[-JUDGING_ROWS:].tolist(), answers[-JUDGING_ROWS:].tolist())

    def _answers_of(self, messages: list[Message]) -> np.ndarray:
        return self.answers("\n".join([message["content"] for message in messages[:-1]]))

    def _answers(self, prompt: str) -> np.ndarray:
        land, shown = self.landscape, [int(number) for number in re.findall(r"Message (\d+)", prompt)]
        traits = dict.fromkeys(["seed", *_TRAIT.findall(prompt), *re.findall("Reason briefly", prompt)], 1.0)
        traits |= {f"example {number}": 0.2 for number in shown}
        gains = self._rule_gains(prompt) + self._liking("examples", land.examples) * np.log2(
            1 + np.bincount(self.gold[shown], minlength=land.labels)
        )
        for label, sense in re.findall(r"- (\w+): (Sense \w+)", prompt):
            own = self._chance(sense, label).normal(0, land.spread)
            gains[self.labels.index(label)] += self._liking("definitions", land.definitions) + own
        gains += sum(self._chance(t).normal(0, land.spread) for t in traits if t.startswith(("Ru", "Wo", "Re")))
        skill = land.start + np.where(gains > 0, land.headroom * np.tanh(gains / land.headroom), gains)
        luck = sum(weight**0.5 * self._luck(trait) for trait, weight in traits.items()) / sum(traits.values()) ** 0.5
        margin = skill[self.gold] - self.difficulty + 0.6 * luck + 0.25 * self._chance(prompt).normal(size=self.size)
        return np.where(margin > 0, self.gold, self.mistaken)

    def _rule_gains(self, prompt: str) -> np.ndarray:
        land, gains, seen, trapped = self.landscape, np.zeros(self.landscape.labels), Counter(), False
        for name, first, second, stray in _RULE.findall(prompt):
            reach = np.where(np.isin(self.labels, [first, second]), 1, 0.25)
            if trapped:
                gains -= 0.15
            elif trapped := self._chance("trap", name).random() < land.traps:
                gains += 0.25
            else:
                gains += reach * (land.rules - abs(land.rules) * (float(stray) - 1) / 2) * 0.7 ** seen[first]
            seen[first] += 1
        return gains

    def _write(self, kind: str, asked: str, repeat: int) -> dict[str, object]:
        chance = self._chance(asked, repeat)
        tag, found = f"{chance.integers(16**6):06x}", re.search(r"<instruction>\n(.*?)\n</instruction>", asked, re.S)
        instruction = found[1] if found else ""
        if kind == "feedback":
            label, said = re.search(r"is (kind\d+), but the model said (kind\d+)", asked).groups()
            masks, count = re.search(r"(\d+) short segments.*give (\d+) different", asked, re.S).groups()
            first, *others = (f"stray {s:.3f} in words" for s in chance.exponential(size=1 + int(masks) * int(count)))
            narrow = [{"segment": first, "replacements": others[i :: int(masks)]} for i in range(int(masks))]
            return {"feedback": f"Rule {tag} on {label} and {said}, {first} {PADDING} {PADDING}.", "narrow": narrow}
        if kind == "rewrite":
            return {"instruction": f"{instruction} {_RULE.search(asked.partition('Feedback on')[2])[0]}"}
        if kind == "define":
            named = re.findall(r"^(kind\d+):$", asked, re.M)
            return {"definitions": dict.fromkeys(named, f"Sense {tag} {PADDING}.")}
        rules = [rule[0] for rule in _RULE.finditer(instruction)]
        if kind == "shorten":
            return {"instruction": " ".join([SEED, *(rule.replace(f" {PADDING}", "") for rule in rules)])}
        return {"instruction": " ".join([f"Wording {tag} of the question.", *rules])}

    def _embed(self, text: str) -> list[float]:
        """The further a wording strays from the common sense of all, the less central it lies."""
        chance, stray = random.Random(text), float(_RULE.search(text)[4])
        return [1, *(stray * chance.gauss(0, 0.2) for _ in range(8))]

    def _liking(self, part: str, mean: float) -> float:
        """Tasks differ in what helps them."""
        return mean * (1 + 0.6 * float(self._luck(part)[0]))

    def _luck(self, trait: str) -> np.ndarray:
        return self._chance("luck", trait).normal(size=self.size)

    def _chance(self, *parts: object) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(repr(parts).encode())])
