"""The label audit, with logprobs and without."""

import math
from copy import deepcopy
from dataclasses import replace

import pytest

from benchmarks.search.memory import search
from benchmarks.search.world import Landscape
from core.models.model import Token
from core.search.audit import audit, chance_of
from tests.core.search.kit import Watched


def test_the_audit_shows_flipped_train_rows_and_no_others():
    world = Watched(Landscape(labels=4, start=6))
    flip = {"kind00": "kind01", "kind01": "kind02", "kind02": "kind03", "kind03": "kind00"}
    parts = {name: deepcopy(getattr(world.split, name)) for name in ("train", "validation", "test")}
    for rows in parts.values():
        rows[:3] = [row._replace(label=flip[row.label]) for row in rows[:3]]
    world.split = replace(world.split, **parts)
    doubts = audit(search(world.small(review="never", rounds=1, moves=("paraphrase",))))
    assert {doubt.row for doubt in doubts} == {row.number for row in parts["train"][:3]}
    assert all(flip[doubt.suggestion] == doubt.label for doubt in doubts)


def token(chances):
    """The first is the one that was chosen."""
    options = [Token(token=text, logprob=math.log(chance)) for text, chance in chances.items()]
    return options[0].model_copy(update={"top_logprobs": options})


@pytest.mark.parametrize(
    ("label", "chance"),
    [
        ("card_lost", 0.8 * (0.5 * 0.1 + 0.2)),
        ("refund", 0.1 + 0.8 * 0.25),
        ("card_late", 0.8 * (0.5 * 0.9 + 0.2)),
        ("x", 0),
    ],
)
def test_a_labels_chance_is_read_where_it_parts_from_the_answer(label, chance):
    answer = [
        token({"\n": 0.8, "Ref": 0.1, '"': 0.05}),
        token({"card": 0.5, "refund": 0.25, " Card": 0.2}),
        token({"_late": 0.9, "_lost": 0.1}),
    ]
    assert chance_of(label, answer) == pytest.approx(chance)
