"""Whatever people and models write, Slack takes every message and form, and nothing in them is live."""

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from bot.runs import intake
from bot.runs.jury import Jury
from bot.settings import load_settings
from bot.slack.blocks import MESSAGE_BYTES, MOST_MENTIONS, size
from bot.slack.views import card as cards
from bot.slack.views import dialogs, form, result, status
from bot.standin.blocks import accept_blocks, accept_view
from bot.standin.text import pings_in_blocks
from core.errors import InputError
from core.search.audit import Doubt
from core.search.card import Card, CardRow, Side
from core.search.plan import Plan
from core.search.result import Comparison, Result, Trial
from core.seed import read_seed
from core.tables import write_csv
from storage.tables import Account, Ask, Poll, Run, Vote
from storage.values import Form, Order, Outcome, Progress, Setup

quick = settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
PIECES = [
    "word ",
    "other\n",
    "\n\n",
    "<!channel> ",
    "@here ",
    "https://a.invalid ",
    "漢",
    "😀",
    "\x01",
    '"\\',
    " ",
    "x",
]
texts = st.one_of(
    st.text(max_size=30),
    st.builds(
        lambda pieces, times: "".join(pieces) * times,
        st.lists(st.sampled_from(PIECES), max_size=6),
        st.sampled_from([1, 30, 400, 3000]),
    ),
)
rows = st.builds(
    CardRow, text=texts, label=texts, answers=st.tuples(st.none() | texts, texts), explanations=st.tuples(texts, texts)
)
REVIEWERS = tuple(f"U{n:010}" for n in range(MOST_MENTIONS))


@st.composite
def polls(draw):
    a = draw(texts)
    b = draw(st.sampled_from([draw(texts), a + draw(texts), a.replace("word", "term")]))
    card = Card(
        round=1, last_round=5, metric="macro-F1", validation_rows=9, fixes=2, breaks=1, removes_owned_text=True,
        a=Side(node=0, text=a, score=0.5), b=Side(node=1, text=b, score=0.6),
        shifts={draw(texts): 0.2, draw(texts): -0.2}, why=draw(texts), heeded=draw(texts),
        rows=[draw(rows)] * 3, more_rows=[draw(rows)] * 12,
    )  # fmt: skip
    votes = [Vote(voter=voter, choice="ab"[n % 2]) for n, voter in enumerate(REVIEWERS)]
    return Poll(round=1, card=card, votes=votes, closes_at=2e9, closed_at=draw(st.sampled_from([None, 2e9])))


def run_with(text, labels=("a", "b")):
    task = read_seed("Which?", labels, [text])
    setup = Setup(
        file_name=text,
        columns=(text,),
        label_column=1,
        task=task,
        plan=Plan(),
        task_model="m",
        priced=True,
        reviewers=REVIEWERS,
    )
    account = Account(cap_calls=9, cap_tokens=9, cap_usd=9, task_calls=1, optimizer_calls=1, tokens=1, usd=1)
    return Run(
        id="r", owner="U0", setup=setup, progress=Progress(last_round=5), state="waiting", paused=text, account=account
    )


def check_message(blocks):
    accept_blocks(blocks)
    assert size(blocks) <= MESSAGE_BYTES
    assert set(pings_in_blocks(blocks)) <= {f"<@{user}>" for user in ("U0", *REVIEWERS)}


def check_view(view):
    assert pings_in_blocks(accept_view(view, "modal")["blocks"]) == []


@quick
@given(polls(), texts)
def test_cards_and_their_forms(poll, text):
    run, blocks = run_with(text), cards.card_message(run_with(text), poll)
    check_message(blocks)
    check_message(cards.short_card_message(run, poll, not cards.shows_whole_prompts(blocks, poll.card)))
    for draw in (
        dialogs.examples_view,
        dialogs.try_view,
        dialogs.reason_view,
        dialogs.lock_view,
    ):
        check_view(draw(run, poll))
    check_view(dialogs.edit_view(run, poll, "B", 1, poll.card.b.text))


def test_a_card_keeps_old_and_new_words_apart_and_cuts_none_in_two():
    a, b = Side(node=0, text="Which team?", score=0.5), Side(node=1, text="Route everything. " * 900, score=0.6)
    card = Card(
        round=1, last_round=5, metric="macro-F1", validation_rows=9, fixes=2, breaks=1, removes_owned_text=False,
        a=a, b=b, shifts={"a": 0.2}, why="", heeded="", rows=[], more_rows=[],
    )  # fmt: skip
    blocks = cards.card_message(run_with("x"), Poll(round=1, card=card, votes=[]))
    quote = next(block for block in blocks if block.get("block_id") == "prompts")["elements"][-1]
    words = "".join(span["text"] for span in quote["elements"]).split()
    assert set(words) == {"Which", "team?", "Route", "everything.", "[…]"}


@quick
@given(texts, rows)
def test_the_status_the_result_and_answers(text, row):
    run, trial = run_with(text), Trial(score=0.5, answers=["a"], too_long=0, tokens=9, usd=None)
    test = Comparison(metric="macro-f1", seed=trial, final=trial, interval=(0, 0))
    ended = Result(node=1, text=text, messages=[], parameters={}, test=test, headline=test.verdict(), notes=[])
    check_message(status.status_message(run))
    check_message(status.pause_notice(run))
    check_message(status.run_list("Runs", [(run, None)] * 15, ""))
    check_message(result.result_message(run, ended, "F1", other_models=True))
    check_message(result.outcome_message(run, Ask(id="a", asker="U0"), Outcome(text=text, rows=[row])))
    check_view(dialogs.file_view(run, "apply", 5))
    check_view(dialogs.model_view(run, [text, "m"]))


@settings(quick, max_examples=12)
@given(texts, st.sampled_from([2, 500]))
def test_the_label_check(text, count):
    labels = [f"{text[:200]}{n}" for n in range(count)]
    doubts = [Doubt(number, text, labels[0], labels[-1]) for number in range(12)]
    check_view(dialogs.relabel_view(run_with("text", labels), doubts))


@pytest.fixture
def jury(provider):
    jury = Jury(load_settings())
    yield jury
    jury.close()


@quick
@given(texts, texts, st.sampled_from([0, 150]), st.booleans())
def test_the_form_and_the_preview(jury, text, name, more_columns, numeric):
    header = [f"{name[:300]}in", "label", *(f"{name[:300]}{n}" for n in range(more_columns))]
    lines = [[f"{text[:2000]} {n}", f"{'' if numeric else text[:50]}{n % 2}", *"x" * more_columns] for n in range(30)]
    order = Order(seed="Which?", inputs=["0"], label="1", max_usd=100)
    try:
        proposal = intake.propose(jury, "f", "T1", order, "t.csv", write_csv(header, lines))
    except InputError:
        assume(False)
    filled = Form(
        id="f", channel="C1", user="U1", order=Order(seed=text), file="F1", file_name=name, drafted=True, columns=header
    )
    check_view(form.preview_view(filled, proposal))
    check_view(form.form_view(jury.settings, filled, {"r": name}, text))


@quick
@given(texts)
def test_a_prompt_cut_into_text_boxes_joins_up_again(text):
    pieces = dialogs.pieces(text)
    assert "".join(pieces) == text
    assert all(len(piece) <= dialogs.PIECE_CHARACTERS for piece in pieces[::2])
