import random
from difflib import SequenceMatcher

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.diff import MOST_PIECES, Span, changed_passages, diff

texts = st.lists(st.sampled_from(["a", "the", " ", ". ", "\n", "\n\n", "\r", "\u3000", "好", "。"])).map("".join)


def spelled(spans):
    return tuple("".join(text for kind, text in spans if kind != other) for other in ("added", "removed"))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(texts, texts, texts)
def test_diff_spells_both_texts(shared, old, new):
    old, new = shared + old + shared, shared + new + shared
    assert spelled(diff(old, new)) == (old, new)


def test_a_small_change_is_shown_by_word_and_a_rewrite_whole():
    assert diff("Pick the best team now", "Pick the right team now") == [
        ("same", "Pick the "),
        ("removed", "best "),
        ("added", "right "),
        ("same", "team now"),
    ]
    old, new = "Which is the team?", "Route every ticket to the queue that fits."
    assert diff(old, new) == [("removed", old), ("added", new)]


@pytest.mark.parametrize("question", ["Which team?", "Pick a team"])
def test_text_that_only_grows_loses_nothing(question):
    old = f"{question}\n\nAnswer with one: a, b"
    new = f"{question} {'Go by the wish. ' * 6}\n\nAnswer with one: a, b\n\nExamples: {'x ' * 50}"
    assert [span.kind for span in diff(old, new)] == ["same", "added", "same", "added"]


@pytest.mark.parametrize("joint", [" ", ". ", "\n", "\n\n"])
def test_one_changed_word_is_found_in_100_000_characters(joint):
    old = joint.join(f"word{number}" for number in range(11_000))
    spans = diff(old, old.replace("word5000", "new"))
    assert [span.text.strip(". \n") for span in spans if span.kind != "same"] == ["word5000", "new"]
    assert sum(len(span.text) for span in changed_passages(spans)) < 200


@pytest.mark.parametrize("joint", [" ", "\n"])
def test_the_quadratic_matcher_never_gets_a_long_text(joint, monkeypatch):
    def bounded(junk, old, new):
        assert max(len(old), len(new)) <= MOST_PIECES
        return SequenceMatcher(junk, old, new)

    monkeypatch.setattr("core.diff.SequenceMatcher", bounded)
    old, new = (joint.join(random.Random(seed).choices("abc", k=50_000)) for seed in (1, 2))
    assert spelled(diff(old, new)) == (old, new)


def test_passages_keep_whole_words_around_each_change():
    spans = [Span("same", "one two " * 20), Span("added", "NEW "), Span("same", "six ten " * 20)]
    assert "".join(text for _, text in changed_passages(spans, 10)) == " […] one two NEW six ten  […] "
