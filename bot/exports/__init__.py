"""The files that a finished run hands over."""

from bot.endpoints import model_for
from bot.exports import records, shipping
from bot.exports.chart import chart
from bot.exports.report import report
from bot.runs.jury import Jury
from core.errors import InputError
from core.prompt import transcript
from storage.tables import Run


def files(jury: Jury, run: Run) -> dict[str, bytes]:
    """Each file by its name, the most wanted first. Safe to call from several threads at once."""
    if (result := run.result) is None:
        raise InputError(f"Run {run.id} has no result yet. Finish it first.")
    setup, split, search = run.setup, jury.runs.split(run.id), jury.runs.search(run.id)
    rows = split.test[: len(result.test.final.answers)]
    png = chart(search, result.test, run.account.spent, setup.priced)
    made = {
        "prompt.txt": transcript(result.messages).encode(),
        "prompt.json": shipping.prompt_json(setup.task, result),
        "predictions.csv": records.predictions(setup, rows, result.test),
        "chart.png": png,
        "report.html": report(run, result, search, rows, png),
        "classify.py": shipping.snippet(setup.task, result, model_for(jury.settings, "task").endpoint),
        "votes.jsonl": records.votes(run),
    }
    if corrections := records.corrections(run, split.train):
        made["corrections.csv"] = corrections
    return made
