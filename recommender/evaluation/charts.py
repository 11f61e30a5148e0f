"""Charts, as `data:` addresses of SVG images, so that a report is one file."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recommender.engine.arrays import Ints
from recommender.engine.predict.interface import Ratings
from recommender.evaluation.ratings import SWEEPS, SWEPT

METRICS = {"rmse": "RMSE", "mae": "MAE", "coverage": "Share predicted", "seconds": "Seconds"}
SWEEP_NAMES = {"min_shared": "Fewest shared ratings", "neighbours": "Neighbours"}
COLOURS = ("#9a3f24", "#1f5f6f")

ResultRows = Sequence[dict[str, Any]]
Chart = dict[str, str]


def comparison_charts(rows: ResultRows) -> list[Chart]:
    plain = sorted((row for row in rows if not SWEEPS.keys() & row.keys()), key=lambda r: r["rmse"])
    height = 1.2 + 0.26 * len(plain)
    charts = [_chart("Methods, best first", height, [partial(_bars, plain, m) for m in METRICS])]
    for name, title in SWEEP_NAMES.items():
        if swept := [row for row in rows if name in row]:
            panels = [partial(_curves, swept, name, metric) for metric in METRICS]
            charts.append(_chart(f"Pearson kNN: {title.lower()}", 3, panels))
    return charts


def data_charts(ratings: Ratings) -> list[Chart]:
    def distribution(axes: Axes) -> None:
        values, counts = np.unique(ratings.values, return_counts=True)
        axes.bar(values, counts, 0.8 * np.diff(values).min(initial=1), color=COLOURS[0])
        axes.set(xlabel="Rating", ylabel="Ratings")
        axes.locator_params(integer=True)

    tails = [partial(_tail, ratings.items, "Book"), partial(_tail, ratings.users, "Reader")]
    return [_chart("The distribution of ratings, and the long tails", 3.2, [distribution, *tails])]


def _tail(owners: Ints, noun: str, axes: Axes) -> None:
    counts = np.sort(np.unique(owners, return_counts=True)[1])[::-1]
    ranks = np.unique(np.geomspace(1, len(counts), 200).round().astype(int))
    axes.loglog(ranks, counts[ranks - 1], color=COLOURS[1])
    axes.set(xlabel=f"{noun}s, by rank", ylabel="Ratings")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")


def _bars(rows: ResultRows, metric: str, axes: Axes) -> None:
    bars = axes.barh(
        [row["method"] for row in rows], [row[metric] for row in rows], color=COLOURS[0]
    )
    axes.bar_label(bars, fmt="%.3f" if metric in ("rmse", "mae") else "%.2f", padding=2, size=8)
    axes.tick_params(labelleft=metric == "rmse", left=False)
    axes.margins(x=0.22, y=0.01)
    axes.set_title(METRICS[metric])
    axes.invert_yaxis()


def _curves(rows: ResultRows, name: str, metric: str, axes: Axes) -> None:
    for method, colour, marker in zip(SWEPT, COLOURS, "os", strict=True):
        points = np.array([(row[name], row[metric]) for row in rows if row["method"] == method])
        axes.plot(*points.T, color=colour, marker=marker, markersize=4, label=method)
    axes.set(title=METRICS[metric], xlabel=SWEEP_NAMES[name])
    if metric == "rmse":
        axes.legend(frameon=False, fontsize=8)


def _chart(title: str, height: float, panels: Sequence[Callable[[Axes], None]]) -> Chart:
    figure, file = Figure((12, height), layout="constrained"), io.BytesIO()
    for at, draw in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), at)
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes)
    figure.savefig(file, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    image = base64.b64encode(file.getvalue()).decode()
    return {"title": title, "image": f"data:image/svg+xml;base64,{image}"}
