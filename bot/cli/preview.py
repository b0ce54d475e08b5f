"""Shows what a run would do, fills in what is missing, and starts it."""

from bot.cli.editor import edit
from bot.cli.screen import facts, plain
from bot.cli.sitting import PERSON, WORKSPACE, Sitting
from bot.endpoints import warm_up
from bot.runs import intake, overview, wording
from bot.runs.intake import Proposal
from bot.runs.jury import new_id
from core.errors import InputError
from core.text import clip
from storage.tables import Run
from storage.values import Order

MOST_MEANINGS = 12  # With more labels than this, asking about each would be a chore.


def start(here: Sitting, order: Order, file_name: str, raw: bytes) -> Run | None:
    """None if the person turns it down."""
    id, screen = new_id(), here.screen

    def propose(order: Order) -> Proposal:
        return intake.propose(here.jury, id, WORKSPACE, order, file_name, raw)

    if order.earlier_run and here.find(order.earlier_run).workspace != WORKSPACE:
        raise InputError(f"Run {order.earlier_run} was made in Slack. Give its prompt.txt with --prompt-file instead.")
    proposal = propose(order)
    _check_meanings(proposal)
    screen.show(facts(wording.proposal_facts(proposal)))
    if meanings := _ask_meanings(here, proposal):
        proposal = propose(proposal.order.model_copy(update={"meanings": meanings}))
    if screen.asks:
        screen.show("If a column is wrong, answer n and name it with --input or --label.")
    if not screen.confirm("Start?", default=True, unasked=True):
        return None
    warm_up(proposal.lab.models)
    if not proposal.order.seed:
        if not (seed := _draft(here, proposal)):
            here.jury.runs.delete(id)
            return None
        proposal = propose(proposal.order.model_copy(update={"seed": seed}))
    return intake.start(here.jury, proposal, PERSON)


def _check_meanings(proposal: Proposal) -> None:
    labels = proposal.table.label_counts
    if unknown := [label for label in proposal.order.meanings if label not in labels]:
        raise InputError(f"--meaning names {unknown[0]}, but the labels are: {clip(', '.join(labels), 300)}.")


def _ask_meanings(here: Sitting, proposal: Proposal) -> dict[str, str]:
    table, screen = proposal.table, here.screen
    if proposal.order.meanings or not proposal.lab.task.bare or not overview.has_numeric_labels(table):
        return {}
    screen.show("The labels are numbers, which tell the model nothing. It helps to say what each means.")
    if not screen.asks or len(table.label_counts) > MOST_MEANINGS:
        screen.say(f"For example: --meaning '{min(table.label_counts)}=what it stands for'")
        return {}
    samples = {row.label: clip(" ".join(row.text.split()), 40) for row in reversed(table.rows)}
    given = {label: screen.ask(f"{label}, as in “{samples[label]}”, means:") for label in sorted(samples)}
    return {label: meaning for label, meaning in given.items() if meaning}


def _draft(here: Sitting, proposal: Proposal) -> str:
    screen = here.screen
    screen.show("You gave no prompt, so the optimizer model drafts one:")
    seed = intake.draft_seed(here.jury, proposal)
    while True:
        screen.show(plain(seed, "bold"))
        match screen.ask("Enter takes it, e edits it, q quits, or type your own:") if screen.asks else "":
            case "" | "y" | "Y" | "yes":
                return seed
            case None | "q" | "n" | "no":
                return ""
            case "e":
                seed = edit(seed)
            case str(own):
                seed = own
