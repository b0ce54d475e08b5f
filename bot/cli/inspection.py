"""What `inspect` shows. It touches no model, and no database of the person's."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.cli import disk
from bot.cli.options import typed
from bot.cli.screen import Screen, facts, print_json
from core.tables import Table, read_table
lazy from bot.runs import intake, wording
lazy from bot.runs.jury import Jury, new_id
lazy from bot.runs.overview import table_facts
lazy from bot.settings import load_settings
lazy from storage.values import Order


def show(file: Path, seed: str, inputs: list[str], label: str | None, json: bool) -> None:
    raw, name = disk.read(file), typed(file.name)
    if seed:
        table, lines = _with_prompt(raw, name, seed, inputs, label)
    else:
        table, lines = read_table(raw, name, inputs=inputs, label=label), []
    if json:
        print_json(_summary(table))
        return
    screen = Screen()
    screen.show(facts(lines or table_facts(table)))
    if not seed:
        screen.show("Add --prompt or --prompt-file to see the split and the cost too.")


def _with_prompt(
    raw: bytes, name: str, seed: str, inputs: list[str], label: str | None
) -> tuple[Table, list[tuple[str, str]]]:
    order = Order(seed=seed, inputs=inputs, label=label)
    with TemporaryDirectory() as folder, closing(Jury(load_settings(database_url=f"sqlite:///{folder}/db"))) as jury:
        proposal = intake.propose(jury, new_id(), "", order, name, raw)
        return proposal.table, wording.proposal_facts(proposal)


def _summary(table: Table) -> dict[str, object]:
    return {
        "columns": table.columns,
        "input_columns": table.input_columns,
        "label_column": table.label_column,
        "usable_rows": table.usable_rows,
        "distinct_rows": len(table.rows),
        "label_counts": table.label_counts,
        "left_out": [{"row": number, "reason": reason} for number, reason in table.left_out],
    }
