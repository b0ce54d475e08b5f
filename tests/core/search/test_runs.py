"""Whole searches: what they spend, what they see and what they hand back."""

import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.search.memory import calls, search
from benchmarks.search.served import SEED, TABLE, stops
from benchmarks.search.tree import LANDSCAPES
from benchmarks.search.world import Landscape
from bot.runs.jury import Jury
from bot.settings import load_settings
from core.errors import InputError, OutageError
from core.models.model import Reply
from core.search.choice import choose_moves
from core.search.mistakes import look_for_errors
from core.search.plan import PRESETS, Plan
from core.search.result import final_test
from core.search.state import Record
from core.search.steering import reopen
from core.spend import NO_LIMIT, Spend
from storage.values import Order
from tests.core.search.kit import Watched


def numbers_in(texts):
    return {int(number) for text in texts for number in re.findall(r"Message (\d+)", text)}


def test_the_order_of_replies_changes_nothing(provider, tmp_path):
    def tree_of(name, in_flight):
        with closing(Jury(load_settings(database_url=f"sqlite:///{tmp_path}/{name}.db"))) as jury:
            jury.calls = ThreadPoolExecutor(in_flight)
            (run,) = stops(jury, Order(seed=SEED, review="never", max_calls=200), TABLE.read_bytes())
            assert run.account.spent.calls <= 200
            return [node.model_dump(exclude={"spent"}) for node in jury.runs.search(run.id).tree.nodes]

    in_order = tree_of("one", 1)
    provider.fault = lambda request: time.sleep(random.uniform(0, 0.03))
    assert tree_of("many", 16) == in_order
    assert len(in_order) > 4


@pytest.mark.parametrize("labels", [5, 10, 15])
def test_600_calls_are_nearly_all_spent_and_compose_the_moves(labels):
    lab = search(Watched(Landscape(labels=labels), seed=labels).lab(Plan(review="never"), calls(600)))
    final_test(lab, second_look=False)
    prompt, nodes = lab.search.champion.prompt, lab.search.tree.nodes
    assert 520 <= lab.caller.ledger.spent().calls <= 600
    assert prompt.examples
    assert any(n.prompt.examples and n.prompt.definitions and "Rule" in n.prompt.instruction for n in nodes)
    assert {node.parent for node in nodes[1:]} - set(lab.search.champions), "It expands more than the champions."


@pytest.mark.parametrize("review", ["never", "every-round"])
@pytest.mark.parametrize(
    "budget", [calls(210), calls(333), Spend(NO_LIMIT, 250_000, 9), Spend(NO_LIMIT, NO_LIMIT, 0.06)]
)
def test_any_budget_that_is_accepted_pays_for_a_challenger_and_the_whole_test(budget, review):
    lab = search(Watched(Landscape(labels=4, examples=1)).lab(Plan(review=review), budget))
    result = final_test(lab, second_look=False)
    assert lab.caller.ledger.spent().fits(budget)
    assert any(node.score is not None for node in lab.search.tree.nodes[1:])
    assert len(result.test.final.answers) == len(lab.test) >= 20


def test_a_budget_too_small_is_refused_with_the_amount_that_will_do():
    world = Watched()
    with pytest.raises(InputError, match=r"needs at least \d+ calls") as refusal:
        world.lab(Plan(), calls(30))
    assert not world.requests
    assert len(search(world.lab(Plan(), calls(int(re.search(r"\d+", str(refusal.value))[0])))).search.tree.nodes) > 1


def test_420_calls_buy_two_cards():
    cards = []
    search(Watched(Landscape(labels=6)).lab(Plan(), calls(420)), lambda lab, card: cards.append(card))
    assert [card.validation_rows for card in cards] == [36, 36]


@pytest.mark.parametrize("rows", [400, 60])
def test_nothing_sees_a_test_row_before_the_test(rows):
    world = Watched(rows=rows)
    lab = search(world.small(rounds=3), lambda lab, card: "b")
    test, train = ({row.number for row in part} for part in (world.split.test, world.split.train))
    assert not numbers_in(*texts for texts in world.asked.values()) & test
    assert world.split.uses_folds or numbers_in(world.asked["optimizer"]) <= train
    world.asked["optimizer"].clear()
    final_test(lab, second_look=False)
    assert not world.asked["optimizer"]


def test_on_few_rows_the_folds_turn_and_no_prompt_is_ranked_on_rows_that_it_was_written_from():
    world, ranked_on = Watched(rows=80), []

    def review(lab, card):
        pair = [lab.search.tree[side.node] for side in (card.a, card.b)]
        rows = {row.number for part in lab.validation(*pair) for row in part}
        assert len(rows) == card.validation_rows > 0
        assert not rows & numbers_in([card.a.text, card.b.text])
        assert not rows & {*node.sources for node in pair}
        ranked_on.append(rows)
        return "a"

    search(world.small(rounds=2), review)
    assert world.split.uses_folds
    assert len(ranked_on) == 2
    assert ranked_on[0] != ranked_on[1]


def test_a_search_that_finds_nothing_stops_early_and_hands_back_the_seed():
    harmful = Landscape(labels=3, start=1.2, examples=-0.3, definitions=-0.5, rules=-0.5, spread=0)
    lab = search(Watched(harmful).lab(Plan(review="never")))
    result = final_test(lab, second_look=False)
    assert (lab.search.ending, lab.search.round, result.node) == ("no gain", 2, 0)
    assert "comes back unchanged" in result.headline
    assert "No clear gain" in result.notes[0]


FLAWLESS = Landscape(labels=3, start=50)


@pytest.mark.parametrize("review", ["never", "every-round"])
def test_a_perfect_seed_ends_the_search_before_a_child_is_paid_for(review):
    lab = search(Watched(FLAWLESS).lab(Plan(review=review), calls(1500)))
    assert (lab.search.ending, len(lab.search.tree.nodes)) == ("perfect", 1)
    assert lab.caller.ledger.calls["task"] <= len(lab.all_validation()) + 1
    assert "add harder rows" in final_test(lab, second_look=False).notes[0]


def test_the_optimizer_model_is_not_blamed_for_moves_that_never_asked_it():
    lab = search(Watched(FLAWLESS, rows=120).lab(PRESETS["protoprompt"]))
    assert lab.search.records["feedback"].tries > 0
    assert "unusable" not in final_test(lab, second_look=False).notes[0]


def test_a_round_after_a_prompt_with_no_known_error_tries_other_moves_and_looks_further():
    lab = search(Watched(FLAWLESS).small(validation_rows=20, rounds=1))
    lab.search.records["feedback"] = Record(tries=1, gain=0.5)
    seed = lab.search.champion
    look_for_errors(lab, [seed])
    assert len(lab.train) - len(seed.unanswered(lab.train)) == 20
    assert "feedback" not in choose_moves(lab, [seed] * 3)
    reopen(lab)
    search(lab)
    assert len(lab.train) - len(seed.unanswered(lab.train)) == 40
    assert len(lab.search.tree.nodes) > 1


@pytest.mark.parametrize(("rows", "advice"), [(400, "The budget paid for 8 of"), (30, "More labelled rows")])
def test_an_unclear_lead_is_put_down_to_the_budget_or_to_the_table(rows, advice):
    world = Watched(rows=rows)
    lab = search(world.small(rounds=1, test_rows=8), lambda lab, card: "b")
    missed = lab.test[0]

    def answer(role, request, repeat):
        row = next(row for row in lab.test if row.text == request["messages"][-1]["content"])
        wrong = row is missed and request == lab.requests(lab.task.seed, [row])[0]
        return Reply(text="" if wrong else row.label)

    lab.caller.answer = answer
    assert advice in final_test(lab, second_look=False).notes[0]


def test_77_labels_gain_within_a_small_budget():
    world = Watched(LANDSCAPES["77 labels"], seed=1)
    lab = search(world.lab(Plan(review="never"), calls(1000)))
    assert world.true_score(lab.search.champion.prompt) > world.true_score(world.task.seed) + 0.05


def test_the_protoprompt_preset_keeps_to_the_paper():
    plan = PRESETS["protoprompt"]
    assert (plan.waves, plan.width, plan.depth, plan.exploration, plan.metric) == (12, 3, 8, 2.5, "accuracy")
    world = Watched(rows=120)
    lab = search(world.lab(plan.model_copy(update={"waves": 3})))
    tree, rows = lab.search.tree, world.split.validation
    assert lab.search.wave == 3
    assert {node.move for node in tree.nodes[1:]} == {"feedback"}
    assert {len(tree.children(node)) for node in tree.nodes} == {0, 3}
    assert 2 < max(len(tree.path(node)) - 1 for node in tree.nodes) <= 8
    for node in tree.nodes:
        assert node.reward == pytest.approx(sum(node.answers[row.number] == row.label for row in rows) / len(rows))
    assert lab.search.champion.reward == pytest.approx(max(node.reward for node in tree.nodes))
    chats = [(role, request) for role, request in world.requests if role == "task" or "response_format" in request]
    assert {(role, request["temperature"]) for role, request in chats} == {("task", 0), ("optimizer", 1)}
    assert {len(request["input"]) for role, request in world.requests if role == "embedding"} <= set(range(90, 101))
    assert any(re.search("the 2 short segments.*give 50 different", text, re.S) for text in world.asked["optimizer"])


def test_the_iprop_preset_offers_one_paraphrase_of_the_chosen_prompt_fifteen_times():
    cards = []
    lab = search(Watched(rows=150).lab(PRESETS["iprop"]), lambda lab, card: cards.append(card) or "b")
    assert [card.metric for card in cards] == ["weighted F1"] * 15
    assert [(node.parent, node.move) for node in lab.search.tree.nodes[1:]] == [(n, "paraphrase") for n in range(15)]


def test_word_vectors_stand_in_only_for_an_embedding_model_that_never_answered():
    class Failing(Watched):
        down = False

        def __call__(self, role, request, repeat):
            if self.down and role == "embedding":
                raise OutageError("It is away.")
            return super().__call__(role, request, repeat)

    served, absent = Failing(), Failing()
    lab, absent.down = search(served.small(rounds=1)), True
    assert search(absent.small(rounds=1)).search.word_vectors
    served.down = True
    with pytest.raises(OutageError):
        lab.embed(["one wording", "another"])
    assert not lab.search.word_vectors
