"""From the command or the shortcut, through the form and the preview, to a run."""

import re
from typing import Any

from bot.endpoints import offered_models
from bot.runs import intake
from bot.runs.jury import new_id
from bot.slack.access import check_may_start, run_for
from bot.slack.blocks import Block, actions, button
from bot.slack.desk import INVITE, error_code
from bot.slack.download import download
from bot.slack.inputs import INPUT_CHARACTERS, FieldError, notice
from bot.slack.posts import STATUS
from bot.slack.router import Router, later
from bot.slack.views.form import CHECKING, TITLE, form_view, preview_view
from bot.slack.visit import Visit, explain
from core.errors import InputError
from core.tables import ColumnsUnclear, decode
from core.text import clip
from storage.tables import Post
from storage.values import Form, Order

TOO_LONG = "That prompt is too long for this form. Give it as a text file."


def register(router: Router) -> None:
    router.shortcut("optimize_file", _from_message)
    router.submit("form", _submit_form)
    router.submit("preview", _submit_preview)
    router.click("change", lambda visit: visit.show(_view(visit, _stored(visit))))
    router.click("reopen", _reopen)


def open_form(visit: Visit, seed: str = "", file: dict[str, Any] | None = None) -> None:
    check_may_start(visit, channel := str(visit.channel))
    fits = len(seed) <= INPUT_CHARACTERS
    form = Form(id=new_id(), channel=channel, user=visit.user, order=Order(seed=seed if fits else ""))
    if file:
        form.file, form.file_name = file["id"], file.get("name") or "table"
        visit.jury.runs.keep_form(form)
    view_id = visit.open(_view(visit, form, "" if fits else TOO_LONG))  # First, since the trigger lasts only 3 s.
    try:
        visit.desk.check_invited(channel)
    except InputError as error:
        visit.show(notice(TITLE, str(error)), view_id)


def _reopen(visit: Visit) -> None:
    form = _stored(visit).model_copy(update={"id": new_id()})  # The button may be used again after a run has started.
    visit.jury.runs.keep_form(form)
    visit.open(_view(visit, form))


def _from_message(visit: Visit) -> None:
    if not (files := visit.body["message"].get("files")):
        raise InputError(f"That message has no file. Choose one that has, or type {visit.jury.settings.command}.")
    tables = [file for file in files if re.search(r"\.(csv|tsv|xlsx|jsonl)$", file.get("name") or "", re.I)]
    open_form(visit, file=(tables or files)[0])


def _submit_form(visit: Visit) -> Block:
    (id, channel), values = visit.target, visit.values
    check_may_start(visit, channel)
    form = visit.jury.runs.form(id) or Form(id=id, channel=channel, user=visit.user)
    if len([name for name in ("seed", "seed_file", "earlier") if values.get(name)]) > 1:
        raise FieldError("seed", "Give one prompt: typed, as a file, or from an earlier run.")
    if values["file"]:
        form.file, form.file_name = values["file"][0]["id"], values["file"][0].get("name") or "table"
        form.order, form.columns = Order(), ()
    elif form.columns:
        _take_columns(form, values)
    if values["seed_file"] or values["seed"] or values.get("earlier"):
        form.seed_file = values["seed_file"][0]["id"] if values["seed_file"] else None
    form.drafted = False
    form.order = Order(
        **form.order.model_dump(include={"inputs", "label", "meanings"}),
        seed=values["seed"] or "",
        earlier_run=values.get("earlier"),
        reviewers=values["reviewers"] or [],
        review=values["review"],
        model=offered_models(visit.jury.settings)[int(values.get("model") or 0)],
        max_usd=values.get("usd"),
        max_calls=values.get("calls"),
    )
    return _check(visit, form)


def _submit_preview(visit: Visit) -> Block | None:
    form, values = _stored(visit), visit.values
    check_may_start(visit, form.channel)
    if form.drafted:
        form.order.seed = values["seed"]
    lines = re.findall(r"^\s*(\S+?)\s*[=:][^\S\n]*(\S.*)$", values.get("meanings") or "", re.M)
    form.order.meanings = {label: meaning.strip() for label, meaning in lines}
    shown = form.order.inputs, form.order.label
    _take_columns(form, values)
    if (form.order.inputs, form.order.label) != shown:
        return _check(visit, form)
    visit.jury.runs.keep_form(form)
    later(visit.desk.slow, visit, lambda _: _start(visit, form))
    return None


def _take_columns(form: Form, values: dict[str, Any]) -> None:
    form.order.inputs = [str(form.columns[int(place)]) for place in values.get("inputs") or []]
    form.order.label = str(form.columns[int(values["label"])]) if values.get("label") else None


def _check(visit: Visit, form: Form) -> Block:
    visit.jury.runs.keep_form(form)
    later(visit.desk.slow, visit, lambda _: _preview(visit, form))
    return CHECKING


def _preview(visit: Visit, form: Form) -> None:
    try:
        _check_people(visit, form)
        proposal = _propose(visit, form)
        if not proposal.order.seed:
            visit.show(notice(TITLE, "Drafting a first prompt from your rows…"))
            form.order.seed, form.drafted = intake.draft_seed(visit.jury, proposal), True
        table, order = proposal.table, form.order
        form.columns, order.inputs, order.label = (
            table.columns,
            list(map(str, table.input_columns)),
            str(table.label_column),
        )
        view = preview_view(form, proposal)
    except Exception as error:
        form.columns = error.columns if isinstance(error, ColumnsUnclear) else form.columns
        view = _view(visit, form, explain(error))
    visit.jury.runs.keep_form(form)
    visit.show(view)


def _check_people(visit: Visit, form: Form) -> None:
    visit.desk.check_invited(form.channel)
    if form.order.reviewers and (members := visit.desk.members(form.channel)) and set(form.order.reviewers) - members:
        raise InputError("A reviewer is not in this channel, and would never see the cards. Invite or remove them.")


def _propose(visit: Visit, form: Form) -> intake.Proposal:
    client, order = visit.desk.client, form.order
    if order.earlier_run and run_for(visit, "see", order.earlier_run).channel != form.channel:
        raise InputError("A run can start only from a result in its own channel.")
    if form.seed_file:
        order = order.model_copy(update={"seed": decode(download(client, form.seed_file))})
    raw = download(client, str(form.file))
    return intake.propose(visit.jury, form.id, visit.desk.workspace, order, form.file_name, raw)


def _start(visit: Visit, form: Form) -> None:
    jury = visit.jury
    try:
        proposal = _propose(visit, form)
        if jury.runs.newest(id=form.id):
            return  # Slack delivered the form twice.
        # Nothing is spent on a run that could not be shown.
        root = visit.desk.client.chat_postMessage(channel=form.channel, text="Starting a run…")
        intake.start(jury, proposal, form.user, form.channel)
    except Exception as error:
        uninvited = "channel" in error_code(error)
        why = INVITE if uninvited else explain(error)
        visit.tell(f"Your run did not start. {why}", actions(button("Open the form again", "reopen", form.id)))
        return
    jury.agenda.keep_post(Post(run_id=form.id, key=STATUS, ts=root["ts"], digest=""))
    jury.agenda.mark_shown(form.id, 0, 0)


def _stored(visit: Visit) -> Form:
    form = visit.jury.runs.form(visit.target[0])
    if form is None or form.user != visit.user:
        raise InputError(f"This form has expired. Type {visit.jury.settings.command} to start again.")
    return form


def _view(visit: Visit, form: Form, problem: str = "") -> Block:
    finished = visit.jury.runs.newest(states=["finished"], workspace=visit.desk.workspace, channel=form.channel)
    earlier = {run.id: f"{clip(run.setup.file_name, 50)} (run {run.id})" for run in finished}
    return form_view(visit.jury.settings, form, earlier, problem)
