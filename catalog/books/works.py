"""Deciding which editions are one work, and what to call it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, zip_longest
from statistics import mode
from typing import NamedTuple

from catalog.books.names import Name, best_spelling, usual_names
from catalog.books.titles import Title, parse_title, series_key, title_key
from catalog.core.text import words


class Printing(NamedTuple):
    """What one edition calls itself."""

    title: Title
    name: Name
    # The edition's code, or "". Without an author, it is all that tells two books apart.
    code: str


class Work(NamedTuple):
    # Positions in the list of printings.
    members: list[int]
    title: str
    author: Name
    series: str
    volume: int | None


def group_works(printings: Sequence[Printing]) -> list[Work]:
    """Partition the printings, and give each work the usual form of its author's name."""
    works = list(partition(printings))
    usual = usual_names(
        [printing.name for printing in printings],
        (work.members for work in works if len(work.members) > 1),
    )
    return [w._replace(author=usual[w.author.key]) if w.author.key in usual else w for w in works]


def partition(printings: Sequence[Printing]) -> Iterator[Work]:
    """The order of the printings does not change which are one work."""
    printings = _lift_subtitles(printings)
    namesakes = defaultdict(list)
    for position, (title, name, code) in enumerate(printings):
        namesakes[title.key, name.family or code].append(position)
    for members in namesakes.values():
        if len(members) == 1:
            title, name, _ = printings[members[0]]
            yield Work(members, title.full, name, title.series, title.volume)
            continue
        for same_author in _by_given_name(printings, members):
            for named, same_subtitle in _by_subtitle(printings, same_author):
                for number, same_number in _by_number(printings, same_subtitle):
                    yield _describe(printings, same_number, named, number)


def _lift_subtitles(printings: Sequence[Printing]) -> list[Printing]:
    """ "The Lord of the Rings: The Two Towers" is "The Two Towers", if its author has that too."""
    plain = {(title.key, name.family) for title, name, _ in printings if title.full == title.main}
    lifted = list(printings)
    for position, (title, name, code) in enumerate(printings):
        if title.subtitle and name.family:
            key = title_key(title.subtitle)
            if key == title.key:
                bare = title._replace(full=title.main, subtitle="")
                lifted[position] = Printing(bare, name, code)
            elif (key, name.family) in plain and not title.series:
                volume = Title(title.subtitle, title.subtitle, key, "", title.main, title.number)
                lifted[position] = Printing(volume, name, code)
    return lifted


def _split(members: list[int], key: Callable[[int], str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return groups


def _by_given_name(printings: Sequence[Printing], members: list[int]) -> Iterable[list[int]]:
    """James and Judith Wright are two poets. "J. Wright" or "Jud" joins one only if it is clear."""
    # In this order, the names that start with a name come straight after it.
    spelled = sorted({printings[member].name.given for member in members})
    longest = [
        given
        for given, following in zip_longest(spelled, spelled[1:])
        if following is None or not following.startswith(given)
    ]

    def person(member: int) -> str:
        given = printings[member].name.given
        at = bisect_left(longest, given)
        fits = [name for name in longest[at : at + 2] if name.startswith(given)]
        return fits[0] if len(fits) == 1 else given

    return _split(members, person).values()


def _by_subtitle(
    printings: Sequence[Printing], members: list[int]
) -> Iterator[tuple[bool, list[int]]]:
    """A subtitle names a volume if it has rivals, or if the title before it is a series."""
    spellings = {member: " ".join(_keywords(printings[member].title)) for member in members}
    names: dict[str, str] = {"": ""}
    for spelling in sorted(set(spellings.values()) - {""}, key=lambda text: (len(text), text)):
        # Catalogs cut long subtitles short.
        openings = accumulate(spelling.split(), lambda start, word: f"{start} {word}")
        names[spelling] = next((names[each] for each in openings if each in names), spelling)
    has_rivals = len(set(names.values())) > 2
    volumes = {
        names[spellings[member]]
        for member in members
        if has_rivals or _is_named_after_series(printings[member].title)
    }

    def volume_name(member: int) -> str:
        name = names[spellings[member]]
        return name if name in volumes else ""

    groups = _split(members, volume_name)
    for name, group in groups.items():
        yield bool(name), group


def _keywords(title: Title) -> list[str]:
    return [word for word in words(title.subtitle) if word not in ("the", "a", "and", "of")]


def _is_named_after_series(title: Title) -> bool:
    return bool(title.series) and series_key(title.series) == series_key(title.main)


def _by_number(
    printings: Sequence[Printing], members: list[int]
) -> Iterable[tuple[str, list[int]]]:
    """Numbers tell volumes apart only within a series: one book can be in two publishers' lines."""
    titles = {member: printings[member].title for member in members}
    numbers = defaultdict(set)
    for title in titles.values():
        if title.number:
            is_own = title.is_in_subtitle or _is_named_after_series(title)
            numbers["" if is_own else series_key(title.series)].add(title.number)
    has_parts = any(title.is_part for title in titles.values())
    if not has_parts and all(len(found) == 1 for found in numbers.values()):
        return [("", members)]
    unnumbered = "1" if any("1" in found for found in numbers.values()) else ""
    return _split(members, lambda member: titles[member].number or unnumbered).items()


def _describe(printings: Sequence[Printing], members: list[int], named: bool, number: str) -> Work:
    titles = [printings[member].title for member in members]
    spellings = [title.full for title in titles]
    if not named and not number and len(set(map(title_key, spellings))) > 1:
        spellings = [title.main for title in titles]
    title = best_spelling(spellings)
    volumes = [each.volume for each in titles if each.volume is not None]
    series = [each.series for each in titles if each.series and each.volume is not None]
    series = series or [each.series for each in titles if each.series]
    if number or named:
        series = series or [each.main for each in titles]
    if number and not parse_title(title).number:
        title = f"{title} (Volume {number})" if volumes else f"{title} ({number})"
    names = [printings[member].name for member in members]
    key = mode([name.key for name in names])
    display = best_spelling([name.display for name in names if name.key == key])
    return Work(
        members,
        title,
        next(name for name in names if name.display == display),
        best_spelling(series) if series else "",
        mode(sorted(volumes)) if volumes else None,
    )
