"""The form that starts a run, and its preview."""

from collections.abc import Mapping, Sequence

from bot.endpoints import is_free, is_priced, models_for, offered_models
from bot.runs.intake import Proposal
from bot.runs.overview import column_name, has_numeric_labels
from bot.runs.wording import proposal_facts
from bot.settings import Settings
from bot.slack.blocks import MOST_MENTIONS, Block, actions, bold, button, facts, note, paragraph
from bot.slack.inputs import field, file_box, modal, notice, number_box, people, select, several, text_box
from core.text import clip, dollars
from storage.values import Form

TITLE = "Optimize a prompt"
REVIEWS = {"every-round": "Every round", "when-close": "Only when the scores are close", "never": "Never"}
CHECKING = notice(TITLE, "Reading your file…")


def form_view(settings: Settings, form: Form, earlier: Mapping[str, str], problem: str = "") -> Block:
    """`earlier` names the runs to start from, by id."""
    order, offered = form.order, offered_models(settings)
    kept = f"Leave this empty to keep {form.file_name}." if form.file else ""
    blocks = [paragraph(bold(clip(problem, 2000)))] if problem else []
    blocks.append(
        field(
            "file",
            "Labelled rows",
            file_box(),
            kept or "CSV, TSV, xlsx or JSONL, with a text and its label in each row.",
            optional=bool(kept),
        )
    )
    if form.columns:
        blocks += _column_fields(form, optional=True)
    kept = "Leave this empty to keep the one that you gave." if form.seed_file else ""
    blocks += [
        field(
            "seed",
            "Your prompt",
            text_box(order.seed),
            "One sentence is enough. Leave it empty and I will draft one.",
            optional=True,
        ),
        field("seed_file", "Or a long prompt, as a text file", file_box(), kept, optional=True),
    ]
    if earlier:
        blocks.append(field("earlier", "Or an earlier run's result", select(earlier, order.earlier_run), optional=True))
    blocks += [
        field(
            "reviewers",
            "Reviewers",
            people(order.reviewers, MOST_MENTIONS),
            "A majority of them decides each card. With none, the first vote does.",
            optional=True,
        ),
        field("review", "Ask for votes", select(REVIEWS, order.review or "every-round")),
    ]
    if len(offered) > 1:
        blocks.append(
            field("model", "Model that will run the prompt", models_select(offered, order.model or offered[0]))
        )
    if is_priced(models := models_for(settings)) and not is_free(models):
        hint = f"The run never spends more. The default is {dollars(settings.run_usd)}."
        blocks.append(field("usd", "Budget in USD", number_box(order.max_usd, whole=False), hint, optional=True))
    else:
        blocks.append(field("calls", "Budget in model calls", number_box(order.max_calls, whole=True), optional=True))
    return modal(TITLE, blocks, "Preview", "form", form.id, form.channel)


def preview_view(form: Form, proposal: Proposal) -> Block:
    table = proposal.table
    blocks = [paragraph(bold(clip(form.file_name, 100))), facts(proposal_facts(proposal), 1500)]
    if form.drafted:
        hint = "You gave none, so a model drafted this. Change it as you like."
        blocks.append(field("seed", "First prompt", text_box(form.order.seed), hint))
    if has_numeric_labels(table):
        lines = "\n".join(f"{label} = {form.order.meanings.get(label, '')}" for label in sorted(table.label_counts))
        hint = "The model does better when it knows. For example: 1 = spam"
        blocks.append(field("meanings", "What does each label mean?", text_box(lines), hint, optional=True))
    blocks += [
        {"type": "divider"},
        *_column_fields(form, optional=False),
        note("If you change a column, you will see the preview again before anything starts."),
        actions(button("Change something else", "change", form.id)),
    ]
    return modal("Check, then start", blocks, "Start", "preview", form.id)


def models_select(offered: Sequence[str], chosen: str | None) -> Block:
    """Options go by place, since a name may be too long for a value."""
    place = str(offered.index(chosen)) if chosen in offered else None
    return select({str(place): name for place, name in enumerate(offered)}, place)


def _column_fields(form: Form, optional: bool) -> list[Block]:
    options = {str(place): column_name(column) for place, column in enumerate(form.columns)}
    places = {str(column): str(place) for place, column in enumerate(form.columns)}
    inputs = several("multi_static_select", options, [places[name] for name in form.order.inputs])
    return [
        field("inputs", "Input columns", inputs, optional=optional),
        field("label", "Label column", select(options, places.get(form.order.label or "")), optional=optional),
    ]
