import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from benchmarks.coverage import Pair, coverage
from core.scores import fixes_and_breaks, interval, per_label, score


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from([*"abcde", None])), min_size=1))
def test_scores_agree_with_scikit_learn(pairs):
    gold, answers = zip(*pairs, strict=True)
    given_, options = [answer or "no label" for answer in answers], {"labels": sorted(set(gold)), "zero_division": 0}
    assert score("accuracy", gold, answers) == pytest.approx(metrics.accuracy_score(gold, given_))
    for average in ("macro", "weighted"):
        expected = metrics.f1_score(gold, given_, average=average, **options)
        assert score(f"{average}-f1", gold, answers) == pytest.approx(expected)
    by_label = zip(*metrics.precision_recall_fscore_support(gold, given_, average=None, **options), strict=True)
    assert per_label(gold, answers) == dict(zip(options["labels"], map(pytest.approx, by_label), strict=True))


def test_fixes_and_breaks_are_counted_on_equal_rows():
    assert fixes_and_breaks("aaaab", ["b", None, "a", "a", "a"], ["a", "a", None, "a", "a"]) == (2, 1)


@pytest.mark.parametrize("metric", ["macro-f1", "weighted-f1", "accuracy"])
@pytest.mark.parametrize(("rows", "labels"), [(20, 2), (20, 77), (300, 77)])
def test_interval_covers_the_truth(metric, rows, labels):
    assert coverage(metric, rows, labels, Pair(0.4, 0.85, 0.5), trials=100)[0] >= 0.9


def test_prompts_that_agree_on_few_rows_are_not_proved_equal():
    low, high = interval("accuracy", "ab" * 10, "ab" * 10, "ab" * 10)
    assert low == -high < -0.1


def test_interval_is_paired_and_repeatable():
    gold, before, after = "ab" * 100, "ba" * 50 + "ab" * 50, "ba" * 42 + "ab" * 58
    low, high = interval("macro-f1", gold, before, after)
    assert 0.03 < low < 0.08 < high < 0.13  # Unpaired, 16 more rows of 200 would be within chance.
    assert interval("macro-f1", gold, after, before) == (-high, -low)
