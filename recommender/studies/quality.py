"""An evaluation's figures as charts, and in plain words."""

from datetime import date
from typing import Any, NamedTuple

Report = dict[str, Any]
# Of one group of readers, by method.
Figures = dict[str, float]

METHODS = {"for-you": "For you", "cosine": "Same readers", "popularity": "Most read"}
GROUPS = {
    "all": "All readers",
    "light": "Readers with under ten books",
    "heavy": "Readers with ten or more",
}
# With fewer readers than this, one lucky list decides a comparison.
FEWEST_TO_JUDGE = 30
# So much more or less of the most-read books is still about the same.
BIAS_SLACK = 0.2


class Verdict(NamedTuple):
    # "good", "fair", "poor" or "unsure".
    tone: str
    text: str


class Bar(NamedTuple):
    label: str
    text: str
    # As a percentage of the longest.
    length: float
    is_ours: bool


class Chart(NamedTuple):
    title: str
    meaning: str
    bars: list[Bar]
    verdict: Verdict | None = None


def describe_split(report: Report) -> str:
    if not report.get("first_day"):
        return "Hidden: a random fifth of each tested reader’s books."
    day = date.fromordinal(report["first_day"])
    return f"Hidden: all that was borrowed or read from about {day.day} {day:%B %Y} on."


def explain(report: Report) -> dict[str, Any]:
    """For the admin's page. A report from an earlier release has only rows, and no hit rate."""
    rows = report["rows"]
    readers = {row["group"]: row["readers"] for row in rows}

    def figures(name: str, group: str = "all") -> Figures:
        return {row["method"]: row[name] for row in rows if row["group"] == group and name in row}

    ndcg, bias = figures("ndcg"), figures("popularity_bias")
    margins = report.get("margins") if readers["all"] >= FEWEST_TO_JUDGE else None
    if "readers_bias" in report:
        bias["Readers’ own choices"] = report["readers_bias"]
    charts = [
        Chart(
            "Finding the right books",
            "NDCG@10 counts the hidden books that a list of ten found, and the more so the higher "
            "they stand. 1 would be perfect, but people choose among thousands of books, so even "
            "0.05 can be good. Judge it against the two simple lists.",
            _bars(ndcg, ".3f"),
            _against("cosine", ndcg, margins),
        ),
        Chart(
            "Readers who got a hit",
            "The share of readers whose ten books held at least one of their hidden ones. Higher "
            "is better. A miss may still be a book that they would enjoy, and never came across.",
            _bars(figures("hit_rate"), ".1%"),
        ),
        Chart(
            "Hidden books found",
            "Recall@10 is the share of a reader’s hidden books that were among their ten. Higher "
            "is better, and it is always low where people read a lot.",
            _bars(figures("recall"), ".1%"),
        ),
        Chart(
            "How much of the catalog is shown",
            "Coverage is the share of all books that anyone was offered. Higher is better, and it "
            "grows with the number of readers.",
            _bars(figures("coverage"), ".1%"),
            _of_coverage(figures("coverage")),
        ),
        Chart(
            "Leaning on bestsellers",
            "Popularity bias is the share of the offers that are among the most-read 1% of books. "
            "It is best near the share in readers’ own choices.",
            _bars(bias, ".0%"),
            _of_bias(bias["for-you"], report.get("readers_bias")),
        ),
    ]
    by_group = {group: figures("ndcg", group) for group in readers if group != "all"}
    longest = max(value for each in by_group.values() for value in each.values())
    return {
        "split": describe_split(report),
        "readers": readers["all"],
        "verdict": _against("popularity", ndcg, margins),
        "charts": [chart for chart in charts if chart.bars],
        "groups": [
            Chart(
                GROUPS[group], f"NDCG@10. Tested: {readers[group]:,}.", _bars(each, ".3f", longest)
            )
            for group, each in by_group.items()
        ],
        "rows": [
            row | {"group": GROUPS[row["group"]], "method": METHODS[row["method"]]} for row in rows
        ],
    }


def _bars(figures: Figures, style: str, longest: float = 0) -> list[Bar]:
    longest = max([longest, *figures.values()]) or 1
    return [
        Bar(METHODS.get(name, name), format(value, style), 100 * value / longest, name == "for-you")
        for name, value in figures.items()
    ]


def _against(method: str, ndcg: Figures, margins: Figures | None) -> Verdict:
    ours, theirs = ndcg["for-you"], ndcg[method]
    rival = "the most-read list" if method == "popularity" else "going by the same readers alone"
    if not margins or abs(ours - theirs) <= margins[method]:
        return Verdict("unsure", f"This test cannot tell For you from {rival}.")
    if ours < theirs:
        return Verdict("poor", f"For you does worse than {rival}.")
    if ours < 2 * theirs:
        return Verdict("good", f"For you does {ours / theirs - 1:.0%} better than {rival}.")
    if not theirs:
        return Verdict("good", f"For you finds hidden books, and {rival} finds none.")
    return Verdict("good", f"For you does {ours / theirs:.1f} times as well as {rival}.")


def _of_coverage(coverage: Figures) -> Verdict:
    if coverage["for-you"] >= 0.5 or coverage["for-you"] > 3 * coverage["popularity"]:
        return Verdict("good", "Different readers get different books.")
    return Verdict("poor", "Most readers get much the same books.")


def _of_bias(ours: float, readers: float | None) -> Verdict | None:
    if readers is None:
        return None
    if ours > readers + BIAS_SLACK:
        return Verdict("fair", "For you leans on bestsellers more than your readers do.")
    if ours < readers - BIAS_SLACK:
        return Verdict("fair", "For you offers fewer bestsellers than your readers choose.")
    return Verdict("good", "For you offers bestsellers about as often as readers choose them.")
