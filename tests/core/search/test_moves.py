"""What moves write, and what is thrown away before it is scored."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.search.memory import reply_to
from core.models.model import Reply
from core.prompt import Prompt
from core.rows import Row
from core.search import examples
from core.search.checks import fault, names_unknown_label
from core.search.step import step
from core.seed import read_seed
from tests.core.search.kit import Watched
from tests.core.search.scenes import LOCK, SCENES, play

EXCHANGES = Path(__file__).with_name("exchanges")
OWNED = 'Route it. Be fair.\nAnswer in JSON: {"team": "not_spam"} or {"team": "spam"}\n\n{{ticket}}'
TASK = read_seed(OWNED, ["not_spam", "spam"], ["text"])


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ({"owned": " "}, "empty"),
        ({"owned": OWNED.replace("{{ticket}}", "")}, "{{ticket}} must stay"),
        ({"instruction": "Read {{ticket}} twice."}, "{{ticket}} must stay"),
        ({"instruction": "Mind {{customer}}."}, "no column fills {{customer}}"),
        ({"owned": OWNED.replace("team", "queue")}, '"team" must stay'),
        ({"owned": OWNED.replace("Be fair.", "")}, "locked"),
    ],
)
def test_a_rewrite_that_breaks_the_prompt_is_refused(parts, why):
    assert why in fault(TASK, TASK.seed, TASK.seed.but(**parts), locks=["Be fair."])


@pytest.mark.parametrize(
    ("text", "unknown"),
    [('Label it "junk" if unsure.', True), ("Use maybe_spam for offers.", True), ('Label it "not spam".', False)],
)
def test_a_rewrite_may_name_only_known_labels(text, unknown):
    assert names_unknown_label(TASK, TASK.seed, TASK.seed.but(instruction=text)) is unknown


@pytest.mark.parametrize(
    "reply",
    [
        Reply(text='{"instruction": "Half a thou"}', finish="length"),
        Reply(text='{"instruction": "Look for words such as "}'),
        Reply(text="Sure! Here is a better prompt."),
        Reply(text='{"prompt": "The wrong key."}'),
        Reply(text='{"instruction": "Which kind of message is this?"}'),
        Reply(text='{"instruction": "Label it \\"kind99\\" if unsure."}'),
    ],
)
def test_unfit_replies_are_discarded_before_a_row_is_paid_for(reply):
    world = Watched()
    lab = world.small(moves=("paraphrase",))
    step(lab)
    lab.caller.answer = lambda role, request, repeat: reply
    paid = lab.caller.ledger.calls["task"]
    step(lab)
    assert (len(lab.search.tree.nodes), lab.caller.ledger.calls["task"]) == (1, paid)
    assert lab.search.records["paraphrase"].discarded == 3


def test_equal_siblings_are_scored_once():
    world = Watched()
    lab = world.small(moves=("paraphrase",))
    same = json.dumps({"instruction": "Sort it."})
    lab.caller.answer = lambda role, request, n: (
        reply_to(request, same) if role == "optimizer" else world(role, request, n)
    )
    step(lab), step(lab)
    assert [node.prompt.instruction for node in lab.search.tree.nodes[1:]] == ["Sort it."]


def test_the_first_wave_tries_feedback_examples_and_definitions_apart_and_together():
    lab = Watched().small()
    step(lab), step(lab)
    made = {node.move: node for node in lab.search.tree.nodes[1:]}
    assert made.pop("combine").prompt == Prompt(
        instruction=made["feedback"].prompt.instruction,
        definitions=made["define"].prompt.definitions,
        examples=made["examples"].prompt.examples,
    )
    assert set(lab.search.tree[4].sources) == {*node.sources for node in made.values()}


@pytest.mark.parametrize("mark", ["{{ticket}}", "{{name}}", "{name}", "${name}"])
def test_a_row_that_looks_like_a_template_is_no_example(mark):
    rows = [Row(1, (f"Dear {mark}",), "spam"), Row(2, ("Hello",), "not_spam")]
    assert [example.row for example in examples.typical(TASK, rows, 0, random.Random(0))] == [2]


def test_examples_are_balanced_and_more_of_them_start_with_the_errors():
    world, chance = Watched(), random.Random(0)
    first = examples.typical(world.task, world.split.train, 0, chance)
    assert Counter(example.label for example in first) == dict.fromkeys(world.labels, 6)
    errors = [row for row in world.split.train if row.number not in {example.row for example in first}][-3:]
    more = examples.extended(world.task, first, world.split.train, errors, chance)
    assert more[: len(first)] == first
    assert Counter(example.label for example in more) == dict.fromkeys(world.labels, 9)
    assert {row.number for row in errors} <= {example.row for example in more}
    assert len({example.row for example in more}) == len(more)


def test_of_two_equally_typical_rows_the_first_is_the_example():
    chance, words = random.Random(0), [f"w{number:02}" for number in range(40)]
    for _ in range(100):
        rows = [Row(number, (" ".join(chance.choices(words, k=30)),), "spam") for number in (1, 2)]
        assert [example.row for example in examples.typical(TASK, rows, 0, chance)] == [1]


def test_more_examples_of_long_rows_keep_half_of_the_old_ones():
    rows = [Row(number, (f"Story {number} " + "goes on " * 150,), TASK.labels[number % 2]) for number in range(60)]
    first = examples.typical(TASK, rows, 0, random.Random(0))
    more = examples.extended(TASK, first, rows, rows, random.Random(0))
    assert (len(first), len(more), len(set(first) & set(more))) == (9, 9, 5)


@pytest.mark.parametrize("name", SCENES)
def test_a_strong_models_reply_makes_a_prompt_that_can_be_scored(name):
    scene, reply = SCENES[name], (EXCHANGES / f"{name}.reply.txt").read_text(encoding="utf-8")
    request, writer, made = play(scene, reply)
    if scene.move == "draft":
        assert made == json.loads(reply)["instruction"]
        return
    task, parent = writer.lab.task, writer.lab.search.champion.prompt
    assert made.prompt != parent
    assert fault(task, parent, made.prompt, writer.lab.search.taste.locks) is None
    assert not names_unknown_label(task, parent, made.prompt)
    assert made.prompt.removes_from(parent) is ("cut" in name)
    assert bool(writer.heeded) is scene.steered is ("Warranty claims belong to product" in request)
    assert (LOCK in task.readable(made.prompt)) is (scene.steered and not scene.production)
    if scene.move == "feedback":
        written = json.loads(reply)
        assert sum(mask["segment"] in made.why for mask in written["narrow"]) == 1
