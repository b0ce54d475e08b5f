"""The admin's commands."""

import gc
import logging
import os
import signal
import threading
import time
from contextlib import closing
from typing import Annotated

import typer

lazy from bot import logs
lazy from bot.cli.screen import visible
lazy from bot.doctor import examine
lazy from bot.endpoints import is_embedded, models_for, warm_up
lazy from bot.jobs.moving import move_to
lazy from bot.runs.jury import Jury
lazy from bot.service import Listen, require_tokens, serving
lazy from bot.settings import load_settings
lazy from core.text import counted

log = logging.getLogger(__name__)
HTTP_PORT = 3000
STOP_SECONDS = 60

Host = Annotated[str, typer.Option(help="The address to listen on. In a container, 0.0.0.0.")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="Answer /health on this port.")]


def serve(
    http: Annotated[
        bool, typer.Option("--http", help=f"Take signed requests at /slack/events, on --port or {HTTP_PORT}.")
    ] = False,
    port: Port = None,
    host: Host = "127.0.0.1",
) -> None:
    """Run the Slack app, with a worker inside. It uses Socket Mode unless you give --http."""
    _run("http" if http else "socket", host, HTTP_PORT if http and port is None else port)


def worker(port: Port = None, host: Host = "127.0.0.1") -> None:
    """Run one more worker on the same database."""
    _run(None, host, port)


def doctor() -> None:
    """Check the tokens, scopes, models, prices and database, and say how to fix each fault."""
    faults = 0
    for finding in examine(load_settings()):
        colour = {"ok": "green", "note": "yellow", "fault": "red"}[finding.level]
        text = visible(f"{finding.subject}: {finding.text}")
        typer.echo(f"{typer.style(finding.level.ljust(5), fg=colour)}  {text}")
        faults += finding.level == "fault"
    raise typer.Exit(1 if faults else 0)


def move(
    url: Annotated[str, typer.Argument(help="The new, empty database, such as postgresql://USER@HOST/NAME.")],
) -> None:
    """Copy every run to another database, such as from SQLite to PostgreSQL. Stop the service first."""
    runs = move_to(load_settings().database_url, url)
    typer.echo(f"Copied {counted(runs, 'run')}. The old database is unchanged.")
    typer.echo("Set PROMPTJURY_DATABASE_URL to the new one, and start the service again.")


def _run(listen: Listen, host: str, port: int | None) -> None:
    gc.disable()  # Libraries' objects live for good. Searching them would slow the start, and later stall clicks.
    settings = load_settings()
    require_tokens(settings, listen)  # Its module brings in the whole service.
    gc.freeze()
    gc.enable()
    if is_embedded(models := models_for(settings)):
        warm_up(models)
    with closing(Jury(settings)) as jury:
        logs.configure(settings, jury.worker)
        signals = _catch_signals()
        with serving(jury, listen=listen, host=host, port=port) as service:
            role = {"socket": "Slack in Socket Mode", "http": "Slack over HTTP", None: "as a worker"}[listen]
            log.info("Serving %s%s", role, f" on port {service.port}" if service.port else "")
            while not signals:
                time.sleep(0.1)
            log.info("Stopping, once the replies in flight are stored")
            _exit_after(STOP_SECONDS)
    log.info("Stopped")


def _catch_signals() -> list[int]:
    """The list gains the first SIGINT or SIGTERM. A second one ends the process at once."""
    caught: list[int] = []

    def catch(number: int, _: object) -> None:
        if caught:
            os._exit(1)
        caught.append(number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, catch)
    return caught


def _exit_after(seconds: float) -> None:
    def give_up() -> None:
        log.warning("Stopped without the last replies. Their runs will carry on")
        os._exit(1)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
