"""What people ask of a run besides votes. An ask is stored at once and answered by whoever advances the run."""

from bot.runs import reuse
from bot.runs.jury import Jury, new_id
from bot.runs.succession import score_anew
from core.errors import DayCapError, InputError, ProviderError, StoppedError, StorageError, explain
from core.models.faults import RefusedError
from core.rows import Row
from core.scores import METRIC_NAMES
from core.search.audit import audit
from core.search.budget import test_reserve
from core.search.card import explained
from core.search.checks import fault
from core.search.lab import Lab
from core.search.steering import add_edit, edited
from core.text import clip, counted
from storage.tables import Ask, Run
from storage.values import AskKind, Details, Outcome

TERMINAL = "terminal"  # The asker, where it is not someone in Slack.
ON_THE_RESULT = ("apply", "retest", "other model")


def submit(
    jury: Jury, run_id: str, asker: str, kind: AskKind, details: Details, file: bytes | None = None, id: str = ""
) -> str:
    """Check and store an ask. Giving the same `id` twice stores it once."""
    id = id or new_id()
    _check(jury, jury.runs.get(run_id), kind, details)
    with jury.runs.editing(run_id) as run:
        if all(ask.id != id for ask in run.asks):
            run.asks.append(Ask(id=id, kind=kind, asker=asker, details=details, file=file))
    return id


def _check(jury: Jury, run: Run, kind: AskKind, details: Details) -> None:
    task = run.setup.task
    if run.state == "cancelled":
        raise InputError(f"Run {run.id} was cancelled.")
    if kind in ON_THE_RESULT and run.state != "finished":
        raise InputError(f"Run {run.id} has no result yet. Finish it first.")
    if kind in ("guidance", "lock", "edit") and not details.text.strip():
        raise InputError("Write something first.")
    if kind == "lock" and not any(details.text in side.text for p in run.cards for side in (p.card.a, p.card.b)):
        raise InputError("Neither prompt has that passage. Copy it exactly.")
    if kind == "edit":
        search = jury.runs.search(run.id)
        prompt = search.tree[details.node].prompt
        if details.text == task.editable(prompt):
            raise InputError("Nothing was changed.")
        if why := fault(task, prompt, edited(prompt, details.text), search.taste.locks):
            raise InputError(f"This edit cannot be used: {why}.")
    if kind == "relabel":
        audited = {doubt.row for ask in run.asks if ask.outcome for doubt in ask.outcome.doubts}
        if details.labels.keys() - audited or set(details.labels.values()) - {None, *task.labels}:
            raise InputError("Only rows from a label check can be corrected, and only to one of the run's labels.")


def answer(jury: Jury, run: Run, lab: Lab, ask: Ask, holder: str) -> tuple[Outcome, bytes | None]:
    """A failed ask says why, and leaves the run as it was."""
    try:
        if ask.kind in ON_THE_RESULT:
            return reuse.answer(jury, run, lab, ask, holder)
        if lab.search.phase != "done":
            lab.caller.held = test_reserve(lab)
        return _steer(run, lab, ask), None
    except StoppedError, StorageError:
        raise
    except Exception as error:
        # What the operator or time will mend pauses the run, and the ask is kept for then.
        mendable = isinstance(error, ProviderError | DayCapError) and not isinstance(error, RefusedError)
        if ask.kind == "new model" or (mendable and ask.kind != "other model"):
            raise
        return Outcome(text=f"That did not work. {explain(error)}"), None


def _steer(run: Run, lab: Lab, ask: Ask) -> Outcome:
    search, details = lab.search, ask.details
    match ask.kind:
        case "guidance":
            search.taste.notes.append(details.text)
            return Outcome(text=f"Guidance for the next prompts: {details.text}")
        case "lock":
            search.taste.locks.append(details.text)
            if search.challenger_id is not None:  # Only a vote can now choose a challenger that drops the passage.
                old, new = (
                    lab.task.readable(search.tree[i].prompt) for i in (search.champion_id, search.challenger_id)
                )
                search.promotes &= details.text not in old or details.text in new
            return Outcome(text=f"This passage is locked: {details.text}")
        case "new model":
            return score_anew(lab, details.text)
        case "edit":
            return _score_edit(lab, details)
        case "try":
            card = next(poll.card for poll in run.cards if poll.card.b.node == details.node)
            row = Row(0, details.inputs, "")
            a, b = (search.tree[side.node].model_copy(update={"answers": {}}) for side in (card.a, card.b))
            lab.answer([a, b], [row])
            return Outcome(text=f"The prompts of round {card.round} answer:", rows=explained(lab, a, b, [row]))
        case "audit":
            doubts = [doubt._replace(text=clip(doubt.text, 400)) for doubt in audit(lab)]
            found = f"The best prompts agree against the label of {counted(len(doubts), 'train row')}."
            nothing = "No doubtful labels were found. The check needs two scored prompts and about 100 rows."
            return Outcome(text=found if doubts else nothing, doubts=doubts)
        case _:
            changes = [f"row {row} is {label or 'removed'}" for row, label in details.labels.items()]
            return Outcome(text=f"For the next rounds, {'; '.join(changes)}." if changes else "All labels are kept.")


def _score_edit(lab: Lab, details: Details) -> Outcome:
    parent = lab.search.tree[details.node]
    if not test_reserve(lab, edited(parent.prompt, details.text)).fits(lab.caller.ledger.left()):
        raise InputError("The budget could not pay for testing this edit. Add budget, then edit again.")
    node = add_edit(lab, parent, details.text)
    rows = lab.validation(lab.search.champion, node)[0]
    name = f"{METRIC_NAMES[lab.plan.metric]}, {len(rows)} validation rows"
    figures = [("", "before", "edited"), (name, f"{lab.score(parent, rows):.2f}", f"{lab.score(node, rows):.2f}")]
    text = "The edit is scored, and goes on the next card."
    if lab.search.round >= lab.search.last_round or lab.search.ending:
        text += " No round is left, so ask for another once the result is in."
    return Outcome(text=text, figures=figures)
