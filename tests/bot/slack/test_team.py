import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

from bot.jobs.clockwork import keep_time
from bot.runs.voting import card_key
from bot.standin import text_of
from tests.bot.slack.kit import FEW_TICKETS, SEED, TICKETS, buttons, inputs
from tests.databases import database_url  # noqa: F401

FIVE = ["U2", "U3", "U4", "U5", "U6"]
RULE = "A question about a late refund is refund."


def test_five_reviewers_steer_a_run_across_a_restart(team, stopped, provider, database_url):  # noqa: F811
    app = stopped.start()
    root = team.start(reviewers=FIVE)

    # Round 1: a changed vote, two clicks at once, a reminder, and a tie at the deadline.
    card = team.card(root, 1)
    assert "<!date^" in text_of(card)
    assert "You can change it" in team.vote(card, "a", "U2")
    team.vote(card, "b", "U2")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda click: team.vote(card, *click), [("a", "U3"), ("a", "U4")]))
    team.shows(card, "3 of 5 votes in")
    assert "A: <@" not in text_of(card)
    poll = app.run(root).open_card
    for _ in range(2):
        keep_time(app.jury, poll.remind_at)
    assert text_of(team.said(root, "Please vote")).startswith("<@U5> <@U6> The card")
    confirmation = team.told("U5", lambda: team.click(card, "vote_b", "U5"))
    assert team.send(confirmation, "reason", "U5", reasons=["readability"], text="Plainer words") is None
    assert team.send(card, "guidance", "U3", text="Never use jargon.") is None
    team.said(root, "Guidance for the next prompts: Never use jargon.")

    app.start()
    stale = dict(card)  # As a phone that has not caught up still shows it.
    keep_time(app.jury, poll.closes_at)
    team.shows(card, "The vote was tied, so the scores decided")
    assert "B: <@U2> <@U5>" in text_of(card)
    assert "This card is closed. The vote was tied" in team.vote(stale, "a", "U6")
    assert len(team.find(root, "Please vote")) == 1

    # Round 2: the notes were heard. An edit, and a majority of three.
    card = team.card(root, 2)
    assert "Your notes: I followed your notes." in text_of(card)
    asked = provider.requests("optimizer")[-1]["messages"][0]["content"]
    assert "Never use jargon." in asked
    assert "readability; Plainer words" in asked
    [(box, shown)] = inputs(team.open(card, "edit", "U4")).items()
    team.submit("U4", **{box: f"{shown['initial_value']}\n{RULE}"})
    assert "validation rows" in text_of(team.said(root, "The edit is scored"))
    for reviewer in FIVE[:3]:
        team.vote(card, "b", reviewer)

    # Round 3: the edit is on the card, wins, and is locked.
    card = team.card(root, 3)
    assert RULE in app.run(root).open_card.card.b.text
    assert "Neither prompt has that passage" in team.send(card, "lock", "U2", text="No such words")["text"]
    assert team.send(card, "lock", "U2", text=RULE) is None
    team.said(root, "This passage is locked")
    for reviewer in FIVE[2:]:
        team.vote(card, "b", reviewer)

    card = team.card(root, 4)
    [(box, shown)] = inputs(team.open(card, "edit", "U2")).items()
    assert "locked" in team.submit("U2", **{box: shown["initial_value"].replace(RULE, "")}).body["errors"][box]
    team.vote(card, "b", "U2")
    team.click(root, "finish")
    team.result(root)
    files = team.downloads(root)
    assert RULE in files["prompt.txt"].decode()
    assert len([json.loads(line) for line in files["votes.jsonl"].splitlines()]) == 11
    assert team.refusals == []


def test_two_silent_cards_pause_the_run_until_someone_resumes_it(team, app):
    id = team.run_id(root := team.start())
    for round in (1, 2):
        card = team.card(root, round)
        # Slack shows a card just before its post is stored, and until then the deadline does not run.
        team.until(lambda round=round: card_key(round) in {post.key for post in app.jury.agenda.posts(id)})
        keep_time(app.jury, app.run(root).open_card.closes_at)
        team.shows(card, "Nobody voted, so the scores decided")
    notice = team.said(root, "The run is paused. Nobody voted on the last two cards.")
    team.click(notice, "resume")
    team.shows(notice, "ended the pause")
    team.until(lambda: app.run(root).is_over or len(app.run(root).cards) == 3)


def test_a_card_offers_more_examples_a_trial_and_a_label_check(team, app, provider):
    rows = list(csv.reader(io.StringIO(TICKETS.decode())))
    for row in rows[1::8]:
        row[1] = "account" if row[1] != "account" else "billing"
    csv.writer(table := io.StringIO()).writerows(rows)
    root = team.start(data=table.getvalue().encode(), usd="0.12")
    card = team.card(root, 1)
    assert "label: " in text_of(team.open(card, "examples"))

    team.send(card, "try", input0=rows[2][0])
    assert "\nB: " in text_of(team.said(root, "The prompts of round 1 answer"))

    team.click(card, "audit")
    doubted = list(inputs(team.open(team.said(root, "agree against the label"), "relabel")))
    before = app.jury.split(app.run(root))
    assert {int(number) for number in doubted} <= {row.number for row in before.train}
    team.submit(**{doubted[0]: "remove", doubted[1]: inputs(team.modal())[doubted[1]]["options"][2]["value"]})
    team.said(root, f"row {doubted[0]} is removed")
    after = app.jury.split(app.run(root))
    assert sorted(row.number for row in set(before.train) - set(after.train)) == sorted(map(int, doubted[:2]))
    assert (len(after.train), after.validation, after.test) == (len(before.train) - 1, before.validation, before.test)


def test_pause_budget_cancel_and_delete(team, app):
    root = team.start()
    card = team.card(root, 1)
    team.click(root, "pause")
    team.shows(root, "State: Paused")
    team.send(root, "budget", usd="1.5")
    team.redeliver()
    team.shows(root, "budget: 6.50 USD")
    team.until(lambda: "pause" in buttons(root))
    run_id = team.run_id(root)
    assert f"Run {run_id} is cancelled" in team.ask("cancel")
    team.shows(card, "The run was cancelled")
    assert app.run(root).account.cap.usd == 6.5
    team.click(root, "delete")
    team.shows(root, "deleted run")
    assert "There is no run" in team.answer(card, "examples")


def test_a_result_is_used_on_new_files_on_another_model_and_in_a_new_run(team, app, provider):
    root = team.start(review="never")
    result, first = team.result(root), app.run(root)

    team.send(result, "apply", file=team.add_file("new.csv", b"id,text\n7,Where is my parcel?\n8,=1+1\n"))
    team.said(root, "new-labelled.csv")
    labelled = list(csv.reader(io.StringIO(team.downloads(root)["new-labelled.csv"].decode("utf-8-sig"))))
    assert [row[:2] for row in labelled] == [["id", "text"], ["7", "Where is my parcel?"], ["8", "'=1+1"]]
    assert {row[2] for row in labelled[1:]} <= set(first.setup.task.labels)

    team.send(result, "retest", file=team.add_file("more.csv", b"\n".join(TICKETS.split(b"\n")[:151])))
    assert "that the run had seen" in text_of(team.said(root, "new rows"))
    team.send(result, "model")
    team.said(root, "On task-2")
    assert provider.calls()["task-2"] >= 2 * len(first.result.test.final.answers)

    team.click(result, "again")
    team.until(lambda: len(team.find(root, "prompt.json")) == 2)
    assert "second look" in text_of(team.result(root))

    second = app.run(team.start(seed=None, earlier=first.id))
    assert second.setup.task.template(second.setup.task.seed) == app.run(root).result.messages


def test_home_and_the_commands_find_things(team, app):
    assert "no runs yet" in team.ask("status")
    assert "/optimize cancel" in team.ask("help")
    root = team.start(data=FEW_TICKETS, seed=SEED, reviewers=["U2", "U3"])
    card, run_id = team.card(root, 1), team.run_id(root)
    assert f"waiting for votes (run {run_id})" in team.ask("list")
    assert "Spent:" in team.ask(f"status {run_id}")

    def home(user):
        team.homes.pop(user, None)
        team.open_home(user)
        return [run_id in part for part in text_of(team.until(lambda: team.home(user))).split("Your runs")]

    assert [home(user) for user in ("U1", "U2", "U4")] == [[False, True], [True, False], [False, False]]
    team.vote(card, "a", "U2")
    assert home("U2") == [False, False]
    team.channels["C1"].members = ["U2"]
    assert home("U1") == home("U3") == [False, False]
