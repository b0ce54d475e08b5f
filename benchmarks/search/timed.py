"""The Timed rig, on a server with a provider's delays, and the Overhead rig, on one that answers at once."""

import json
import subprocess
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from storage.values import Order

from .served import SEED, TABLE, new_jury, provider, stops
from .tables import table

DELAYS = {"task_delay": 0.4, "optimizer_delay": 2, "token_delay": 0.01, "at_once": 32}
GEPA = Path(__file__).with_name("with_gepa.py")


def timed(peers: Path, calls: int = 600, runs: int = 3) -> None:
    """Our wait against GEPA's for equal calls, and the wait for each card. PEERS is a Python that has gepa."""
    with provider(**DELAYS):
        ours = np.array([_ours(calls, seed) for seed in range(runs)])
        table(["optimizer", "calls", "seconds", "times our wait for a call"], _contenders(peers, ours))
        with new_jury() as jury:
            moments = [time.monotonic(), *(time.monotonic() for _ in stops(jury, Order(seed=SEED), TABLE.read_bytes()))]
    waits = [f"{after - before:.0f}" for before, after in pairwise(moments)]
    table(["default run", *(f"card {n}" for n in range(1, len(waits))), "result"], [["seconds of waiting", *waits]])


def _ours(calls: int, seed: int) -> tuple[int, float]:
    with new_jury() as jury:
        start = time.monotonic()
        (run,) = stops(jury, Order(seed=SEED, review="never", max_calls=calls, random_seed=seed), TABLE.read_bytes())
        return run.account.spent.calls, time.monotonic() - start


def _contenders(peers: Path, ours: np.ndarray) -> Iterator[list[str]]:
    yield ["ours", f"{ours[:, 0].mean():.0f}", f"{ours[:, 1].mean():.0f}", ""]
    for setup in ("default", "parallel"):
        commands = ([peers, GEPA, TABLE, SEED, setup, f"{made:.0f}", str(n)] for n, (made, _) in enumerate(ours))
        theirs = np.array([json.loads(subprocess.check_output(command).splitlines()[-1]) for command in commands])
        ratios = theirs[:, 1] / theirs[:, 0] / (ours[:, 1] / ours[:, 0])  # GEPA's cap is soft, so compare by the call.
        ratio = f"{ratios.mean():.1f} ({ratios.min():.1f} to {ratios.max():.1f})"
        yield [f"GEPA, {setup}", f"{theirs[:, 0].mean():.0f}", f"{theirs[:, 1].mean():.0f}", ratio]


def overhead() -> None:
    """Our CPU time for each call, with the database, as runs grow."""
    with provider():
        _cpu(Order(seed=SEED, review="never", max_calls=250))  # Imports and the client are set up once a process.
        orders = {
            "default": Order(seed=SEED, review="never", max_calls=600),
            "default, with cards": Order(seed=SEED),
            "protoprompt": Order(seed=SEED, preset="protoprompt", max_calls=10_000),
        }
        table(["run", "calls", "ms of CPU a call"], ([name, *_cpu(order)] for name, order in orders.items()))


def _cpu(order: Order) -> tuple[str, str]:
    with new_jury() as jury:
        start = time.process_time()
        calls = list(stops(jury, order, TABLE.read_bytes()))[-1].account.spent.calls
        return f"{calls:,}", f"{1000 * (time.process_time() - start) / calls:.1f}"
