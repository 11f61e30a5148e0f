"""Every signal that the ranker weighs."""

from functools import cache
from pkgutil import resolve_name

from recommender.engine.personal.signals.interface import Signal

# A module of this package, and its class.
SIGNALS = [
    "book_ease:BookEase",
    "book_cosine:BookCosine",
    "fan_cosine:FanCosine",
    "author_history:AuthorHistory",
    "series:SeriesProgress",
    "author_ease:AuthorEase",
    "neighbours:Neighbours",
    "svd:Svd",
    "content:ContentMatch",
    "meaning:Meaning",
    "topic_match:TopicMatch",
    "topic_links:TopicLinks",
    "topic_space:TopicSpace",
    "demand:RecentDemand",
    "tags:SharedTags",
    "popularity:BookPopularity",
    "demographics:DemographicLift",
    "background:BackgroundMatch",
]


def all_signals() -> list[type[Signal]]:
    return [_load(path) for path in SIGNALS]


@cache
def _load(path: str) -> type[Signal]:
    signal: type[Signal] = resolve_name(f"{__package__}.{path}")
    return signal
