import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.rows import Row, input_key, quoted_rows
from core.split import MOST_ROWS, SHARES, digest, sample, split
from core.tables import read_table

quick = settings(max_examples=25, derandomize=True, deadline=None)
sizes = st.lists(st.integers(1, 80), max_size=6).map(lambda more: [12, 12, *more])
seeds = st.integers(0, 1000)


def make(counts):
    labels = [f"label{place}" for place, count in enumerate(counts) for _ in range(count)]
    return [Row(number, (f"text number {number}",), label) for number, label in enumerate(labels, 1)]


def deal(rows, seed=0, prompt="", inherited=None, metric="macro-f1"):
    return split(sample(rows, seed, metric), prompt, inherited or {}, metric)


def places(parts):
    return {digest(row): part for part in SHARES for row in getattr(parts, part)}


def count(rows):
    return Counter(row.label for row in rows)


@quick
@given(sizes, seeds)
def test_each_row_is_dealt_once_and_each_part_has_its_share_of_each_label(counts, seed):
    parts = deal(rows := make(counts), seed)
    assert sorted(parts.train + parts.validation + parts.test) == rows
    for part, share in SHARES.items():
        dealt = count(getattr(parts, part))
        assert all(abs(dealt[label] - share * total) <= 1 for label, total in count(rows).items())


@quick
@given(sizes, seeds)
def test_every_prefix_is_stratified(counts, seed):
    rows = deal(make(counts), seed).validation
    totals = count(rows)
    assert count(rows[: len(totals)]).keys() == totals.keys()
    for length in range(1, len(rows)):
        reached = [(count(rows[:length])[label], total) for label, total in totals.items()]
        assert max((seen - 1) / total for seen, total in reached) <= min(seen / total for seen, total in reached)


@quick
@given(sizes, seeds, st.sampled_from(["accuracy", "weighted-f1"]))
def test_metrics_that_count_rows_see_each_label_in_proportion(counts, seed, metric):
    rows = deal(make(counts), seed, metric=metric).test
    totals = count(rows)
    for length in range(1, len(rows)):
        seen = count(rows[:length])
        assert all(abs(seen[label] - length * total / len(rows)) <= 2 for label, total in totals.items())


@pytest.mark.parametrize("common", [1300, 13_000])
@pytest.mark.parametrize("length", [40, 70, 300])
def test_many_rare_labels_do_not_crowd_out_a_common_one(common, length):
    rows = make([common, *[8] * 77])
    share = common / len(rows)
    by_rows, by_labels = deal(rows, metric="accuracy"), deal(rows)
    for part in ("validation", "test"):
        assert count(getattr(by_rows, part)[:length])["label0"] / length == pytest.approx(share, abs=0.05)
        assert count(getattr(by_labels, part)[:length])["label0"] / length > 0.25
    assert len(count(by_labels.test[:154])) == 78


def test_the_seed_decides_the_split_and_the_order_of_the_file_does_not():
    rows = make([40, 30, 20])
    assert deal(rows) == deal(random.Random(0).sample(rows, len(rows)))
    assert places(deal(rows, 1)) != places(deal(rows, 2))


@quick
@given(st.lists(st.integers(0, 39), max_size=60), seeds)
def test_equal_inputs_stay_in_one_part(repeats, seed):
    lines = [f"the text {n},{'ab'[n % 2]}" for n in range(40)] + [f"The  TEXT {n} ,{'ab'[n % 2]}" for n in repeats]
    parts = deal(read_table("\n".join(["text,label", *lines]).encode(), "t.csv").rows, seed)
    keys = [input_key(row.inputs) for row in parts.train + parts.validation + parts.test]
    assert len(keys) == len(set(keys)) == 40


@quick
@given(sizes, seeds)
def test_a_later_run_inherits_the_parts_even_with_more_rows_and_other_spellings(counts, seed):
    earlier = places(deal(make([12, 12])))
    later = [row._replace(inputs=(row.text.upper(),)) for row in make(counts)]
    assert places(deal(later, seed, inherited=earlier)).items() >= earlier.items()


@quick
@given(st.sets(st.integers(0, 79), max_size=10), seeds)
def test_quoted_rows_go_to_train_whatever_they_inherit(chosen, seed):
    rows = make([40, 40])
    prompt = "".join(f'\\n"{rows[place].text.title()}!" → x' for place in chosen)
    dealt = places(deal(rows, seed, prompt, places(deal(rows))))
    assert all(dealt[digest(rows[place])] == "train" for place in chosen)


@pytest.mark.parametrize(
    ("inputs", "quoted"),
    [(("My card",), True), (("y car",), False), (("my card", "a pin"), False), (("很好",), True), (("?",), False)],
)
def test_a_quote_is_the_whole_input_in_whole_words(inputs, quoted):
    assert bool(quoted_rows([Row(1, inputs, "x")], "Is “my  card” lost? 味道很好吃")) == quoted


@pytest.mark.parametrize("cut", [300, 303, 699])
def test_a_long_row_is_quoted_by_its_opening(cut):
    rows = [Row(number, (f"Story {number} " + "goes on and on " * 80,), "x") for number in range(9)]
    assert quoted_rows(rows, f"Example: {rows[4].text[:cut]}… Label: x") == {4}


def test_an_opening_that_many_rows_share_quotes_none_of_them():
    form = "Read this form with care. " * 40
    rows = [Row(number, (f"{form}Case {number}.",), "x") for number in range(9)]
    assert quoted_rows(rows, form) == set()
    assert quoted_rows(rows, rows[4].text) == {4}


@quick
@given(st.lists(st.integers(1, 12), max_size=4), seeds)
def test_few_rows_take_turns_in_folds_and_a_lone_row_is_never_scored(more, seed):
    parts = deal(rows := make([12, 12, 1, *more]), seed)
    rounds = [parts.for_round(number) for number in (1, 2, 3)]
    lone = {row for row in rows if count(rows)[row.label] == 1}
    pool = set(parts.train + parts.validation)
    assert parts.uses_folds and lone <= set(parts.train)
    assert all(sorted(learning + ranking) == sorted(pool) for learning, ranking in rounds)
    assert Counter(row for _, ranking in rounds for row in ranking) == dict.fromkeys(pool - lone, 2)


def test_enough_rows_need_no_folds():
    parts = deal(make([60, 60]))
    assert parts.for_round(2) == (parts.train, parts.validation)


def test_many_rows_are_sampled_by_label_and_rare_labels_survive():
    kept = count(sample(make([15_000, 4_989, 10, 1]), 0))
    assert kept == {"label0": MOST_ROWS * 3 // 4, "label1": 498, "label2": 6, "label3": 1}


@pytest.mark.parametrize(("counts", "message"), [([10, 9], "at least 20"), ([2] * 30, "fewer than three rows")])
def test_too_few_rows_are_refused(counts, message):
    with pytest.raises(InputError, match=message):
        deal(make(counts))
