"""The run's one message in the channel, and lists of runs."""

from collections.abc import Sequence

from bot.runs.wording import run_facts, state_text
from bot.slack.blocks import Block, actions, bold, button, facts, header, mentions, note, paragraph, rich, spans
from core.text import clip
from storage.tables import Run

CANCELLING = "This stops the run with no result. Finish now gives you one."
FINISHING = "The votes that are in decide the open card, or else the scores do. The winner is then tested."


def status_message(run: Run) -> list[Block]:
    return [
        paragraph(
            bold(f"Optimizing a prompt for {clip(run.setup.file_name, 80)}"), ", started by ", *mentions([run.owner])
        ),
        facts(run_facts(run)),
        actions(*_controls(run)),
        note(f"Run {run.id}. Cards and the result are in the thread."),
    ]


def pause_notice(run: Run) -> list[Block]:
    return [
        paragraph(*mentions([run.owner]), f"The run is paused. {clip(run.paused or '', 600)}"),
        actions(button("Resume", "resume", run.id, style="primary"), _finish_button(run)),
    ]


def run_list(title: str, runs: Sequence[tuple[Run, str | None]], otherwise: str) -> list[Block]:
    """Each run comes with a link to the message that matters."""
    lines = []
    for run, url in runs:
        name = clip(run.setup.file_name, 60)
        link = {"type": "link", "url": url, "text": name} if url else name
        lines.append(spans("section", link, f"  {state_text(run)} (run {run.id})"))
    return [header(title), rich(*lines) if lines else paragraph(otherwise)]


def help_text(command: str) -> list[Block]:
    uses = {
        command: "Start a run from a labelled table (CSV, TSV, xlsx or JSONL) and, if you have one, a prompt.",
        f"{command} list": "This channel's runs.",
        f"{command} status": "How the newest run here is doing. Add a run's id for another.",
        f"{command} cancel": "Stop your run here. Add a run's id if you have several.",
    }
    return [
        paragraph("I search for better prompts and post them as cards. Your votes steer the search."),
        facts(uses.items()),
        note('For a file that is already in the channel, choose "Optimize a prompt" in its message\'s menu.'),
    ]


def _controls(run: Run) -> list[Block]:
    if run.is_over:
        warning = "This deletes the run's rows, votes and stored replies for good. Messages and files stay in Slack."
        return [button("Delete", "delete", run.id, confirm=warning)]
    return [
        button("Resume", "resume", run.id, style="primary") if run.paused else button("Pause", "pause", run.id),
        _finish_button(run),
        button("Add budget", "budget", run.id),
        *([] if run.result else [button("Cancel", "cancel", run.id, confirm=CANCELLING)]),
    ]


def _finish_button(run: Run) -> Block:
    return button("Finish now", "finish", run.id, confirm=FINISHING if run.open_card else "")
