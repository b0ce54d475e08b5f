"""The result's buttons: label a file, test on a new one, try another model. Each has a budget of its own."""

from functools import partial

from bot.endpoints import offered_models
from bot.slack.access import run_for
from bot.slack.blocks import Block
from bot.slack.download import download
from bot.slack.inputs import notice
from bot.slack.listeners.steering import ask, open_for
from bot.slack.router import Router, later
from bot.slack.views.dialogs import file_view, model_view
from bot.slack.views.form import CHECKING
from bot.slack.visit import Visit, explain
from storage.values import AskKind, Details

WITH_A_FILE: tuple[AskKind, ...] = ("apply", "retest")


def register(router: Router) -> None:
    for kind in WITH_A_FILE:
        router.click(kind, partial(_open_file_form, kind=kind))
        router.submit(kind, partial(_take_file, kind=kind))
    router.click("model", _open_model_form)
    router.submit("model", _other_model)


def _open_file_form(visit: Visit, kind: AskKind) -> None:
    run = run_for(visit, "own")
    open_for(visit, run, file_view(run, kind, visit.jury.settings.run_usd))


def _take_file(visit: Visit, kind: AskKind) -> Block:
    run, [file] = run_for(visit, "own"), visit.values["file"]
    details = Details(text=file.get("name") or "table", max_usd=visit.values.get("usd"))

    def fetch(_: Visit) -> None:
        try:
            ask(visit, run, kind, details, download(visit.desk.client, file["id"]))
            visit.show(notice("On its way", "I have the file, and will answer in the run's thread."))
        except Exception as error:
            visit.show(notice("That did not work", explain(error)))

    later(visit.desk.slow, visit, fetch)
    return CHECKING


def _open_model_form(visit: Visit) -> None:
    run = run_for(visit, "own")
    open_for(visit, run, model_view(run, offered_models(visit.jury.settings)))


def _other_model(visit: Visit) -> None:
    name = offered_models(visit.jury.settings)[int(visit.values["model"])]
    ask(visit, run_for(visit, "own"), "other model", Details(text=name))
