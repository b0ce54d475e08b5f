"""The files that a finished run hands over."""

from bot.exports import records, shipping
from bot.runs.jury import Jury
from core.errors import InputError
from core.prompt import transcript
from storage.tables import Run


def files(jury: Jury, run: Run) -> dict[str, bytes]:
    """Each file by its name, the most wanted first. Safe to call from several threads at once."""
    if (result := run.result) is None:
        raise InputError(f"Run {run.id} has no result yet. Finish it first.")
    split = jury.runs.split(run.id)
    rows = split.test[: len(result.test.final.answers)]
    made = {
        "prompt.txt": transcript(result.messages).encode(),
        "prompt.json": shipping.prompt_json(run.setup.task, result),
        "predictions.csv": records.predictions(run.setup, rows, result.test),
        "votes.jsonl": records.votes(run),
    }
    if corrections := records.corrections(run, split.train):
        made["corrections.csv"] = corrections
    return made
