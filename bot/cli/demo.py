"""The demo command."""

import signal
import time
from contextlib import suppress
from typing import Annotated
lazy import webbrowser

import typer

lazy from bot.cli.handover import show_result
lazy from bot.cli.progress import progress
lazy from bot.cli.screen import Screen, facts
lazy from bot.demo import demonstration, start_example, wait_for_result
lazy from bot.runs.jury import Jury
lazy from bot.runs.wording import run_facts
lazy from bot.standin import StandIn


def demo(
    exit: Annotated[
        bool, typer.Option("--exit", help="Run the example with no reviewer, print the result and end.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port. By default, any free one.")] = 0,
) -> None:
    """Try the Slack app in your browser, with no accounts."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the demo's database is removed.
    with suppress(KeyboardInterrupt), demonstration(port) as (slack, jury):
        print(f"The demo is at {slack.page_url}", flush=True)
        _run_example(slack, jury) if exit else _wait_for_the_person(slack.page_url)


def _wait_for_the_person(url: str) -> None:
    print(
        "Type /optimize there. Ctrl-C ends the demo and deletes its runs, so download what you want to keep.",
        flush=True,
    )
    with suppress(webbrowser.Error):
        # A text browser would take over this terminal, and could not draw the page.
        if type(browser := webbrowser.get()) is not webbrowser.GenericBrowser and not isinstance(
            browser, webbrowser.Elinks
        ):
            browser.open(url)
    while True:
        time.sleep(60)


def _run_example(slack: StandIn, jury: Jury) -> None:
    run = start_example(slack, jury)
    with progress(jury, run.id):
        run = wait_for_result(slack, jury, run.id)
    show_result(screen := Screen(json=False, asks=False), run)
    screen.show(facts(run_facts(run)[-1:]))
