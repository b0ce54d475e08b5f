import pytest

from benchmarks.search.memory import calls
from core.prompt import Prompt
from core.search.race import lead, promotes, verdict
from core.search.step import step
from core.search.wave import admit
from tests.core.search.kit import Watched, child, scripted
from tests.provider import chance

EVEN = ["a", "b"] * 100


def right(share, salt=""):
    return lambda row: chance(salt, row.number) < share


def raced(lab, *texts):
    admit(lab, nodes := [child(text) for text in texts])
    return nodes


def judged(lab, node):
    lab.answer([node], [*part for part in lab.validation()])
    return promotes(lab, lab.search.champion, node)


def settled(lab):
    lab.search.phase = "card"
    step(lab)
    return lab.search.champion.prompt.instruction


def test_a_race_finds_the_best_on_growing_prefixes_and_halves_the_field():
    shares = {"seed": 0.4, "p": 0.45, "q": 0.95, "r": 0.55, "s": 0.7}
    lab = scripted(EVEN, {name: right(share) for name, share in shares.items()})
    nodes, (picking, _) = raced(lab, *"pqrs"), lab.validation()
    assert max(nodes, key=lab.merit) is nodes[1]
    assert sorted(len(node.answers) for node in nodes) == [16, 16, 32, 120]
    assert all(node.has_answered(picking[: len(node.answers)]) for node in nodes)
    assert nodes[1].reward == pytest.approx(lab.score(nodes[1], picking))


def test_a_lone_hopeless_prompt_is_dropped_after_the_first_step():
    lab = scripted(EVEN, {"seed": right(0.9), "p": right(0.3)})
    assert len(raced(lab, "p")[0].answers) == 16


def test_a_lucky_start_does_not_outrank_the_prompt_that_finished():
    early = set()
    knows = {"seed": right(0.5), "p": lambda row: row in early or right(0.55)(row), "q": lambda row: row in early}
    lab = scripted(EVEN, knows)
    early.update(lab.validation()[0][:16])
    finisher, lucky = raced(lab, "p", "q with more words")
    assert (len(finisher.answers), len(lucky.answers)) == (120, 16)
    assert lab.merit(lucky) < lab.merit(finisher)


def test_the_prompt_that_alone_finds_the_rare_labels_wins_though_it_is_less_accurate():
    labels = ["common"] * 191 + ["x", "y", "z"] * 3
    knows = {
        "seed": lambda row: row.label == "common" and right(0.9)(row),
        "blind": lambda row: row.label == "common",
        "keen": lambda row: row.label != "common" or right(0.94)(row),
    }
    lab = scripted(labels, knows)
    blind, keen = raced(lab, "blind", "keen")
    assert keen.reward > blind.reward
    assert len(keen.answers) > len(blind.answers)


@pytest.mark.parametrize("salt", range(5))
def test_with_77_labels_the_first_step_is_wide_and_the_best_prompt_wins(salt):
    labels = [f"kind{number % 77:02}" for number in range(231)]
    shares = {"seed": 0.3, "p": 0.35, "q": 0.4, "r": 0.7}
    lab = scripted(labels, {name: right(share, (salt, name)) for name, share in shares.items()})
    nodes = raced(lab, *"pqr")
    assert min(len(node.answers) for node in nodes) >= 69
    assert settled(lab) == "r"


def test_lead_is_mcnemars_statistic():
    lab = scripted(EVEN, {"seed": lambda row: row.number >= 7, "p": lambda row: row.number not in (10, 11)})
    lab.answer([node := child("p")], rows := lab.split.validation)
    assert lead(lab.search.champion, node, rows) == pytest.approx((7 - 2) / 3)


def test_a_lead_on_the_picking_rows_alone_is_not_promoted():
    picking = set()
    lab = scripted(EVEN, {"seed": right(0.6), "p": lambda row: row in picking or right(0.6)(row), "q": right(0.9)})
    picking.update(lab.validation()[0])
    assert not judged(lab, child("p"))
    assert judged(lab, child("q"))


def test_an_unconfirmed_lead_is_tried_on_spare_rows():
    confirming = set()
    knows = {"seed": right(0.5), "p": lambda row: right(0.5 if row in confirming else 0.95)(row)}
    lab = scripted(EVEN, knows, validation_rows=60)
    confirming.update(lab.validation()[1])
    assert not judged(lab, node := child("p"))
    assert verdict(lab, lab.search.champion, node)


def test_a_narrow_win_that_spare_rows_refute_is_not_promoted():
    fixed = set()
    knows = {"seed": right(0.6), "p": lambda row: row in fixed or right(0.6 if row in usual else 0.3)(row)}
    lab = scripted(EVEN, knows, validation_rows=60)
    usual = lab.split.validation[:60]
    fixed.update(row for part in lab.validation() for row in [r for r in part if not right(0.6)(r)][:2])
    assert judged(lab, node := child("p"))
    assert not verdict(lab, lab.search.champion, node)


def test_spare_rows_follow_the_folds_and_leave_out_what_a_prompt_was_written_from():
    lab = Watched(rows=85).small(validation_rows=20)
    node = child("p")
    node.sources = [lab.spare()[0].number]
    assert lab.split.uses_folds
    assert lab.spare(node) == lab.spare()[1:] != []
    assert not set(lab.spare()) & {*lab.train, *lab.all_validation()}


def test_the_owners_text_is_never_removed_without_a_vote():
    lab = scripted(EVEN, {"seed": right(0.4), "p": right(1)})
    lab.search.champion.prompt = Prompt(owned="seed\nNever guess.")
    assert not judged(lab, child("p"))


def test_the_seed_comes_back_when_nothing_beats_it():
    lab = scripted(EVEN, {"seed": right(0.8), "p": right(0.8), "q": right(0.7)})
    raced(lab, "p with more words", "q")
    assert settled(lab) == "seed"


def test_the_shorter_of_two_equals_wins():
    lab = scripted(EVEN, {"seed": right(0.5), "p": right(0.9), "q": right(0.9)})
    raced(lab, "p" + " and more" * 40, "q")
    assert settled(lab) == "q"


def test_a_clearly_shorter_equal_replaces_the_champion():
    lab = scripted(EVEN, {"seed": right(0.8), "p": right(0.8)})
    lab.search.champion.row_tokens = (200, 1)
    raced(lab, "p")
    assert settled(lab) == "p"


def test_a_race_that_the_budget_cuts_short_keeps_its_nodes():
    lab = scripted(EVEN, {"seed": right(0.5), "p": right(0.9), "q": right(0.7)})
    lab.caller.ledger.budget = lab.caller.ledger.spent() + lab.caller.held + calls(40)
    assert [len(node.answers) for node in raced(lab, "p", "q")] == [16, 16]
    assert len(lab.search.tree.nodes) == 3
