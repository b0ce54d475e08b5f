from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import pytest

from bot.jobs.turns import TakingTurns


def test_a_short_line_does_not_wait_for_a_long_one():
    served, gate = [], Event()
    with TakingTurns(1) as pool, ThreadPoolExecutor(1) as other_run:
        pool.submit(gate.wait)
        large = [pool.submit(served.append, "large") for _ in range(500)]
        other_run.submit(lambda: [pool.submit(served.append, "small") for _ in range(3)]).result()
        gate.set()
        wait(large)
    assert served[:6].count("small") == 3
    assert len(served) == 503


def test_results_and_errors_reach_their_own_callers():
    with TakingTurns(2) as pool:
        assert list(pool.map(abs, range(0, -50, -1))) == list(range(50))
        with pytest.raises(ZeroDivisionError):
            pool.submit(divmod, 1, 0).result()


def test_runs_share_such_a_pool(open_jury):
    assert isinstance(open_jury().calls, TakingTurns)
