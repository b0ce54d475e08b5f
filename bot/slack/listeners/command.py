"""The slash command and App Home."""

import html
import re
from collections.abc import Sequence

from slack_sdk.errors import SlackApiError

from bot.runs import controls, voting
from bot.slack.access import run_for
from bot.slack.listeners.intake import open_form
from bot.slack.posts import STATUS
from bot.slack.router import Router
from bot.slack.views.status import help_text, run_list, status_message
from bot.slack.visit import Visit
from core.errors import InputError
from storage.tables import Post, Run

LISTED = 15


def register(router: Router) -> None:
    router.command(_command)
    router.event("app_home_opened", _home)


def _command(visit: Visit) -> None:
    text = html.unescape(visit.body.get("text") or "").strip()
    match re.findall(r"\S+", text.lower()):
        case ["help" | "?" | "--help"]:
            visit.tell(*help_text(visit.jury.settings.command))
        case ["list"]:
            visit.tell(*run_list("Runs in this channel", _linked(visit, _here(visit)), "There are none yet."))
        case ["status", *named] if len(named) <= 1:
            _status(visit, *named)
        case ["cancel", *named] if len(named) <= 1:
            _cancel(visit, *named)
        case _:
            open_form(visit, seed=text)


def _status(visit: Visit, run_id: str | None = None) -> None:
    if not (runs := [run_for(visit, "see", run_id)] if run_id else _here(visit)):
        raise InputError(f"This channel has no runs yet. Type {visit.jury.settings.command} to start one.")
    run = runs[0]
    # Someone who asks may be missing a message. Writing each one again brings back any that was deleted.
    for post in visit.jury.agenda.posts(run.id):
        visit.jury.agenda.keep_post(Post(run_id=run.id, key=post.key, ts=post.ts, digest=""))
    with visit.jury.runs.editing(run.id):
        pass
    visit.tell(*status_message(run)[:2], *run_list("Open it", _linked(visit, [run]), "")[1:])


def _cancel(visit: Visit, run_id: str | None = None) -> None:
    if run_id is None:
        own = [run.id for run in _here(visit, owner=visit.user) if not run.is_over]
        if len(own) != 1:
            choice = f"Add the id of the one to cancel: {', '.join(own)}."
            raise InputError(f"You have several runs here. {choice}" if own else "You have no unfinished run here.")
        run_id = own[0]
    controls.cancel(visit.jury, run_for(visit, "own", run_id).id)
    visit.tell(f"Run {run_id} is cancelled.")


def _home(visit: Visit) -> None:
    if visit.body["event"].get("tab") != "home":
        return
    runs, workspace = visit.jury.runs, visit.desk.workspace
    waiting = [
        r
        for r in runs.waiting_for(workspace, visit.user)
        if r.open_card and visit.user in voting.awaited(r, r.open_card)
    ]
    own = runs.newest(LISTED, workspace=workspace, owner=visit.user)
    channels = {run.channel for run in waiting + own if run.channel}
    joined = {channel for channel in channels if visit.user in visit.desk.members(channel)}
    waiting, own = ([run for run in listed if run.channel in joined] for listed in (waiting, own))
    blocks = [
        *run_list("Cards that wait for you", _linked(visit, waiting), "None. You are up to date."),
        *run_list("Your runs", _linked(visit, own), "You have none yet."),
        {"type": "divider"},
        *help_text(visit.jury.settings.command),
    ]
    visit.desk.client.views_publish(user_id=visit.user, view={"type": "home", "blocks": blocks})


def _here(visit: Visit, **columns: str) -> list[Run]:
    return visit.jury.runs.newest(LISTED, workspace=visit.team, channel=visit.channel, **columns)


def _linked(visit: Visit, runs: Sequence[Run]) -> list[tuple[Run, str | None]]:
    return [(run, _link(visit, run)) for run in runs]


def _link(visit: Visit, run: Run) -> str | None:
    stamps = {post.key: post.ts for post in visit.jury.agenda.posts(run.id)}
    ts = (run.open_card and stamps.get(voting.card_key(run.open_card.round))) or stamps.get(STATUS)
    try:
        return visit.desk.client.chat_getPermalink(channel=str(run.channel), message_ts=ts)["permalink"] if ts else None
    except SlackApiError:
        return None
