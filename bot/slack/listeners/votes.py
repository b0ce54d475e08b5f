"""Votes and their reasons."""

from functools import partial

from bot.runs import voting
from bot.slack.access import run_for
from bot.slack.blocks import actions, button
from bot.slack.listeners.steering import opener
from bot.slack.router import Router
from bot.slack.views.dialogs import reason_view
from bot.slack.visit import Visit
from core.errors import InputError
from core.search.steering import Choice


def register(router: Router) -> None:
    for choice in voting.CHOICES:
        router.click(f"vote_{choice}", partial(_vote, choice=choice))
    router.click("reason", opener("vote", reason_view))
    router.submit("reason", _reason)


def _vote(visit: Visit, choice: Choice) -> None:
    jury, run, round = visit.jury, run_for(visit, "vote"), int(visit.target[1])
    ts = visit.body["container"]["message_ts"]
    if all(post.ts != ts for post in jury.agenda.posts(run.id)):
        jury.agenda.notice_post(run.id, voting.card_key(round), ts)
    poll = voting.vote(jury, run.id, round, visit.user, choice, float(visit.body["actions"][0]["action_ts"]))
    counted = next(vote.choice for vote in poll.votes if vote.voter == visit.user)
    then = "You can change it until the card closes." if poll.closed_at is None else voting.decision(run, poll)
    visit.tell(
        f"Your vote for {voting.CHOICES[counted]} is in. {then}",
        actions(button("Add a reason", "reason", run.id, round)),
    )


def _reason(visit: Visit) -> None:
    values = visit.values
    if not (reason := "; ".join(filter(None, [*values["reasons"], values["text"]]))):
        raise InputError("Tick a reason, or write one.")
    voting.give_reason(visit.jury, run_for(visit, "vote").id, int(visit.target[1]), visit.user, reason)
