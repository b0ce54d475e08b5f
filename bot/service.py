"""One process of the service: Slack, a worker and the clockwork, started and stopped together."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Literal

from slack_sdk.errors import SlackClientError

from bot import listening
from bot.jobs.clockwork import working
from bot.program import PROGRAM
from bot.runs.jury import Jury
from bot.settings import Settings
from bot.slack import Slack
from core.errors import InputError

Listen = Literal["socket", "http"] | None
WHERE = {
    "SLACK_BOT_TOKEN": "the Bot User OAuth Token (xoxb-…), under OAuth & Permissions",
    "SLACK_APP_TOKEN": "an app-level token (xapp-…) with the scope connections:write, under Basic Information",
    "SLACK_SIGNING_SECRET": "the Signing Secret, under Basic Information",
}
NEEDS: dict[Listen, tuple[str, ...]] = {
    "socket": ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"),
    "http": ("SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET"),
    None: (),
}


@dataclass(frozen=True)
class Service:
    slack: Slack | None  # None in a worker with no bot token.
    port: int | None


@contextmanager
def serving(jury: Jury, *, listen: Listen, host: str = "127.0.0.1", port: int | None = None) -> Iterator[Service]:
    """Port 0 takes any free one. The jury stays open, and is the caller's to close."""
    settings = jury.settings
    require_tokens(settings, listen)
    with ExitStack() as stack:
        slack = stack.enter_context(closing(Slack(jury))) if settings.slack_bot_token else None
        worker = stack.enter_context(working(jury, slack.publish if slack else None))
        checks: dict[str, Callable[[], bool]] = {"database": lambda: worker.is_heard}
        if slack and listen == "socket" and settings.slack_app_token:
            token = settings.slack_app_token.get_secret_value()
            try:
                checks["slack"] = stack.enter_context(listening.over_socket(slack.app, token))
            except SlackClientError, OSError:
                raise InputError(f"Socket Mode could not connect. {how_to_set('SLACK_APP_TOKEN')}") from None
        if listen == "http" or port is not None:
            site = listening.site(slack.app if slack and listen == "http" else None, checks)
            port = stack.enter_context(listening.over_http(site, host, port or 0))
        yield Service(slack, port)


def require_tokens(settings: Settings, listen: Listen) -> None:
    if missing := [name for name in NEEDS[listen] if not getattr(settings, name.lower())]:
        raise InputError(f"{how_to_set(*missing)} To try it with no Slack app, run: {PROGRAM} demo")


def how_to_set(*names: str) -> str:
    steps = " ".join(f"Set {name} to {WHERE[name]}." for name in names)
    return f"{steps} Your app's pages are at https://api.slack.com/apps, and settings go in the environment or .env."
