from contextlib import closing
from datetime import datetime

import pytest

from bot.runs import asks, controls, intake, voting
from bot.runs.advance import advance, is_due
from bot.runs.jury import Jury
from bot.settings import load_settings
from core.errors import InputError
from storage.tables import Post
from storage.values import Details, Order
from tests.bot.slack.kit import FEW_TICKETS, SEED
from tests.databases import database_url  # noqa: F401
from tests.provider import error


@pytest.fixture
def jury(provider, database_url):  # noqa: F811
    with closing(Jury(load_settings())) as jury:
        yield jury


def waiting(jury, **order):
    proposal = intake.propose(jury, "run", "T1", Order(seed=SEED, max_calls=900, **order), "t.csv", FEW_TICKETS)
    intake.start(jury, proposal, "owner", "C1")
    advance(jury, "run")
    return jury.runs.get("run").open_card


def to_the_end(jury):
    """Of what can be done without people."""
    while is_due(run := jury.runs.get("run")):
        advance(jury, "run")
    return run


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


def test_b_cannot_win_a_tie_between_those_who_reject_it(jury):
    assert waiting(jury, reviewers=["p", "q"]).promotes
    voting.vote(jury, "run", 1, "p", "neither")
    assert voting.vote(jury, "run", 1, "q", "a").choice == "a"


def test_a_card_that_never_reached_slack_stays_open(jury):
    deadline = waiting(jury).closes_at
    jury.agenda.keep_post(Post(run_id="run", key="status", ts="1", digest=""))
    voting.keep_time(jury, "run", deadline)
    assert jury.runs.get("run").open_card


def test_only_a_vote_can_choose_a_challenger_that_drops_a_locked_passage(jury):
    card = waiting(jury).card
    search = jury.runs.search("run")
    search.tree[card.b.node].prompt = search.tree[card.b.node].prompt.but(instruction="Other words.")
    with jury.runs.editing("run") as run:
        jury.runs.keep_search(run, search)
    asks.submit(jury, "run", "owner", "lock", Details(text=SEED))
    controls.finish(jury, "run")
    run = to_the_end(jury)
    assert (run.result.node, run.cards[0].promotes) == (0, False)


def test_another_round_follows_the_last_card(jury):
    waiting(jury)
    controls.finish(jury, "run")
    to_the_end(jury)
    controls.add_budget(jury, "run", calls=900)
    controls.another_round(jury, "run")
    with pytest.raises(InputError, match="already has a result"):
        controls.cancel(jury, "run")
    assert [poll.round for poll in to_the_end(jury).cards] == [1, 2]


def test_an_edit_outlasts_a_provider_fault(jury, provider):
    node = waiting(jury).card.a.node
    provider.fault = lambda request: error(401)
    asks.submit(jury, "run", "owner", "edit", Details(node=node, text="Name the team."))
    assert "refused the API key" in to_the_end(jury).paused
    provider.fault = lambda request: None
    controls.resume(jury, "run")
    assert "The edit is scored" in to_the_end(jury).asks[0].outcome.text


def test_a_run_whose_task_model_is_retired_goes_on_with_the_new_one(jury, provider):
    waiting(jury)
    voting.vote(jury, "run", 1, "owner", "b")
    provider.fault = lambda request: error(404) if request["model"] == "task" else None
    assert "retired" in to_the_end(jury).paused
    jury.settings = jury.settings.model_copy(update={"task_model": "task-2"})
    controls.resume(jury, "run")
    assert to_the_end(jury).open_card.round == 2
    controls.finish(jury, "run")
    run = to_the_end(jury)
    assert "task-2 takes over from task" in run.asks[0].outcome.text
    assert run.result.parameters["model"] == "task-2"
