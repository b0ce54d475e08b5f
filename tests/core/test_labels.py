import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.labels import LabelReader, json_objects

SPAM = ["spam", "not_spam"]
TEAMS = ["billing", "refund", "shipping"]
LETTERS = ["A", "B", "C"]
STARS = ["1", "2", "3", "4", "5"]


@pytest.mark.parametrize(
    "reply",
    [
        "not_spam",
        "NOT_SPAM",
        "Not spam.",
        "not-spam",
        "\n not_spam \n",
        '"not_spam".',
        "**Not Spam**",
        "`not_spam`",
        "“not_spam”",
        "- not_spam",
        "Label: not_spam",
        "**Label:** not spam",
        "This message is not spam.",
        "It looks like spam at first, but the sender is known.\n\nFinal answer: not_spam",
        "It has spam words. Still, it is a receipt.\nnot_spam",
        "not_spam\n\nIt has none of the marks of spam.",
        "not_spam, though it mentions a prize, as spam does",
        "not_spam\n\nText: WIN NOW\nLabel: spam",
        "Label: not_spam\n\nText: WIN NOW\nLabel: spam",
        "<think>spam? It could be spam.</think>\nnot_spam",
        "spam, maybe</think>not_spam",
        "<reasoning>It resembles spam.</reasoning><answer>not_spam</answer>",
        r"Between spam and not_spam I choose \boxed{not_spam}",
        '{"label": "not_spam"}',
        '```json\n{"reason": "no sign of spam", "label": "Not_Spam"}\n```',
        '{"result": {"labels": ["not_spam"]}}',
        '{"label": "not_spam", "runner_up": "spam"}',
        "{'label': 'not_spam'}",
        '{"label": "not_spam", "reason": "cut o',
    ],
)
def test_not_spam_is_never_taken_for_spam(reply):
    assert LabelReader(SPAM).read(reply) == "not_spam"


@pytest.mark.parametrize(
    ("labels", "reply", "label"),
    [
        (SPAM, "Spam!", "spam"),
        (TEAMS, "This is not billing; it belongs to refund.", "refund"),
        (TEAMS, "Refund rather than billing", "refund"),
        (TEAMS, "The category is refund, since billing was right.", "refund"),
        (LETTERS, "(B)", "B"),
        (LETTERS, "B) a penguin", "B"),
        (LETTERS, "A penguin that old can only be C.", "C"),
        (LETTERS, "The answer is (A).", "A"),
        (["(A)", "(B)"], "B", "(B)"),
        (STARS, "4.0", "4"),
        (STARS, "I would give it 4/5.", "4"),
        (STARS, "4 out of 5", "4"),
        (["0", "1"], '{"label": 1, "doubt": 0}', "1"),
        (["-1", "1"], "It is -1.", "-1"),
        (["True", "False"], '{"answer": false}', "False"),
        (["yes", "no"], "No, she did not cause it.", "no"),
        (["yes", "no"], "There is no doubt, so yes", "yes"),
        (["C", "C++", "C#"], "It is written in C++.", "C++"),
        (["positive", "very positive"], "I find it very positive", "very positive"),
        (["entailment", "non-entailment"], "So this is non-entailment.", "non-entailment"),
        (["a_b", "a-b"], "a-b", "a-b"),
        (["好评", "差评"], "这条评价是差评。", "差评"),
        (["Köln", "Straße"], "STRASSE", "Straße"),
        (["👍", "👎"], "👎", "👎"),
    ],
)
def test_label_is_found(labels, reply, label):
    assert LabelReader(labels).read(reply) == label


@pytest.mark.parametrize(
    ("labels", "reply"),
    [
        (TEAMS, ""),
        (TEAMS, "I cannot help with that."),
        (TEAMS, "billing or refund"),
        (TEAMS, "billing, refund"),
        (TEAMS, "refundable"),
        (TEAMS, "<think>It is surely billing"),
        (SPAM, "This isn't spam"),
        (SPAM, "This is not really spam."),
        (SPAM, "It does not appear to be spam."),
        (SPAM, "I don't think this is spam."),
        (SPAM, "non-spam"),
        (SPAM, '{"spam": false}'),
        (["spam", "ham"], "not_spam"),
        (["yes", "no"], "I have no idea."),
        (STARS, "3.5"),
        (STARS, "12"),
        (["好评", "差评"], "这不是好评"),
    ],
)
def test_reply_with_no_label_is_counted_as_that(labels, reply):
    assert LabelReader(labels).read(reply) is None


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ('{"team": "refund", "summary": "billing"}', "refund"),
        ('Here it is:\n```json\n{"route": {"team": "Refund"}}\n```', "refund"),
        ('{"team": "refund", "summary": "two\nlines"}', "refund"),
        ('{"team": "sales", "summary": "refund"}', None),
        ('{"team": ["refund", "billing"]}', None),
        ('{"team": "refund", "summ', None),
        ("refund", None),
    ],
)
def test_only_the_owners_field_counts(reply, label):
    assert LabelReader(TEAMS, "team").read(reply) == label


def test_json_objects_are_found_among_other_braces():
    assert list(json_objects('{x} {"a": {"b": 1}} and {{"c": 2}}')) == [{"a": {"b": 1}}, {"c": 2}]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text("abAB1 _-.+(é好", min_size=1).map(str.strip).filter(bool), min_size=2, unique_by=str.casefold))
def test_every_label_reads_as_itself(labels):
    assert list(map(LabelReader(labels).read, labels)) == labels
    assert list(map(LabelReader(labels, "x").read, (json.dumps({"x": label}) for label in labels))) == labels


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'{}":,.\n\x1c ', "label", "spam", "not ", "</think>", "<answer>"])).map("".join))
def test_any_reply_gives_a_label_or_none(reply):
    assert LabelReader(SPAM).read(reply) in (*SPAM, None)
