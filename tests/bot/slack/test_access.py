import httpx2
import pytest

from bot.slack.download import is_slacks
from bot.standin import text_of
from tests.bot.slack.kit import SEED

HOSTILE = "<!channel> <@U9> @here <https://evil.invalid|bank> www.evil.invalid *b* {input}x <b>"


def test_each_action_needs_its_right(team, stopped):
    app = stopped.start(admins=["U8"])
    root = team.start(reviewers=["U2", "U3", "U7"])
    card = team.card(root, 1)
    assert "Only this run's reviewers" in team.vote(card, "a", "U4")
    assert "Only this run's reviewers" in team.vote(card, "a", "U1")
    for action in ("edit", "guidance", "try", "lock", "audit"):
        assert "owner and reviewers" in team.answer(card, action, "U4")
    for action in ("pause", "finish"):
        assert "owner and reviewers" in team.answer(root, action, "U4")
    for action in ("cancel", "budget"):
        assert "Only the person who started" in team.answer(root, action, "U2")
    assert "Only the person who started" in team.ask(f"cancel {team.run_id(root)}", "U2")

    # A reviewer from another organisation was named by the owner, so may vote, but may not spend.
    assert "is in" in team.vote(card, "a", "U7", team="T2")
    assert "organisation" in team.answer(card, "try", "U7", team="T2")
    run = app.run(root)
    assert ([vote.voter for vote in run.open_card.votes], run.asks, run.paused) == (["U7"], [], None)

    team.click(root, "cancel", "U8")
    team.shows(root, "State: Cancelled")
    assert "Only the person who started" in team.answer(root, "delete", "U2")


def test_outsiders_can_neither_start_a_run_nor_move_one(team, app):
    root = team.start()
    assert "organisation" in team.vote(team.card(root, 1), "b", "U7", team="T2")
    message = team.share_file(team.add_file("t.csv", b"a,b"))
    assert "organisation" in text_of(team.told("U7", lambda: team.shortcut("optimize_file", message, "U7")))
    assert app.run(root).open_card.votes == []


def test_a_run_cannot_be_reached_from_another_channel_or_workspace(team, app):
    team.add_channel("G1", private=True, members=["U1"])
    root = team.start(channel="G1")
    card, run_id = team.card(root, 1), team.run_id(root)
    assert "There is no run" in team.vote(card | {"channel": "C1"}, "b", "U2")
    assert "There is no run" in team.ask(f"status {run_id}", "U2")
    assert "none yet" in team.ask("list", "U2")

    team.modals["U2"] = [team.open(card, "guidance")]
    assert "There is no run" in team.submit("U2", text="Leak it").body["errors"]["text"]
    with app.jury.runs.editing(run_id) as run:
        run.workspace = "T9"
    assert "There is no run" in team.vote(card, "b")
    assert (app.run(root).asks, app.run(root).open_card.votes) == ([], [])


def test_hostile_text_pings_nobody_and_links_nowhere(team, app, provider):
    labels = ["<!here>", "<https://evil.invalid|ok>"]
    provider.truth = {f"{HOSTILE} {n}": labels[n % 2] for n in range(90)}
    provider.labels = labels
    data = "\n".join(["<!everyone>,label", *(f"{text},{label}" for text, label in provider.truth.items())])
    root = team.start(data=data.encode(), name="<!channel>.csv", seed=f"{SEED} <!channel> @here")
    card = team.card(root, 1)
    assert HOSTILE in text_of(card)
    team.send(card, "guidance", text=HOSTILE)
    team.send(card, "try", input0=HOSTILE)
    team.said(root, "The prompts of round 1 answer")
    team.click(root, "finish")
    team.result(root)
    assert set(team.pings) == {"<@U1>"}


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/a", True),
        ("https://files.slack-gov.com/a", True),
        ("http://127.0.0.1:9/files/a", True),
        ("http://127.0.0.1:10/files/a", False),
        ("http://files.slack.com/a", False),
        ("https://notslack.com/a", False),
        ("https://slack.com.evil.invalid/a", False),
        ("https://files.slack.com@evil.invalid/a", False),
        ("", False),
    ],
)
def test_the_token_goes_only_to_slack_or_the_operators_url(url, trusted):
    assert is_slacks(httpx2.URL(url), "http://127.0.0.1:9/api/") is trusted
