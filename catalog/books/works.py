"""Deciding which editions are one work, and what to call it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from statistics import mode
from typing import NamedTuple

from catalog.books.names import Name, best_spelling, usual_names
from catalog.books.printings import NOBODY_IN_PARTICULAR, Printing, is_generic
from catalog.books.subtitles import is_name, keywords, says_no_more
from catalog.books.titles import Title, parse_title, series_key, title_key

# Subtitles are compared in pairs, so a title that has more of them is taken for a series.
_MOST_COMPARED = 50
# In words. Unrelated books share longer subtitles, which describe them.
_LONGEST_LIFTED = 6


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
    printings = _lift_subtitles(_align_coauthors(printings))
    namesakes = defaultdict(list)
    for position, printing in enumerate(printings):
        maker = printing.name.family
        if not maker or (printing.name.key in NOBODY_IN_PARTICULAR and is_generic(printing)):
            maker = printing.code
        namesakes[printing.title.key, maker].append(position)
    for members in namesakes.values():
        first = printings[members[0]]
        if len(members) == 1 or all(printings[member] is first for member in members):
            title, name = first[:2]
            yield Work(members, title.shown, name, title.series, title.volume)
            continue
        for same_author in _by_given_name(printings, members):
            yield from _by_title(printings, same_author)


def _by_title(printings: Sequence[Printing], members: list[int]) -> Iterator[Work]:
    if any(
        printings[member].title.subtitle or printings[member].title.number for member in members
    ):
        volumes = [
            (same_number, named, number)
            for named, same_subtitle in _by_subtitle(printings, members)
            for number, same_number in _by_number(printings, same_subtitle)
        ]
    else:
        volumes = [(members, False, "")]
    for volume, named, number in volumes:
        for same_form in _by_form(printings, volume):
            yield _describe(printings, same_form, named, number)


def _align_coauthors(printings: Sequence[Printing]) -> list[Printing]:
    """Where editions credit each other's first author, all take the commonest first author."""
    teams = defaultdict(list)
    for printing in printings:
        if printing.coauthors:
            teams[printing.title.key, printing.name.family].append(printing)
    credited = {
        key: {name.family for each in team for name in each.coauthors}
        for key, team in teams.items()
    }
    leaders = {}
    for (key, family), others in credited.items():
        if mutual := [other for other in others if family in credited.get((key, other), ())]:
            leader = min([family, *mutual], key=lambda each: (-len(teams[key, each]), each))
            if leader != family:
                leaders[key, family] = min(each.name for each in teams[key, leader])
    if not leaders:
        return list(printings)
    return [
        each._replace(name=leaders.get((each.title.key, each.name.family), each.name))
        for each in printings
    ]


def _lift_subtitles(printings: list[Printing]) -> list[Printing]:
    """ "The Lord of the Rings: The Two Towers" is "The Two Towers", if its author has that too."""
    plain = {(e.title.key, e.name.family) for e in printings if e.title.full == e.title.main}
    for position, printing in enumerate(printings):
        title, family = printing.title, printing.name.family
        if title.subtitle and family and title.subtitle.count(" ") < _LONGEST_LIFTED:
            key = title_key(title.subtitle)
            if key == title.key:
                bare = title._replace(full=title.main, subtitle="")
                printings[position] = printing._replace(title=bare)
            elif (key, family) in plain and not title.series:
                volume = Title(title.subtitle, title.subtitle, key, "", title.main, title.number)
                printings[position] = printing._replace(title=volume)
    return printings


def _split(members: list[int], key: Callable[[int], str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return groups


def _by_given_name(printings: Sequence[Printing], members: list[int]) -> Iterable[list[int]]:
    """James and Judith Wright are two poets. "J. Wright" or "Jud" joins one only if it is clear."""
    # In this order, the names that start with a name come straight after it.
    spelled = sorted({printings[member].name.given for member in members})
    if len(spelled) == 1:
        return [members]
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


def _by_subtitle(printings: Sequence[Printing], members: list[int]) -> list[tuple[bool, list[int]]]:
    """A subtitle names a volume if it has rivals, is short, or follows the name of a series."""
    titles = {member: printings[member].title for member in members}
    runs = {series_key(title.series) for title in titles.values() if title.is_in_subtitle}
    if len(runs) > 1:
        # "Batman: Hush, Vol. 1" is not "Batman: Knightfall, Vol. 1".
        for member, title in titles.items():
            if title.is_in_subtitle:
                titles[member] = title._replace(subtitle=title.series)
    subtitles = {title.subtitle for title in titles.values()}
    if len(subtitles) == 1:
        return [(subtitles != {""} and any(map(_is_named_after_series, titles.values())), members)]
    # "Lasher: The Mayfair Witches" only names the series that another edition has in brackets.
    series = {series_key(title.series) for title in titles.values() if not title.is_in_subtitle}
    names = _subtitle_names({each for each in subtitles if series_key(each) not in series})
    if len(set(names.values())) == 1:
        subtitled = [title for title in titles.values() if title.subtitle in names]
        is_sequel = all(is_name(title.subtitle) for title in subtitled)
        if not is_sequel and not any(map(_is_named_after_series, subtitled)):
            return [(False, members)]
        # One place in one series is one book, with or without its subtitle.
        numbers = {title.number for title in subtitled} - {""}
        if any(title.number in numbers and not title.subtitle for title in titles.values()):
            return [(False, members)]
    groups = _split(members, lambda member: names.get(titles[member].subtitle, ""))
    return [(bool(name), group) for name, group in groups.items()]


def _subtitle_names(subtitles: set[str]) -> dict[str, str]:
    """One name for the spellings of each subtitle. One that fits several others fits none."""
    spellings = {each: found for each in subtitles if (found := keywords(each))}
    names: dict[str, str] = {}
    fullest: dict[str, str] = {}
    for subtitle in sorted(spellings, key=lambda each: (-len(spellings[each]), each)):
        own, fits = spellings[subtitle], []
        if len(spellings) <= _MOST_COMPARED:
            fits = [name for name, other in fullest.items() if says_no_more(subtitle, other)]
        name = names[subtitle] = fits[0] if len(fits) == 1 else " ".join(own)
        fullest.setdefault(name, subtitle)
    return names


def _by_form(printings: Sequence[Printing], members: list[int]) -> Iterable[list[int]]:
    """A graphic edition is not the prose book. One of unknown form goes with the prose."""
    if {True, False} <= {printings[member].is_comic for member in members}:
        return _split(
            members, lambda member: "comic" if printings[member].is_comic else ""
        ).values()
    return [members]


def _is_named_after_series(title: Title) -> bool:
    return bool(title.series) and series_key(title.series) == series_key(title.main)


def _is_part(title: Title) -> bool:
    """Whether the same title with no number would be another book."""
    is_later = (title.volume or 0) > 1 and not title.subtitle
    return title.is_part or (is_later and _is_named_after_series(title))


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
    has_parts = any(map(_is_part, titles.values()))
    if not has_parts and all(len(found) == 1 for found in numbers.values()):
        return [("", members)]
    unnumbered = "1" if any("1" in found for found in numbers.values()) else ""
    return _split(members, lambda member: titles[member].number or unnumbered).items()


def _best_title(spellings: list[str]) -> str:
    """Libraries write "The salt road" where the book itself has capitals."""
    as_printed = [each for each in spellings if not each[1:].islower() and not each.isupper()]
    return best_spelling(as_printed or spellings)


def _best_name(names: list[Name]) -> Name:
    if len(set(names)) == 1:
        return names[0]
    key = mode([name.key for name in names])
    display = best_spelling([name.display for name in names if name.key == key])
    return next(name for name in names if name.display == display)


def _describe(printings: Sequence[Printing], members: list[int], named: bool, number: str) -> Work:
    titles = [printings[member].title for member in members]
    spellings = [title.shown for title in titles]
    if not named and not number and len(set(map(title_key, set(spellings)))) > 1:
        spellings = [title.main for title in titles]
    title = _best_title(spellings)
    volumes = [each.volume for each in titles if each.volume is not None]
    series = [each.series for each in titles if each.series and each.volume is not None]
    series = series or [each.series for each in titles if each.series]
    if number or named:
        series = series or [each.main for each in titles]
    if number and not parse_title(title).number:
        title = f"{title} (Volume {number})" if volumes else f"{title} ({number})"
    names = [printings[member].name for member in members]
    return Work(
        members,
        title,
        _best_name(names),
        best_spelling(series) if series else "",
        mode(sorted(volumes)) if volumes else None,
    )
