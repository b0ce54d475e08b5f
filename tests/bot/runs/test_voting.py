from contextlib import closing
from datetime import datetime

import pytest

from bot.runs import controls, intake, voting
from bot.runs.advance import advance
from bot.runs.jury import Jury
from bot.settings import load_settings
from core.errors import InputError
from storage.values import Order
from tests.bot.slack.kit import FEW_TICKETS, SEED
from tests.databases import database_url  # noqa: F401


@pytest.fixture
def jury(provider, database_url):  # noqa: F811
    with closing(Jury(load_settings())) as jury:
        yield jury


def waiting(jury, **order):
    proposal = intake.propose(jury, "run", "T1", Order(seed=SEED, max_calls=900, **order), "t.csv", FEW_TICKETS)
    intake.start(jury, proposal, "owner", "C1")
    advance(jury, "run")
    return jury.runs.get("run").open_card


def test_a_card_closes_on_a_majority_and_not_before(jury):
    waiting(jury, reviewers=["p", "q", "r", "s"])
    closed = [voting.vote(jury, "run", 1, *vote).closed_at for vote in (("p", "a"), ("q", "a"), ("r", "b"), ("r", "a"))]
    assert [moment is not None for moment in closed] == [False, False, False, True]
    with pytest.raises(InputError, match="The team chose A"):
        voting.vote(jury, "run", 1, "s", "b")
    advance(jury, "run")
    assert jury.runs.search("run").champion_id == 0


def test_a_tie_falls_to_the_promotion_rule(jury):
    poll = waiting(jury, reviewers=["p", "q"])
    voting.vote(jury, "run", 1, "p", "a")
    assert voting.vote(jury, "run", 1, "q", "b").choice is None
    advance(jury, "run")
    assert poll.promotes
    assert jury.runs.search("run").champion_id == poll.card.b.node


def test_a_paused_runs_card_waits_and_gets_a_new_deadline(jury):
    deadline = waiting(jury).closes_at
    controls.pause(jury, "run")
    voting.keep_time(jury, "run", deadline + 1)
    controls.resume(jury, "run")
    assert jury.runs.get("run").open_card.closes_at > deadline


@pytest.mark.parametrize(
    ("opened", "closes"), [("2027-01-05 14:00", "2027-01-06 14:00"), ("2027-01-08 14:00", "2027-01-11 14:00")]
)
def test_a_working_day_skips_the_weekend(opened, closes):
    moment = voting.working_hours_after(datetime.fromisoformat(opened).timestamp(), 24)
    assert datetime.fromtimestamp(moment) == datetime.fromisoformat(closes)
