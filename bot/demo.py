"""The real Slack app and the real search, against the Slack stand-in."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.endpoints import models_for, warm_up
from bot.runs.jury import Jury
from bot.service import serving
from bot.settings import load_settings
from bot.slack import SCOPES
from bot.standin import StandIn, text_of
from core.errors import JuryError
from storage.tables import Run

EXAMPLE = "tickets.csv"


@contextmanager
def demonstration(port: int = 0) -> Iterator[tuple[StandIn, Jury]]:
    """With a database of its own, so that it cannot touch a real install's runs."""
    with _stand_in(port) as slack, TemporaryDirectory(prefix="promptjury-demo-", ignore_cleanup_errors=True) as folder:
        settings = load_settings(
            SLACK_BOT_TOKEN=slack.bot_token,
            SLACK_APP_TOKEN=slack.app_token,
            slack_api_url=slack.api_url,
            database_url=f"sqlite:///{Path(folder, 'demo.db')}",
            command="/optimize",
            channels=[],
        )
        warm_up(models_for(settings))
        with closing(Jury(settings)) as jury, serving(jury, listen="socket"):
            slack.wait_connected()
            yield slack, jury


def start_example(slack: StandIn, jury: Jury) -> Run:
    """Do what a person would, and ask for no votes."""
    slack.command("/optimize")
    slack.wait(slack.modal)
    slack.submit(file=slack.add_file(EXAMPLE, _example(EXAMPLE)), seed=_seed(), review="never")
    preview = slack.wait(lambda: view if (view := slack.modal()) and "submit" in view else None)
    if preview["callback_id"] != "preview":
        raise JuryError(text_of({"blocks": preview["blocks"][:1]}))
    slack.submit()
    return slack.wait(jury.runs.newest)[0]


def wait_for_result(slack: StandIn, jury: Jury, run_id: str) -> Run:
    """Until the thread has the result's files."""
    while not any(upload.name == "prompt.txt" for upload in slack.uploads):
        if paused := jury.runs.get(run_id).paused:
            raise JuryError(paused)
        time.sleep(0.5)
    return jury.runs.get(run_id)


def _stand_in(port: int) -> StandIn:
    try:
        slack = StandIn(SCOPES, port, (EXAMPLE, _example(EXAMPLE), _seed()))
    except OSError:
        raise JuryError(f"Port {port} is taken. Choose another, or leave --port out.") from None
    slack.ack_seconds = slack.trigger_seconds = 30  # An embedded model takes all the cores.
    return slack


def _example(name: str) -> bytes:
    return (files("promptjury_data") / "examples" / name).read_bytes()


def _seed() -> str:
    return _example("seed.txt").decode().strip()
