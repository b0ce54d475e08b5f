"""The commands that use a finished run's prompt."""

from pathlib import Path

from bot.cli import options
from core.errors import InputError
lazy from bot.cli import disk, sitting
lazy from core.tables import read_unlabelled
lazy from storage.values import Details


def apply(
    run: options.RunId,
    file: options.File,
    inputs: options.Inputs = None,
    max_cost: options.MaxCost = None,
    out: options.OutFile = None,
) -> None:
    """Label new rows with a run's chosen prompt."""
    raw = disk.read(file)
    disk.check_folder(out and out.parent)
    if out and out.exists():
        raise InputError(f"{out} already exists. Move it, or choose another name with --out.")
    with sitting.opened() as here:
        found = here.find(run)
        details = Details(text=options.typed(file.name), inputs=tuple(inputs or ()), max_usd=max_cost)
        sheet = read_unlabelled(raw, details.text, expected=found.setup.task.columns, inputs=details.inputs)
        id, outcome = here.reuse(found, "apply", details, raw, calls=len({row.inputs for row in sheet.rows}))
        path = disk.write(disk.unused(out or Path(outcome.file_name)), here.jury.runs.file(id))
        here.screen.say(f"The rows are in {path}")


def test(
    run: options.RunId, file: options.File, inputs: options.Inputs = None, max_cost: options.MaxCost = None
) -> None:
    """Test a run's chosen prompt on new labelled rows."""
    raw = disk.read(file)
    with sitting.opened() as here:
        details = Details(text=options.typed(file.name), inputs=tuple(inputs or ()), max_usd=max_cost)
        here.reuse(here.find(run), "retest", details, raw)


def check(run: options.RunId, model: options.OtherModel, max_cost: options.MaxCost = None) -> None:
    """Check a run's chosen prompt on another model."""
    with sitting.opened(model=model) as here:
        here.reuse(here.find(run), "other model", Details(text=model, max_usd=max_cost))
