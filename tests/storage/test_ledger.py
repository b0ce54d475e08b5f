from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from core.errors import BudgetError, DayCapError, StoppedError
from core.models.model import Reply
from core.spend import NO_LIMIT, Spend
from storage.ledger import StoredLedger

PLENTY = Spend(NO_LIMIT, NO_LIMIT, 1000)
CALL = Spend(1, 100, 0.25)


def ledger(jury, run="r", cap=PLENTY, day=PLENTY, holder="w/1"):
    jury.runs.open_account(run, run, cap, holder)
    return StoredLedger(jury.database, run, run, holder, day)


def granted(ledgers, refusal):
    """How many of 60 calls at once get through."""

    def attempt(ledger):
        with suppress(refusal):
            ledger.reserve("task", CALL, Spend())
            return 1
        return 0

    with ThreadPoolExecutor(12) as pool:
        return sum(pool.map(attempt, ledgers * 20))


@pytest.mark.parametrize("cap", [Spend(17, NO_LIMIT, 1000), Spend(NO_LIMIT, 1799, 1000), Spend(99, NO_LIMIT, 4.25)])
def test_a_runs_cap_holds_across_workers(jury, open_jury, cap):
    ledgers = [ledger(worker, cap=cap) for worker in (jury, open_jury(), open_jury())]
    assert granted(ledgers, BudgetError) == 17
    assert ledgers[0].spent() == CALL * 17


@pytest.mark.parametrize("day", [Spend(NO_LIMIT, 2300, 1000), Spend(NO_LIMIT, NO_LIMIT, 5.9)])
def test_the_days_cap_holds_across_runs_and_workers(jury, open_jury, day):
    ledgers = [ledger(worker, worker.worker, day=day) for worker in (jury, open_jury(), open_jury())]
    assert granted(ledgers, DayCapError) == 23
    assert sum(each.spent().calls for each in ledgers) == 23  # A call that the day refused costs its run nothing.


def test_what_is_held_for_the_test_cannot_be_spent(jury):
    own = ledger(jury, cap=CALL * 3)
    own.reserve("task", CALL, held=CALL * 2)
    with pytest.raises(BudgetError):
        own.reserve("task", CALL, held=CALL * 2)


def test_settling_charges_the_true_cost_and_an_error_is_free(jury):
    own, reply = ledger(jury, day=CALL * 2), Reply(text="a\0 ☃ '; --")
    for actual, keep in ((None, None), (None, None), (Spend(1, 10, 0.125), ("key", reply))):
        own.reserve("task", CALL, Spend())
        own.settle("task", CALL, actual, keep)
    assert own.spent() == Spend(1, 10, 0.125)
    assert own.recall([*map(str, range(700)), "key"]) == {"key": reply}


def test_a_silent_worker_can_store_what_it_paid_for_but_buy_no_more(jury):
    frozen, other = ledger(jury, holder="w/1"), ledger(jury, "s", holder="w2/1")
    frozen.reserve("task", CALL, Spend())
    jury.agenda.stop_spending("w")
    frozen.settle("task", CALL, CALL, ("key", Reply(text="late")))
    with pytest.raises(StoppedError):
        frozen.reserve("task", CALL, Spend())
    other.reserve("task", CALL, Spend())
    assert other.recall(["key"])["key"].text == "late"


def test_deleting_a_run_drops_late_replies_and_gives_the_day_nothing_back(jury):
    own = ledger(jury, day=CALL)
    own.reserve("task", CALL, Spend())
    jury.runs.delete("r")
    own.settle("task", CALL, CALL, ("key", Reply(text="late")))
    assert own.recall(["key"]) == {}
    with pytest.raises(DayCapError):
        ledger(jury, "s", day=CALL).reserve("task", CALL, Spend())
