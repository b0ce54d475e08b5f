"""Small searches whose every answer a test decides, and simulated ones whose requests it can read."""

from benchmarks.search.memory import AMPLE, open_lab
from benchmarks.search.world import Landscape, World
from core.models.model import Reply
from core.prompt import Prompt
from core.rows import Row
from core.search.plan import Plan
from core.search.step import step
from core.search.tree import Node
from core.seed import read_seed
from core.split import Split, stratified

SMALL = {"validation_rows": 60, "test_rows": 40, "width": 3, "first_rows": 12}


def scripted(labels, knows, **plan):
    """A lab with its seed scored. `knows[name](row)` says whether the prompt that starts with that name is right."""
    rows = [Row(number, (f"row {number}",), label) for number, label in enumerate(labels)]
    names = sorted(set(labels))

    def answer(role, request, repeat):
        if role == "optimizer":
            return Reply(text="OK")
        prompt, text = (message["content"] for message in request["messages"])
        row = rows[int(text.split()[1])]
        label = row.label if knows[prompt.split()[0]](row) else names[names.index(row.label) - 1]
        return Reply(text=label, input_tokens=len(prompt) // 4, output_tokens=1)

    split = Split(rows[:1], stratified(rows), rows[:1])
    lab = open_lab(read_seed("seed", names, ["text"]), split, answer, Plan(review="never", **plan))
    step(lab)
    return lab


def child(text, move="paraphrase"):
    return Node(parent=0, move=move, prompt=Prompt(instruction=text), round=1)


class Watched(World):
    """Keeps the text of every request."""

    def __init__(self, landscape=None, seed=0, rows=400):
        super().__init__(landscape or Landscape(labels=4), seed, rows)
        self.asked = {"task": [], "optimizer": [], "embedding": []}
        self.requests = []

    def __call__(self, role, request, repeat):
        self.requests.append((role, request))
        self.asked[role].append("\n".join(request.get("input") or [turn["content"] for turn in request["messages"]]))
        return super().__call__(role, request, repeat)

    def small(self, budget=AMPLE, **plan):
        return open_lab(self.task, self.split, self, Plan(**SMALL | plan), budget)


def next_card(lab):
    while lab.search.phase != "test":
        if card := step(lab):
            return card
    return None
