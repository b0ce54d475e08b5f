"""What all listeners share: the runs, the Slack client, and the threads that work after an ack."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.runs.jury import Jury
from core.errors import InputError

INVITE = "I am not in this channel yet. Type /invite @Prompt Jury in it, then try again."


class Desk:
    def __init__(self, jury: Jury, client: WebClient, workspace: str) -> None:
        self.jury, self.client, self.workspace = jury, client, workspace
        # A form must open within 3 s of its click, so reading files has threads of its own.
        self.quick = ThreadPoolExecutor(16, thread_name_prefix="click")
        self.slow = ThreadPoolExecutor(3, thread_name_prefix="file")
        self._members: dict[str, tuple[float, set[str]]] = {}

    def members(self, channel: str, max_age: float = 0) -> set[str]:
        """Nobody, if Slack will not say."""
        fetched, members = self._members.get(channel, (None, set()))
        if fetched is None or time.time() - fetched >= max_age:
            members = set()
            with suppress(SlackApiError):
                pages = self.client.conversations_members(channel=channel, limit=1000)
                members = {*page["members"] for page in pages}
            self._members[channel] = time.time(), members
        return members

    def check_invited(self, channel: str) -> None:
        try:
            invited = self.client.conversations_info(channel=channel)["channel"].get("is_member", True)
        except SlackApiError as error:  # Other failures prove nothing, and the first post will tell.
            invited = error_code(error) != "channel_not_found"
        if not invited:
            raise InputError(INVITE)

    def close(self) -> None:
        self.quick.shutdown()
        self.slow.shutdown()


def error_code(error: Exception) -> str:
    if not isinstance(error, SlackApiError):
        return type(error).__name__
    data = error.response.data
    return str(data.get("error") if isinstance(data, dict) else error.response.status_code)
