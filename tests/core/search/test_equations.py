"""ProtoPrompt's equations, on cases small enough to check by hand."""

import math

import numpy as np
import pytest

from core.prompt import Prompt
from core.search.feedback import Feedback, candidates, prototype
from core.search.plan import PRESETS, Plan
from core.search.tree import Node, Tree, uct
from core.vectors import unit

PAPER = PRESETS["protoprompt"]


def grown(*nodes):
    """A tree from (parent, reward) pairs, backed up in that order."""
    tree = Tree([])
    for parent, reward in nodes:
        tree.add(node := Node(parent=parent, move="feedback", prompt=Prompt(), reward=reward))
        tree.back_up(node)
    return tree


def chosen(tree, count, plan):
    return [node.id for node in tree.select(count, plan)]


def test_uct_is_equation_2():
    # 0.6 + 2.5 * sqrt(ln 10 / (1 + 3)) = 0.6 + 2.5 * 0.75871
    assert uct(0.6, visits=3, parent_visits=10, exploration=2.5) == pytest.approx(2.49678, abs=1e-5)


def test_back_up_keeps_the_mean_and_the_count_along_the_path():
    tree = grown((None, 0.5), (0, 0.7), (0, 0.4), (1, 0.9))
    assert [node.visits for node in tree.nodes] == [4, 2, 1, 1]
    assert [node.value for node in tree.nodes] == pytest.approx([2.5 / 4, 1.6 / 2, 0.4, 0.9])


@pytest.mark.parametrize(("exploration", "expected"), [(0.60, 1), (0.61, 2)])
def test_selection_turns_to_the_less_visited_child_where_the_bounds_cross(exploration, expected):
    tree = grown((None, 0.5), (0, 0.8), (0, 0.7), (0, 0.1), (1, 0.8))
    # With N = 5: 0.8 + c * sqrt(ln 5 / 3) against 0.7 + c * sqrt(ln 5 / 2).
    crossing = 0.1 / (math.sqrt(math.log(5) / 2) - math.sqrt(math.log(5) / 3))
    assert crossing == pytest.approx(0.6075, abs=1e-4)
    assert chosen(tree, 1, PAPER.model_copy(update={"exploration": exploration})) == [expected]


def test_virtual_loss_spreads_a_wave_over_equals_but_not_to_the_far_worse():
    tree = grown((None, 0.5), (0, 0.70), (0, 0.69), (0, 0.2))
    assert chosen(tree, 4, Plan()) == [1, 2, 1, 2]


def test_selection_passes_over_a_node_that_its_child_has_beaten():
    tree = grown((None, 0.5), (0, 0.8))
    assert chosen(tree, 1, Plan()) == [1]
    assert chosen(tree, 1, PAPER) == [0]


def test_no_node_grows_past_the_greatest_depth():
    tree = grown((None, 0.1), *((parent, 0.2 + parent / 20) for parent in range(8)))
    assert all(len(tree.path(node)) <= 8 for node in tree.select(3, Plan()))


def test_leaving_a_branch_spares_the_winners_subtree():
    tree = grown((None, 0.5), (0, 0.6), (0, 0.9), (1, 0.6))
    tree.leave(loser=tree[0], winner=tree[1])
    assert [node.closed for node in tree.nodes] == [True, False, True, False]
    assert set(chosen(tree, 5, Plan())) <= {1, 3}


def feedback(*narrow):
    segments = [{"segment": segment, "replacements": options} for segment, options in narrow]
    return Feedback(feedback="Tell late parcels from double charges.", narrow=segments)


def test_each_candidate_replaces_one_segment_and_keeps_the_other():
    written = feedback(("late parcels", ["delays", "delivery"]), ("double charges", ["payments"]))
    assert candidates(written, masks=2, replacements=50) == [
        "Tell delays from double charges.",
        "Tell delivery from double charges.",
        "Tell late parcels from payments.",
    ]
    assert candidates(written, masks=1, replacements=1) == ["Tell delays from double charges."]


def test_feedback_stands_as_written_when_no_segment_is_in_it():
    assert candidates(feedback(("lost keys", ["things"])), 2, 6) == ["Tell late parcels from double charges."]


def test_a_tie_goes_to_the_first_however_the_processor_rounds():
    # Of two unit vectors, each is exactly as central as the other.
    pairs = np.random.default_rng(0).normal(size=(200, 2, 64))
    assert {prototype(["a", "b"], unit(pair)) for pair in pairs} == {"a"}


def test_the_prototype_is_equation_8():
    # Unit vectors (1, 0), (0.6, 0.8), (0, 1): the sums of inner products are 1.6, 2.4 and 1.8.
    assert prototype(["a", "b", "c"], unit([[50, 0], [3, 4], [0, 1]])) == "b"
    vectors = unit(np.random.default_rng(0).normal(size=(100, 8)))
    texts = list(map(str, range(100)))
    assert prototype(texts, vectors) == texts[(vectors @ vectors.T).sum(axis=1).argmax()]
