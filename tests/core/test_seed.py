import json
from pathlib import Path

import pytest

from core.errors import InputError
from core.prompt import Example, transcript
from core.seed import placeholders, read_seed

LABELS = ["billing", "refund"]
TEAMS = ["account", "billing", "product", "refund", "returns", "shipping"]
PRODUCTION = (Path(__file__).parents[2] / "examples" / "production-seed.txt").read_text(encoding="utf-8")
CHAT = [{"role": "system", "content": "Say billing or refund."}, {"role": "user", "content": "Ticket: {{ticket}}"}]


def sent(seed, *inputs, columns=("ticket",), labels=LABELS, **parts):
    task = read_seed(seed, labels, columns)
    return task.fill(task.template(task.seed.but(**parts)), inputs)


def test_a_bare_question_gets_the_labels_and_examples_as_turns():
    assert sent("Which team?\n", "ROW", examples=(Example(row=2, inputs=("Pay me",), label="refund"),)) == [
        {
            "role": "system",
            "content": "Which team?\n\nAnswer with exactly one of these labels and nothing else: billing, refund",
        },
        {"role": "user", "content": "Pay me"},
        {"role": "assistant", "content": "refund"},
        {"role": "user", "content": "ROW"},
    ]


def test_a_production_seed_is_sent_as_it_is_and_additions_come_before_the_row():
    assert sent(PRODUCTION, "ROW", labels=TEAMS) == [
        {"role": "user", "content": PRODUCTION.replace("{{ticket}}", "ROW")}
    ]
    [message] = sent(PRODUCTION, "{{ticket}}", labels=TEAMS, instruction="NEW RULE")
    assert message["content"] == PRODUCTION.replace("# Ticket\n", "# Further rules\n\nNEW RULE\n\n# Ticket\n")
    assert read_seed(PRODUCTION, TEAMS, ["text"]).describe_answer() == (
        'The label is read from the field "team" of the JSON answer. Each row goes in place of {{ticket}}.'
    )


@pytest.mark.parametrize(
    "mark",
    [
        *("{{body}}", "{{ body }}", "{{{body}}}", "{{ mail.body | trim }}", "{{$body}}", "{$BODY}", "${body}"),
        *("{body}", "{customer message}", "%(body)s", "$ticket", "<<ticket>>", "[[ticket]]", "[INSERT TEXT HERE]"),
    ],
)
def test_placeholder_styles(mark):
    assert sent(f"Is <t>{mark}</t> billing or refund?", "ROW") == [
        {"role": "user", "content": "Is <t>ROW</t> billing or refund?"}
    ]


@pytest.mark.parametrize("text", ["{label}", "{billing or refund}", "{refund}", "{}", "[REDACTED]", "$5 or $USD"])
def test_other_braces_are_no_placeholder(text):
    system, user = sent(f"Which team? Mind {text}.", "ROW")
    assert text in system["content"] and user["content"] == "ROW"


@pytest.mark.parametrize("row", ["{{ticket}}", "{input} {0} {", r"\1 \g<0> %s $ticket"])
def test_braces_in_rows_and_examples_are_only_braces(row):
    assert sent("billing or refund? {{ticket}}", row)[0]["content"] == f"billing or refund? {row}"
    for seed in ("Which team?", "billing or refund? {{ticket}}"):
        assert (
            transcript(sent(seed, "ROW", examples=(Example(row=2, inputs=(row,), label="refund"),))).count("ROW") == 1
        )


@pytest.mark.parametrize(
    ("seed", "columns", "text"),
    [
        ("billing, refund: {{Body}} / {{the_title}}", ("The Title", "body"), "billing, refund: two / one"),
        ("billing, refund: {a} / {b} / {a}", (0, 1), "billing, refund: one / two / one"),
        ("billing, refund: {question} / {answer}", ("question", "answer"), "billing, refund: one / two"),
        ("billing, refund: {a} {b} for {shop}", ("a", "b"), "billing, refund: one two for {shop}"),
        ("billing, refund: {{mail}}", ("title", "body"), "billing, refund: title: one\nbody: two"),
        ("Which team?", ("title", "body"), "title: one\nbody: two"),
    ],
)
def test_several_input_columns(seed, columns, text):
    assert sent(seed, "one", "two", columns=columns)[-1]["content"] == text


@pytest.mark.parametrize(
    "seed",
    [
        json.dumps(CHAT),
        f"```json\n// Ours.\n{json.dumps(CHAT)}\n```\n",
        "\ufeff" + json.dumps({"model": "m", "messages": CHAT}, indent=2),
        json.dumps({"system": CHAT[0]["content"], "messages": CHAT[1:]}),
        json.dumps([{**turn, "content": [{"type": "text", "text": turn["content"]}]} for turn in CHAT]),
        transcript(CHAT),
        transcript(CHAT).replace("\n", "\r\n"),
    ],
)
def test_message_lists_keep_their_roles(seed):
    assert sent(seed, "{{ticket}}") == CHAT
    assert placeholders(seed) == {"{{ticket}}": "ticket"}


def test_additions_never_go_into_the_owners_example_turns():
    turns = [{"role": "user", "content": "Pay me"}, {"role": "assistant", "content": "refund"}, CHAT[1]]
    messages = sent(json.dumps(turns), "ROW", instruction="NEW RULE")
    assert messages[:2] == turns[:2] and messages[2]["content"].startswith("NEW RULE")


@pytest.mark.parametrize(
    ("answer", "field"),
    [
        ('Reply as {"why": "...", "queue": "billing"}', "queue"),
        ('Reply as {{"queue": "billing|refund", "score": 0.5}}', "queue"),
        ("Reply in JSON with the keys `reasoning` and `category`.", "category"),
        ('Reply in JSON: {"result": {"queue": "refund"}, "note": "asks for a refund of the fee"}', "queue"),
        (json.dumps({"properties": {"queue": {"type": "string", "enum": LABELS}}}, indent=2), "queue"),
        ('Teams: {"refund": "a refund, never billing"}. Name the team.', None),
        ('Give the "label" alone. Do not use JSON.', None),
    ],
)
def test_the_answers_field_is_found(answer, field):
    assert read_seed(f"Route this: {{text}}\n{answer}", LABELS, ["text"]).field == field


def test_labels_that_the_seed_does_not_name_are_added():
    [message] = sent('Reply as {"category": "..."}\n\n{text}', "ROW", labels=["food, drink", "toys"])
    assert message["content"] == 'Reply as {"category": "..."}\n\n"category" must be one of: "food, drink", toys\n\nROW'


def test_cases_added_to_an_owners_text_do_not_pose_as_whole_definitions():
    added = {"definitions": {"refund": "Also price differences."}}
    assert "More on the labels:\n- refund: Also" in sent("Route this: {{ticket}}", "ROW", **added)[0]["content"]
    assert "What the labels mean:\n- refund: Also" in sent("Which team?", "ROW", **added)[0]["content"]


def test_numeric_labels_come_with_their_meanings():
    task = read_seed("Is it good?", ["0", "1"], ["text"], meanings={"0": "bad", "1": "good"})
    assert "- 0: bad\n- 1: good" in task.template(task.seed)[0]["content"]


@pytest.mark.parametrize(
    ("seed", "message"),
    [
        ("\ufeff \n", "empty"),
        ("x" * 100_001, "limit is 100,000"),
        ('[{"role": "tool", "content": "x"}]', "list of messages"),
        ('[{"role": "user", "content": null}]', "list of messages"),
        (str(CHAT), "not valid JSON"),
        (json.dumps({"messages": CHAT}).replace("}]", "},]"), "not valid JSON"),
        ("For {{company}}: {{ticket}}", "write fixed values"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_fix(seed, message):
    with pytest.raises(InputError, match=message):
        read_seed(seed, LABELS, ["ticket"])
