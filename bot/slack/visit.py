"""One thing that one person did in Slack, whatever kind of payload brought it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from bot.runs.jury import Jury
from bot.slack.blocks import Block, paragraph
from bot.slack.desk import Desk, error_code
from core import errors
from core.text import clip

log = logging.getLogger(__name__)


@dataclass
class Visit:
    desk: Desk
    body: dict[str, Any]
    team: str | None

    @property
    def jury(self) -> Jury:
        return self.desk.jury

    @property
    def user(self) -> str:
        return str(self.body.get("user_id") or self.body.get("event", {}).get("user") or self.body["user"]["id"])

    @property
    def own_team(self) -> str | None:
        """Differs from `team` for someone from another organisation."""
        return self.body.get("user", {}).get("team_id") or self.team

    @property
    def channel(self) -> str | None:
        """None in a form."""
        return self.body.get("channel_id") or (self.body.get("channel") or {}).get("id")

    @property
    def view_id(self) -> str:
        return str(self.body["view"]["id"])

    @property
    def target(self) -> list[str]:
        """The id of the run or form, and what else the button or form carries."""
        actions = self.body.get("actions")
        return str(actions[0]["value"] if actions else self.body["view"]["private_metadata"]).split(":")

    @property
    def values(self) -> dict[str, Any]:
        """A form's inputs by block id, as texts and lists of texts. Files are whole objects."""
        blocks = self.body["view"]["state"]["values"]
        return {id: _value(state) for id, elements in blocks.items() for state in elements.values()}

    def open(self, view: Block) -> str:
        return str(self.desk.client.views_open(trigger_id=self.body["trigger_id"], view=view)["view"]["id"])

    def show(self, view: Block, view_id: str | None = None) -> None:
        """Replace the open form, unless the person has closed it."""
        try:
            self.desk.client.views_update(view_id=view_id or self.view_id, view=view)
        except SlackApiError as error:
            if error_code(error) != "not_found":
                raise

    def tell(self, *parts: str | Block) -> None:
        """Say something to this person alone: where they clicked, or else in a direct message."""
        blocks = [paragraph(clip(part, 2000)) if isinstance(part, str) else part for part in parts]
        message: dict[str, Any] = {"text": "Prompt Jury has an answer for you.", "blocks": blocks}
        if url := self.body.get("response_url"):
            thread = self.body.get("container", {}).get("thread_ts")
            place = {"response_type": "ephemeral", "replace_original": False} | (
                {"thread_ts": thread} if thread else {}
            )
            WebhookClient(url).send_dict(message | place)
        else:
            self.desk.client.chat_postMessage(channel=self.user, **message)

    @contextmanager
    def telling_errors(self) -> Iterator[None]:
        try:
            try:
                yield
            except Exception as error:
                self.tell(explain(error))
        except SlackApiError, OSError:
            log.warning("Slack could not be reached to report an error")


def explain(error: Exception) -> str:
    if isinstance(error, SlackApiError):
        return f"Slack turned that down ({error_code(error)}). Try again."
    return errors.explain(error)


def _value(state: dict[str, Any]) -> Any:
    if "selected_option" in state:
        return (state["selected_option"] or {}).get("value")
    if "selected_options" in state:
        return [option["value"] for option in state["selected_options"]]
    return state.get("files") or state.get("selected_users") or state.get("value")
