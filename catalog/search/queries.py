"""From what a reader typed to a scored query.

Scores are constants, not BM25, so that hits from different indexes can be compared.
"""

from collections.abc import Iterator
from itertools import pairwise

from tantivy import FieldType, Occur, Query

from catalog.books.titles import ARTICLES
from catalog.core.scripts import unspaced_runs, without_prefixes
from catalog.search.documents import SCHEMA, phrase

MOST_WORDS = 12
COMMON_WORDS = frozenset((*ARTICLES, "and", "of", "in", "to"))
EXACT, PREFIX, ONE_TYPO, TWO_TYPOS = 1.0, 0.85, 0.45, 0.25
# Words that only a series, a subject, a contributor or another title has.
ELSEWHERE = 0.7
# For the whole query, on top of what its words earn.
WHOLE_NAME, WHOLE_TITLE, WHOLE_AUTHOR, TITLE_START = 1.05, 0.9, 0.7, 0.3


def attempts(parts: list[str]) -> Iterator[Query]:
    """Queries to try in turn, from every word matching to most of them."""
    parts = parts[:MOST_WORDS]
    clauses = [_word(part, is_last=at == len(parts) - 1) for at, part in enumerate(parts)]
    bonus = (Occur.Should, Query.boost_query(_bonus(parts), len(parts)))
    yield Query.boolean_query([*((Occur.Must, clause) for clause in clauses), bonus])
    # Spaces may be missing, or be where none belong.
    whole = phrase(parts)
    respaced = [_term(field, whole, EXACT) for field in ("words", "other_words", "title", "author")]
    ways = [_most(parts, clauses), *(Query.boost_query(way, len(parts)) for way in respaced)]
    ways += [_most_letters(run) for run in unspaced_runs(parts) if len(run) > 2]
    yield Query.boolean_query([(Occur.Must, Query.disjunction_max_query(ways)), bonus])


def in_catalog_or_among(query: Query, added_ids: list[int]) -> Query:
    """The same hits with the same scores, less any added book that is not one of these."""
    in_catalog = Query.range_query(SCHEMA, "is_added", FieldType.Integer, 0, 0)
    allowed = Query.disjunction_max_query(
        [in_catalog, Query.term_set_query(SCHEMA, "id", added_ids)]
    )
    return Query.boolean_query(
        [(Occur.Must, query), (Occur.Must, Query.const_score_query(allowed, 0))]
    )


def not_withdrawn(query: Query, also_ids: list[int]) -> Query:
    """Less the books that the index knows to be withdrawn, and these."""
    unwanted = [Query.term_query(SCHEMA, "is_withdrawn", 1, "basic")]
    if also_ids:
        unwanted.append(Query.term_set_query(SCHEMA, "id", also_ids))
    return Query.boolean_query([(Occur.Must, query), *((Occur.MustNot, each) for each in unwanted)])


def _most(parts: list[str], clauses: list[Query]) -> Query:
    """Two thirds of the words that tell books apart. The others only add to the score."""
    common = () if COMMON_WORDS.issuperset(parts) else COMMON_WORDS
    pairs = list(zip(parts, clauses, strict=True))
    telling = [(Occur.Should, clause) for part, clause in pairs if part not in common]
    others = [(Occur.Should, clause) for part, clause in pairs if part in common]
    enough = Query.boolean_query(telling, max(1, len(telling) * 2 // 3))
    return Query.boolean_query([(Occur.Must, enough), *others])


def _word(word: str, is_last: bool) -> Query:
    ways = [_term("words", word, EXACT), _term("other_words", word, ELSEWHERE)]
    if is_last:
        ways.append(_near("words", word, 0, PREFIX, prefix=True))
        ways.append(_near("other_words", word, 0, PREFIX * ELSEWHERE, prefix=True))
    if not word.isascii():
        ways += [_term("words", bare, ONE_TYPO) for bare in without_prefixes(word)[:1]]
        for run in unspaced_runs([word]):
            ways.append(_inside("letters", run, PREFIX))
            ways.append(_inside("other_letters", run, PREFIX * ELSEWHERE))
    if word == "and":
        # The title may have "&", which folding drops.
        ways.append(Query.const_score_query(Query.all_query(), ONE_TYPO))
    if len(word) >= 4 and not word.isdecimal():
        ways.append(_near("words", word, 1, ONE_TYPO))
        ways.append(_near("other_words", word, 1, ONE_TYPO * ELSEWHERE))
        if is_last and len(word) >= 6:
            ways.append(_near("words", word, 1, TWO_TYPOS, prefix=True))
        if len(word) >= 8:
            ways.append(_near("words", word, 2, TWO_TYPOS))
    return Query.disjunction_max_query(ways)


def _bonus(parts: list[str]) -> Query:
    """For a book whose whole title, series or author was typed, before or after any other words."""
    whole = phrase(parts)
    ways = [_term("title", whole, WHOLE_TITLE), _term("author", whole, WHOLE_AUTHOR)]
    ways += [_term("names", whole, WHOLE_NAME), _near("title", whole, 0, TITLE_START, prefix=True)]
    if len(whole) >= 5:
        ways.append(_near("title", whole, 1, WHOLE_TITLE * ONE_TYPO))
    # Chinese characters are searched for one by one. Side by side they are the word itself.
    ways += [_inside("letters", run, TITLE_START / 2) for run in unspaced_runs(parts)]
    for cut in range(1, len(parts)):
        for piece in (parts[:cut], parts[cut:]):
            ways.append(_term("title", phrase(piece), WHOLE_TITLE * len(piece) / len(parts)))
    return Query.disjunction_max_query(ways)


def _most_letters(run: str) -> Query:
    """Two thirds of its pairs of characters, for when a particle or an ending differs."""
    pairs = ["".join(pair) for pair in pairwise(run)]
    ways = [(Occur.Should, _inside("letters", pair, ONE_TYPO)) for pair in pairs]
    return Query.boolean_query(ways, len(pairs) * 2 // 3)


def _inside(field: str, run: str, score: float) -> Query:
    if len(run) == 1:
        return _term(field, run, score)
    return Query.const_score_query(Query.phrase_query(SCHEMA, field, [*run]), score)


def _term(field: str, text: str, score: float) -> Query:
    return Query.const_score_query(Query.term_query(SCHEMA, field, text, "basic"), score)


def _near(field: str, text: str, typos: int, score: float, prefix: bool = False) -> Query:
    query = Query.fuzzy_term_query(SCHEMA, field, text, distance=typos, prefix=prefix)
    return Query.const_score_query(query, score)
