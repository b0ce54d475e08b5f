"""The demo command. It imports late, so that `--help` is instant."""

import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bot.runs.jury import Jury
    from bot.standin import StandIn


def demo(
    exit: Annotated[
        bool, typer.Option("--exit", help="Run the example with no reviewer, print the result and end.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port. By default, any free one.")] = 0,
) -> None:
    """Try the Slack app in your browser, with no accounts."""
    from bot.demo import demonstration

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the demo's database is removed.
    with suppress(KeyboardInterrupt), demonstration(port) as (slack, jury):
        print(f"The demo is at {slack.page_url}", flush=True)
        _run_example(slack, jury) if exit else _wait_for_the_person(slack.page_url)


def _wait_for_the_person(url: str) -> None:
    import webbrowser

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


def _run_example(slack: "StandIn", jury: "Jury") -> None:
    from bot.cli.handover import show_result
    from bot.cli.progress import progress
    from bot.cli.screen import Screen, facts
    from bot.demo import start_example, wait_for_result
    from bot.runs.wording import run_facts

    run = start_example(slack, jury)
    with progress(jury, run.id):
        run = wait_for_result(slack, jury, run.id)
    show_result(screen := Screen(json=False, asks=False), run)
    screen.show(facts(run_facts(run)[-1:]))
