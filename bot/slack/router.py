"""Connects listeners to Bolt, so that Slack is always answered before any slow work starts."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

from slack_bolt import Ack, App, BoltContext

from bot.slack.blocks import Block
from bot.slack.desk import Desk
from bot.slack.visit import Visit, explain

Work = Callable[[Visit], object]


class Router:
    def __init__(self, app: App, desk: Desk) -> None:
        self._app, self._desk = app, desk

    def command(self, work: Work) -> None:
        self._app.command(self._desk.jury.settings.command)(self._after_ack(work))

    def shortcut(self, callback_id: str, work: Work) -> None:
        self._app.message_shortcut(callback_id)(self._after_ack(work))

    def event(self, name: str, work: Work) -> None:
        self._app.event(name)(self._after_ack(work))

    def click(self, action_id: str, work: Work) -> None:
        self._app.action(action_id)(self._after_ack(work))

    def submit(self, callback_id: str, work: Callable[[Visit], Block | None]) -> None:
        """`work` runs before the ack, so that an error leaves the form as it was typed. It may give the next view."""

        def listener(ack: Ack, body: dict[str, Any], context: BoltContext) -> None:
            try:
                view = work(Visit(self._desk, body, context.team_id))
            except Exception as error:
                first = next(block["block_id"] for block in body["view"]["blocks"] if block["type"] == "input")
                ack(response_action="errors", errors={getattr(error, "block_id", first): explain(error)})
            else:
                ack(response_action="update", view=view) if view else ack()

        self._app.view(callback_id)(listener)

    def _after_ack(self, work: Work) -> Callable[..., None]:
        def listener(ack: Ack, body: dict[str, Any], context: BoltContext) -> None:
            ack()
            later(self._desk.quick, Visit(self._desk, body, context.team_id), work)

        return listener


def later(pool: Executor, visit: Visit, work: Work) -> None:
    def guarded() -> None:
        with visit.telling_errors():
            work(visit)

    pool.submit(guarded)
