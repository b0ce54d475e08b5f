"""The buttons that pause, resume, finish, cancel, extend and delete a run."""

from contextlib import suppress

from slack_sdk.errors import SlackApiError

from bot.runs import controls
from bot.slack.access import run_for
from bot.slack.blocks import mentions, paragraph
from bot.slack.listeners.steering import open_for
from bot.slack.posts import PAUSED, STATUS
from bot.slack.router import Router, later
from bot.slack.views.dialogs import budget_view
from bot.slack.visit import Visit
from storage.tables import Post, Run


def register(router: Router) -> None:
    router.click("pause", lambda visit: controls.pause(visit.jury, run_for(visit, "steer").id))
    router.click("resume", lambda visit: controls.resume(visit.jury, _waking(visit)))
    router.click("finish", lambda visit: controls.finish(visit.jury, _waking(visit)))
    router.click("again", lambda visit: controls.another_round(visit.jury, run_for(visit, "steer").id))
    router.click("cancel", lambda visit: controls.cancel(visit.jury, run_for(visit, "own").id))
    router.click("budget", lambda visit: open_for(visit, run := run_for(visit, "own"), budget_view(run)))
    router.click("delete", _delete)
    router.submit("budget", _add_budget)


def _add_budget(visit: Visit) -> None:
    run, values = run_for(visit, "own"), visit.values
    usd, calls = float(values.get("usd") or 0), int(values.get("calls") or 0)
    controls.add_budget(visit.jury, run.id, usd, calls, asker=visit.user, id=f"{run.id}-{visit.view_id}")
    later(visit.desk.quick, visit, _waking)


def _waking(visit: Visit) -> str:
    run = run_for(visit, "steer")
    _retire(visit, run, PAUSED, "ended the pause.")  # So that a new pause is a new message.
    return run.id


def _delete(visit: Visit) -> None:
    run = run_for(visit, "own")
    posts = visit.jury.agenda.posts(run.id)
    visit.jury.runs.delete(run.id)
    _retire(visit, run, STATUS, f"deleted run {run.id}, with its rows and stored replies.", posts)


def _retire(visit: Visit, run: Run, key: str, deed: str, posts: list[Post] | None = None) -> None:
    """Give a message its last words, and forget it."""
    for post in posts or visit.jury.agenda.posts(run.id):
        if post.key == key:
            visit.jury.agenda.drop_post(post)
            blocks = [paragraph(*mentions([visit.user]), deed)]
            with suppress(SlackApiError):
                visit.desk.client.chat_update(channel=str(run.channel), ts=post.ts, text=deed, blocks=blocks)
