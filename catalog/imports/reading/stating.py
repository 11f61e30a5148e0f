"""What the operator has said that a file's columns hold, by their positions from 0."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from catalog.imports.formats.columns import header_key
from catalog.imports.reading.limits import ImportRefused

# "#2" is the second column, even where another is headed 2.
POSITION_MARK = "#"


def by_position(
    name: str, header: Sequence[str], stated: Mapping[str, str], holds_isbns: Callable[[int], bool]
) -> dict[int, str]:
    """`stated` gives our column, or "" for none, by a header or by a position from 1."""
    headers = [header_key(each) for each in header]
    positions = [str(at + 1) for at in range(len(header))]

    def places(statements: Mapping[str, str], keys: Sequence[str]) -> dict[int, str]:
        folded = {header_key(key): column for key, column in statements.items()}
        return {at: folded[key] for at, key in enumerate(keys) if key in folded}

    marked = {key: each for key, each in stated.items() if _is_marked(key)}
    numbers = {key: each for key, each in stated.items() if key.strip().isdecimal()}
    named = {key: each for key, each in stated.items() if key not in marked | numbers}
    numbered, as_headers = places(numbers, positions), places(numbers, headers)
    if len(as_headers) > len(numbered):
        numbered = as_headers
    elif len(as_headers) == len(numbered) and as_headers != numbered:
        # The headers are numbers too, so only the cells can show which was meant.
        fitting = [
            each
            for each in (numbered, as_headers)
            if any(column == "code" and holds_isbns(at) for at, column in each.items())
        ]
        if len(fitting) != 1:
            raise ImportRefused(
                f"{name} has numbers for headers, so {next(iter(numbers))} may mean a header or "
                f"a position. Name the columns by position from 1, as in '{POSITION_MARK}2=Title'."
            )
        numbered = fitting[0]
    return places(named, headers) | numbered | places(marked, positions)


def as_before(header: Sequence[str], earlier: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    """Of an earlier import's `layouts`, that of the file with most of these headers, if any."""

    def likeness(layout: Mapping[str, Any]) -> float:
        if layout["header"] == list(header):
            return 2
        ours, theirs = set(filter(None, header)), set(filter(None, layout["header"]))
        return len(ours & theirs) / max(len(ours), len(theirs), 1)

    best = max(earlier, key=likeness, default=None)
    if best is None or likeness(best) <= 0.5:
        return {}
    if best["header"] == list(header):
        return {**best, "stated": dict(enumerate(best["columns"]))}
    held = dict(zip(best["header"], best["columns"], strict=True))
    # A column that is new is left out, as the operator has not seen it.
    return {
        **best,
        "stated": {at: held.get(each, "") if each else "" for at, each in enumerate(header)},
    }


def _is_marked(key: str) -> bool:
    return key.startswith(POSITION_MARK) and key[1:].isdecimal()
