"""Guidance, edits, locks, trials and label checks."""

from collections.abc import Callable
from functools import partial

from bot.runs import asks, voting
from bot.slack.access import Right, run_for
from bot.slack.blocks import Block
from bot.slack.router import Router, Work, later
from bot.slack.views import dialogs
from bot.slack.visit import Visit
from storage.tables import Poll, Run
from storage.values import AskKind, Details


def register(router: Router) -> None:
    router.click("examples", opener("see", dialogs.examples_view))
    router.click("guidance", lambda visit: open_for(visit, run := run_for(visit, "steer"), dialogs.guidance_view(run)))
    router.click("lock", opener("steer", dialogs.lock_view))
    router.click("try", opener("steer", dialogs.try_view))
    router.click("edit", lambda visit: open_for(visit, run := run_for(visit, "steer"), _edit_view(visit, run, "B")))
    router.click("edit_other", lambda visit: visit.show(_edit_view(visit, run_for(visit, "steer"), visit.target[2])))
    router.click("audit", _audit)
    router.click("relabel", _open_relabel)
    router.submit("guidance", partial(_note, kind="guidance"))
    router.submit("lock", partial(_note, kind="lock"))
    router.submit("try", _try)
    router.submit("edit", _edit)
    router.submit("relabel", _relabel)


def opener(right: Right, draw: Callable[[Run, Poll], Block]) -> Work:
    def open_dialog(visit: Visit) -> None:
        run = run_for(visit, right)
        open_for(visit, run, draw(run, voting.card_of(run, int(visit.target[1]))))

    return open_dialog


def open_for(visit: Visit, run: Run, view: Block) -> None:
    visit.open(view)
    if "submit" in view:
        visit.desk.members(str(run.channel), max_age=60)  # Ready for the check when the form comes back.


def ask(visit: Visit, run: Run, kind: AskKind, details: Details, file: bytes | None = None) -> None:
    asks.submit(visit.jury, run.id, visit.user, kind, details, file, id=f"{run.id}-{visit.view_id}")
    if run.paused:
        later(
            visit.desk.quick,
            visit,
            lambda _: visit.tell(f"Run {run.id} is paused, so I will act on that once it resumes."),
        )


def _note(visit: Visit, kind: AskKind) -> None:
    ask(visit, run_for(visit, "steer"), kind, Details(text=visit.values["text"].strip()))


def _try(visit: Visit) -> None:
    run, values = run_for(visit, "steer"), visit.values
    inputs = tuple(values.get(f"input{place}") or "" for place in range(len(run.setup.task.columns)))
    ask(visit, run, "try", Details(node=int(visit.target[1]), inputs=inputs))


def _edit_view(visit: Visit, run: Run, side: str) -> Block:
    poll = voting.card_of(run, int(visit.target[1]))
    node = (poll.card.a if side == "A" else poll.card.b).node
    return dialogs.edit_view(run, poll, side, node, _editable(visit, run, node))


def _edit(visit: Visit) -> None:
    run, node, values = run_for(visit, "steer"), int(visit.target[1]), visit.values
    pieces = dialogs.pieces(_editable(visit, run, node))
    for place, old in enumerate(pieces[::2]):
        new = values[f"{node}-{place}"] or ""
        pieces[2 * place] = old if new.split("\r\n") == old.split("\n") or new.strip() == old.strip() else new
    ask(visit, run, "edit", Details(node=node, text="".join(pieces)))


def _editable(visit: Visit, run: Run, node: int) -> str:
    return run.setup.task.editable(visit.jury.runs.search(run.id).tree[node].prompt)


def _audit(visit: Visit) -> None:
    run = run_for(visit, "steer")
    asks.submit(
        visit.jury, run.id, visit.user, "audit", Details(), id=f"{run.id}-{visit.body['actions'][0]['action_ts']}"
    )
    visit.tell("I am looking for doubtful labels among the train rows, and will answer in this thread.")


def _open_relabel(visit: Visit) -> None:
    run = run_for(visit, "steer")
    doubts = next(asked.outcome.doubts for asked in run.asks if asked.id == visit.target[1] and asked.outcome)
    open_for(visit, run, dialogs.relabel_view(run, doubts))


def _relabel(visit: Visit) -> None:
    run = run_for(visit, "steer")
    changes = {int(row): choice for row, choice in visit.values.items() if choice != "keep"}
    labels = {
        row: None if choice == "remove" else run.setup.task.labels[int(choice)] for row, choice in changes.items()
    }
    ask(visit, run, "relabel", Details(labels=labels))
