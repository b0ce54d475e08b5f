"""Score against spend. Only prompts that were scored on all validation rows are drawn, so the points compare."""

import io
from itertools import accumulate
from threading import Lock

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.layout_engine import ConstrainedLayoutEngine

from core.scores import METRIC_NAMES
from core.search.result import Comparison
from core.search.state import Search
from core.spend import Spend

BLUE, GREY, ORANGE = "#0b62a4", "#7a7a7a", "#c25400"
_drawing = Lock()  # Matplotlib's caches are not safe across threads, even without pyplot.


def chart(search: Search, test: Comparison, spent: Spend, priced: bool) -> bytes:
    with _drawing:
        in_usd, metric = priced and spent.usd > 0, METRIC_NAMES[test.metric]
        figure = Figure(figsize=(5.4, 4), dpi=180, layout=ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.08))
        axes = figure.subplots()
        _draw_search(axes, search, _amount(spent, in_usd), in_usd)
        _draw_test(axes, test, _amount(spent, in_usd))
        axes.set_title(f"{metric[0].upper()}{metric[1:]} against spend", loc="left", fontweight="bold")
        axes.set(xlabel="Spent, in USD" if in_usd else "Spent, in thousands of tokens", ylabel=metric)
        _tidy(axes, _amount(spent, in_usd))
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
        png = io.BytesIO()
        figure.savefig(png, format="png")
    return png.getvalue()


def _amount(spend: Spend, in_usd: bool) -> float:
    return spend.usd if in_usd else spend.tokens / 1000


def _draw_search(axes: Axes, search: Search, total: float, in_usd: bool) -> None:
    held = [search.tree[id] for id in search.champions]
    spends = list(accumulate((_amount(node.spent, in_usd) for node in held), max))
    scores = [node.score or 0 for node in held]
    line = {"drawstyle": "steps-post", "marker": "o", "markevery": slice(len(held)), "color": BLUE}
    axes.plot([*spends, total], [*scores, scores[-1]], label="Champion, validation rows", **line)  # type: ignore[arg-type]
    if lost := [node for node in search.tree.nodes if node.score is not None and node.id not in search.champions]:
        spends, scores = [_amount(node.spent, in_usd) for node in lost], [node.score or 0 for node in lost]
        axes.plot(spends, scores, "x", color=GREY, label="Challenger that lost")


def _draw_test(axes: Axes, test: Comparison, total: float) -> None:
    trials = [(test.final, "Chosen prompt", ORANGE, 9), (test.seed, "Your seed", "white", 5)]  # Both show on a tie.
    for trial, name, fill, size in trials:
        axes.plot(total, trial.score, "D", color=ORANGE, mfc=fill, markersize=size, label=f"{name}, test rows")
    scores = sorted({test.final.score, test.seed.score})
    sides = ("top", "bottom") if 0 < scores[-1] - scores[0] < 0.06 else ("center", "center")  # So that none overlap.
    for score, side in zip(scores, sides, strict=False):
        axes.annotate(f"{score:.2f}", (total, score), (9, 0), textcoords="offset points", va=side, color=ORANGE)


def _tidy(axes: Axes, total: float) -> None:
    low, high = axes.get_ylim()
    axes.set_ylim(max(low - 0.05, -0.02), min(high + 0.05, 1.06))  # A tight scale would make noise look like a gain.
    axes.set_xlim(0, (total or 1) * 1.14)
    axes.locator_params(nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e6e6")
