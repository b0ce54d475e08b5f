import numpy as np
import pytest

from core.spend import Price, Spend, listed_price
from core.text import clip, counted, dollars, word_count
from core.vectors import unit, word_vectors


def test_spend_adds_up_and_fits_only_in_every_unit():
    assert Spend(1, 10, 0.5) * 3 - Spend(1, 5, 0.5) == Spend(2, 25, 1.0)
    cap = Spend(2, 20, 1.0)
    assert [s.fits(cap) for s in (cap, Spend(calls=3), Spend(tokens=21), Spend(usd=1.01))] == [True, *[False] * 3]


@pytest.mark.parametrize("usd", [0.00001, 0.0994, 0.104, 1.004, 1234.5])
def test_the_amount_that_is_said_to_be_needed_is_enough(usd):
    assert float(Spend(usd=usd).beyond(Spend()).split()[0].replace(",", "")) >= usd


def test_cached_tokens_have_their_own_rates():
    assert Price(1, 5, 0.1, 1.25).of(1000, 100, read=500, written=200) == pytest.approx((300 + 50 + 250 + 500) / 1e6)


def test_listed_prices():
    assert listed_price("gpt-6-luna").of(1e6, 1e6) == pytest.approx(0.6)
    assert listed_price("gpt-6-luna", "http://127.0.0.1/v1") == listed_price("gpt-6-luna")
    assert listed_price("our-own-model", "http://127.0.0.1/v1") is None


def test_wording():
    assert [dollars(usd) for usd in (0, 1e-9, 0.0123, 1234.5)] == [
        "0.00 USD",
        "0.0001 USD",
        "0.0123 USD",
        "1,234.50 USD",
    ]
    assert [counted(1, "row"), counted(1200, "row")] == ["1 row", "1,200 rows"]
    assert [clip("abcd", 4), clip("abcde", 4)] == ["abcd", "abc…"]


def test_vectors_have_unit_length_unless_they_are_nil():
    assert unit([[3, 4], [0, 0]]).tolist() == [[0.6, 0.8], [0, 0]]


@pytest.mark.parametrize(
    "texts", [("Refund my order", "refunding orders", "lost password"), ("味道好", "味道差", "太慢")]
)
def test_word_vectors_put_like_texts_together(texts):
    itself, like, unlike = word_vectors(texts) @ word_vectors(texts)[0]
    assert np.isclose(itself, 1) and like > unlike + 0.1


def test_chinese_characters_count_as_words():
    assert [word_count(text) for text in ("", "Which team's\nturn?", "很好 very好")] == [0, 3, 4]
