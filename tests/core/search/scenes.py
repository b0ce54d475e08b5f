"""Moments of a run on the example table, one for each optimizer request that is kept in exchanges/."""

import csv
import json
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.search.memory import open_lab, reply_to
from core.models.model import Reply
from core.rows import Row
from core.search.moves import MOVES, first_prompt
from core.search.plan import Plan
from core.search.tree import Node
from core.search.writer import Writer
from core.seed import read_seed
from core.split import sample, split
from core.vectors import word_vectors

EXAMPLES = Path(__file__).parents[3] / "examples"
# A task model that goes by surface words, and so misses the house conventions.
SURFACE = {
    "billing": ("charge", "card", "paid"),
    "account": ("address", "code"),
    "returns": ("warranty", "broke", "faulty"),
    "shipping": ("parcel", "arrived", "stock"),
}
RULES = (
    "Route the customer message to the team that must act on it. Go by what the writer asks for, and not by what "
    "the message mentions in passing. A request for money back is refund, even when it follows a double charge. "
    "Read the whole message with care before you decide, and take your time over it."
)
ADDED = "A request for money back goes to refund, even when it follows a double charge or a lost parcel."
DEFINITIONS = {
    "account": "Sign-in, passwords and personal details.",
    "billing": "Payments, charges, cards and invoices.",
    "product": "Questions about the things that the shop sells.",
    "refund": "Requests for money back.",
    "returns": "Sending items back, and faulty items.",
    "shipping": "Delivery and tracking of parcels.",
}
LOCK = "Go by what the writer asks for, and not by what the message mentions in passing."
NOTES = ["Keep it short; our agents read this prompt too.", "Warranty claims belong to product, not returns."]
FEEDBACK = {
    "feedback": "The prompt does not say that billing is only for payments, so texts that merely mention a card or a "
    "charge go there when the writer wants something from another team.",
    "narrow": [{"segment": "mention a card or a charge", "replacements": ["mention a payment", "mention paying"]}],
}


@dataclass(frozen=True)
class Scene:
    move: str
    production: bool = False
    parts: dict = field(default_factory=dict)  # Of the prompt that the move starts from.
    steered: bool = False  # The team has voted, written notes and locked a passage.
    turn: int = 0


SCENES = {
    "01-draft": Scene("draft"),
    "02-feedback-bare": Scene("feedback"),
    "03-rewrite-bare": Scene("rewrite"),
    "04-define-bare": Scene("define"),
    "05-define-anew-steered": Scene("define", False, {"instruction": RULES, "definitions": DEFINITIONS}, True, 1),
    "06-paraphrase-bare": Scene("paraphrase"),
    "07-paraphrase-steered": Scene("paraphrase", False, {"instruction": RULES}, True),
    "08-shorten-steered": Scene("shorten", False, {"instruction": RULES, "definitions": DEFINITIONS}, True),
    "09-feedback-production": Scene("feedback", True, turn=1),
    "10-rewrite-production": Scene("rewrite", True),
    "11-rewrite-production-steered": Scene("rewrite", True, {"instruction": ADDED}, True),
    "12-define-production": Scene("define", True),
    "13-cut-production-steered": Scene("shorten", True, steered=True),
}


def play(scene, reply):
    """Make the scene's move, with `reply` as the optimizer's answer. Gives the request, the writer and the draft."""
    asked = []

    def answer(role, request, repeat):
        if role == "embedding":
            return Reply(vectors=word_vectors(request["input"]).tolist())
        kind = request.get("response_format", {}).get("json_schema", {}).get("name")
        if kind == "feedback" and scene.move == "rewrite":
            return reply_to(request, json.dumps(FEEDBACK))
        if kind == "rewrite" and scene.move == "feedback":
            return reply_to(request, json.dumps({"instruction": ADDED}))
        asked.append(request["messages"][-1]["content"])
        return reply_to(request, reply if kind else "OK")

    lab = _lab(scene, answer)
    writer = Writer(lab, lab.search.champion, repeat=1)
    if scene.move == "draft":
        made = first_prompt(lab)
    else:
        made = MOVES["feedback" if scene.move == "rewrite" else scene.move](writer, scene.turn)
    return asked[-1], writer, made


def _lab(scene, answer):
    with (EXAMPLES / "tickets.csv").open(encoding="utf-8", newline="") as file:
        rows = [Row(number, (text,), label) for number, (text, label) in enumerate(list(csv.reader(file))[1:], 2)]
    seed = (EXAMPLES / ("production-seed.txt" if scene.production else "seed.txt")).read_text(encoding="utf-8")
    task = read_seed(seed, sorted(DEFINITIONS), ["text"])
    lab = open_lab(task, split(sample(rows, 0), seed, {}), answer, Plan())
    search = lab.search
    search.champion.reward = 0.62
    search.tree.add(Node(parent=0, move="define", prompt=task.seed.but(definitions=DEFINITIONS)))
    if scene.parts:
        search.tree.add(Node(parent=0, move="feedback", prompt=task.seed.but(**scene.parts), reward=0.71))
        search.champion_id = 2
    if scene.steered:
        search.taste.notes, search.taste.pairs = NOTES, [(search.champion_id, 1)]
        search.taste.locks = [LOCK, 'There is no general queue and no "other".']
    search.champion.answers = {row.number: _by_surface(row) for row in lab.train}
    return lab


def _by_surface(row):
    return next((label for label, words in SURFACE.items() if any(w in row.text.lower() for w in words)), row.label)
