"""The command line. Its modules import lazily, so that `--help` is instant."""

import gc
import io
import sys

import typer

from bot.cli import commands, demo, operate, reuse
from core.errors import JuryError
lazy from bot.cli.screen import visible
lazy from core.tables import ColumnsUnclear

app = typer.Typer(
    help="Prompt Jury searches for a better prompt, and you judge what it finds.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    commands.optimize,
    commands.resume,
    commands.inspect,
    reuse.apply,
    reuse.test,
    reuse.check,
    commands.list_runs,
    commands.delete,
    operate.serve,
    operate.worker,
    operate.doctor,
    operate.move,
):
    app.command(command.__name__.removesuffix("_runs"))(command)


def collect_less_often() -> None:
    """By default the collector walks a large table's rows again and again, and every thread waits for it."""
    gc.set_threshold(50_000, 20, 20)


def main() -> None:
    collect_less_often()
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A terminal may not know every script that the rows use.
    try:
        app(prog_name="promptjury")
    except JuryError as error:
        hint = " The options are --input and --label." if isinstance(error, ColumnsUnclear) else ""
        print(visible(f"{error}{hint}"), file=sys.stderr)
        sys.exit(1)
