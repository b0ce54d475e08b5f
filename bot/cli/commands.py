"""The commands that start, carry on, list and delete runs."""

from bot.cli import options
from core.errors import InputError
lazy from bot.cli import course, disk, inspection, listing, preview, sitting
lazy from bot.runs import controls
lazy from storage.values import Order


def optimize(
    file: options.File,
    prompt: options.Prompt = None,
    prompt_file: options.PromptFile = None,
    from_run: options.FromRun = None,
    inputs: options.Inputs = None,
    label: options.Label = None,
    meaning: options.Meanings = None,
    review: options.Review = None,
    max_calls: options.MaxCalls = None,
    max_cost: options.MaxCost = None,
    model: options.Model = None,
    metric: options.Metric = None,
    preset: options.Preset = None,
    without: options.Without = None,
    seed: options.Seed = 0,
    out: options.OutFolder = None,
    json: options.Json = False,
    yes: options.Yes = False,
) -> None:
    """Search for a better prompt, voting here.

    FILE holds texts and their labels. With no prompt, one is drafted for you to confirm.
    """
    if sum(source is not None for source in (prompt, prompt_file, from_run)) > 1:
        raise InputError("Give only one of --prompt, --prompt-file and --from-run.")
    raw = disk.read(file)
    order = Order(
        seed=disk.seed(prompt, prompt_file),
        earlier_run=from_run,
        inputs=inputs or [],
        label=label,
        meanings=options.meanings(meaning),
        model=model,
        max_usd=max_cost,
        max_calls=max_calls,
        metric=metric,
        review=review,
        preset=preset,
        without=without or [],
        random_seed=seed,
    )
    disk.check_folder(out)
    with sitting.opened(json=json, asks=not yes and review != "never", model=model) as here:
        if run := preview.start(here, order, options.typed(file.name), raw):
            course.see_through(here, run.id, out)


def resume(
    run: options.AnyRun = None,
    add_cost: options.AddCost = 0,
    add_calls: options.AddCalls = 0,
    another_round: options.AnotherRound = False,
    finish: options.Finish = False,
    out: options.OutFolder = None,
    json: options.Json = False,
    yes: options.Yes = False,
) -> None:
    """Carry on a stopped run, or show a result again."""
    if another_round and finish:
        raise InputError("Give only one of --another-round and --finish.")
    disk.check_folder(out)
    with sitting.opened(json=json, asks=not yes) as here:
        found = here.find(run, finished=another_round)
        if add_cost or add_calls:
            controls.add_budget(here.jury, found.id, add_cost, add_calls)
        if another_round:
            controls.another_round(here.jury, found.id)
        if finish and not found.is_over:
            controls.finish(here.jury, found.id)
        controls.resume(here.jury, found.id)
        course.see_through(here, found.id, out)


def inspect(
    file: options.File,
    prompt: options.Prompt = None,
    prompt_file: options.PromptFile = None,
    inputs: options.Inputs = None,
    label: options.Label = None,
    json: options.Json = False,
) -> None:
    """Show how a file is read, with no model call.

    With a prompt, also show the split, how the answer is read and the most that a run can cost.
    """
    inspection.show(file, disk.seed(prompt, prompt_file), inputs or [], label, json)


def list_runs(json: options.Json = False) -> None:
    """List the newest runs."""
    with sitting.opened(json=json) as here:
        listing.show(here)


def delete(run: options.RunId, yes: options.Yes = False) -> None:
    """Delete a run with its rows, votes and replies."""
    with sitting.opened(asks=not yes) as here:
        found = here.find(run)
        if here.screen.confirm(f"Delete run {found.id} on {found.setup.file_name}?", default=False, unasked=True):
            here.jury.runs.delete(found.id)
            here.screen.say(f"Run {found.id} is deleted. Its exported files stay where they are.")
