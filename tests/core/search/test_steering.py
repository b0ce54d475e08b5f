"""Cards, and how votes, notes, locks and edits change a search."""

import pytest

from benchmarks.search.memory import search
from benchmarks.search.world import SEED, Landscape
from core.search.steering import add_edit, conclude
from core.search.step import step
from core.search.tree import Node
from core.search.wave import admit
from tests.core.search.kit import Watched, next_card


def after_a_vote(choice):
    lab = Watched().small()
    card = next_card(lab)
    conclude(lab, choice)
    champion = lab.search.champion_id
    next_card(lab)
    return card, champion, {node.parent for node in lab.search.tree.nodes if node.round == 2}, lab.search.tree


def test_two_runs_that_differ_only_in_a_vote_search_in_different_places():
    (card, held_a, expanded_a, _), (same, held_b, expanded_b, tree) = after_a_vote("a"), after_a_vote("b")
    assert card == same
    assert (held_a, held_b) == (card.a.node, card.b.node)
    assert held_a in expanded_a - expanded_b
    assert held_b in expanded_b - expanded_a
    assert expanded_b <= {node.id for node in tree.subtree(tree[held_b])}


def test_neither_keeps_the_champion_and_leaves_the_challenger():
    card, held, expanded, tree = after_a_vote("neither")
    assert held == card.a.node
    assert tree[card.b.node].closed
    assert card.b.node not in expanded


def test_a_team_that_gives_up_score_for_brevity_is_offered_no_more_examples():
    lab = Watched(Landscape(labels=4, examples=1)).small()
    card = next_card(lab)
    assert card.b.score > card.a.score and card.b.words > 10 * card.a.words
    conclude(lab, "a")
    assert next_card(lab).b.words < card.b.words / 2
    assert "examples" not in {node.move for node in lab.search.tree.nodes if node.round == 2}


def test_notes_and_votes_reach_every_later_optimizer_call_and_are_never_masked():
    world = Watched()
    lab = world.small()
    next_card(lab)
    lab.search.taste.notes.append("Mind the sarcasm.")
    conclude(lab, "b")
    world.asked["optimizer"].clear()
    card = next_card(lab)
    assert world.asked["optimizer"]
    assert all("Mind the sarcasm." in text and "The winner had" in text for text in world.asked["optimizer"])
    assert not any("sarcasm" in text for text in world.asked["embedding"])
    assert card.heeded == "B's writer was given your notes."


def test_no_scored_prompt_loses_a_locked_passage():
    def scored(locks):
        lab = Watched().small(moves=("paraphrase", "feedback"), review="never", rounds=1)
        lab.search.taste.locks = locks
        return [SEED in node.prompt.instruction for node in search(lab).search.tree.nodes[1:]]

    assert not all(scored([]))
    assert set(scored([SEED])) == {True}


def test_an_edit_is_on_the_next_card_and_its_words_stay():
    lab = Watched().small()
    next_card(lab)
    add_edit(lab, lab.search.champion, "Our own words.")
    conclude(lab, "b")
    assert "Our own words." in next_card(lab).b.text


@pytest.mark.parametrize("review", ["every-round", "when-close"])
def test_a_tie_that_is_clearly_shorter_gets_a_card(review):
    lab = Watched().small(review=review)
    step(lab)
    seed = lab.search.champion
    seed.row_tokens = (400, 1)
    shorter = Node(parent=0, move="shorten", prompt=seed.prompt.but(instruction="Kind?"), round=1)
    shorter.answers, shorter.row_tokens = dict(seed.answers), (40, 1)
    admit(lab, [shorter])
    lab.search.phase = "card"
    card = step(lab)
    assert (card.b.node, card.b.score) == (shorter.id, card.a.score)


@pytest.mark.parametrize("review", ["every-round", "when-close"])
def test_a_shorter_tie_gets_the_card_when_the_rounds_best_prompt_falls_behind(review):
    lab = Watched().small(review=review)
    step(lab)
    seed, (picking, confirming) = lab.search.champion, lab.validation()
    seed.row_tokens = (400, 1)
    shorter, flattered = (
        Node(parent=0, move="shorten", prompt=seed.prompt.but(instruction=text), round=1) for text in ("A?", "B?")
    )
    shorter.answers, shorter.row_tokens = dict(seed.answers), (40, 1)
    error = next(row for row in picking if seed.answers[row.number] != row.label)
    flattered.answers = seed.answers | {error.number: error.label} | dict.fromkeys(row.number for row in confirming)
    flattered.row_tokens = (400, 1)
    admit(lab, [flattered])
    admit(lab, [shorter])
    lab.search.phase = "card"
    assert step(lab).b.node == shorter.id


def test_a_clear_win_needs_no_card_when_only_close_ones_are_asked_for():
    lab = Watched(Landscape(labels=4, examples=1, definitions=1)).small(review="when-close", rounds=1)
    assert next_card(lab) is None
    assert lab.search.champion_id


@pytest.mark.parametrize("seed", range(3))
def test_cards_show_only_train_rows_that_neither_prompt_quotes(seed):
    world = Watched(seed=seed)
    lab, train = world.small(rounds=3), {row.text for row in world.split.train}
    while card := next_card(lab):
        shown = [row.text for row in card.rows + card.more_rows]
        assert len(card.rows) == 3
        assert set(shown) <= train
        assert not any(text in card.a.text + card.b.text for text in shown)
        assert card.round > 1 or card.rows[0].answers[0] != card.rows[0].answers[1]
        conclude(lab, "b")
    assert lab.search.champion.prompt.examples
