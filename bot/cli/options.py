"""The arguments and options of the commands, and their checks."""

import math
import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from core.errors import InputError


def _amount(usd: float | None) -> float | None:
    if usd is not None and not (math.isfinite(usd) and usd >= 0):
        raise BadParameter("give an amount in USD, such as 2.50.")
    return usd


def _usd(name: str, help: str) -> object:
    return Option(name, metavar="USD", callback=_amount, help=help)


def _calls(name: str, help: str) -> object:
    return Option(name, metavar="N", min=0, max=10**9, help=help)


File = Annotated[Path, Argument(metavar="FILE", help="A table: CSV, TSV, xlsx or JSONL.")]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id, as `promptjury list` shows it.")]
AnyRun = Annotated[str | None, Argument(metavar="[RUN]", help="By default, the newest unfinished run.")]
OtherModel = Annotated[str, Argument(metavar="MODEL", help="Another model on the task model's server.")]

Prompt = Annotated[str | None, Option("--prompt", metavar="TEXT", help="The seed prompt.")]
PromptFile = Annotated[Path | None, Option("--prompt-file", metavar="F", help="A file that holds the seed prompt.")]
FromRun = Annotated[str | None, Option("--from-run", metavar="RUN", help="Start from this run's chosen prompt.")]
Inputs = Annotated[list[str] | None, Option("--input", metavar="COLUMN", help="An input column. Repeatable.")]
Label = Annotated[str | None, Option("--label", metavar="COLUMN", help="The label column.")]
Meanings = Annotated[
    list[str] | None,
    Option("--meaning", metavar="LABEL=TEXT", help="What a label stands for, as in 0=negative. Repeatable."),
]
Model = Annotated[str | None, Option("--model", metavar="NAME", help="The task model.")]
MaxCalls = Annotated[int | None, _calls("--max-calls", "The most chat calls that the run may make.")]
MaxCost = Annotated[float | None, _usd("--max-cost", "The most that this may spend.")]
AddCalls = Annotated[int, _calls("--add-calls", "Add calls to the run's budget.")]
AddCost = Annotated[float, _usd("--add-cost", "Add money to the run's budget.")]
Review = Annotated[
    Literal["every-round", "when-close", "never"] | None,
    Option("--review", help="When to show a card. By default, every round."),
]
Metric = Annotated[
    Literal["macro-f1", "weighted-f1", "accuracy"] | None,
    Option("--metric", help="What to raise. By default, macro-f1."),
]
Preset = Annotated[Literal["protoprompt", "iprop"] | None, Option("--preset", help="Search as that paper does.")]
Without = Annotated[list[str] | None, Option("--without", metavar="MOVE", help="Leave a move out. Repeatable.")]
Seed = Annotated[int, Option("--seed", metavar="N", min=0, max=2**32, help="Seeds the split and the search.")]
AnotherRound = Annotated[bool, Option("--another-round", help="Give a finished run one more round.")]
Finish = Annotated[bool, Option("--finish", help="Search no further, and test the champion.")]
OutFolder = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Where the files go. By default, promptjury-RUN/.")
]
OutFile = Annotated[
    Path | None, Option("--out", metavar="CSV", help="Where the rows go. By default, FILE-labelled.csv, here.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and all else on standard error.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")]


def typed(text: str) -> str:
    """Python keeps an argument's undecodable bytes in a form that cannot be stored or sent."""
    return os.fsencode(text).decode(errors="replace")


def meanings(pairs: list[str] | None) -> dict[str, str]:
    parts = [typed(pair).partition("=") for pair in pairs or []]
    if not all(label.strip() and meaning.strip() for label, _, meaning in parts):
        raise InputError("Write each meaning as LABEL=TEXT, as in --meaning 0=negative.")
    return {label.strip(): meaning.strip() for label, _, meaning in parts}
