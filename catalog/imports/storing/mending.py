"""Putting right the false ISBNs that a site holds from cells that had several."""

import pandas as pd

from catalog.books.codes import is_stand_in, title_code
from catalog.books.models import Book, Edition
from catalog.ratings.models import Rating
from catalog.site.steps import step
from catalog.workflows.merging import merge_books

_CODES_A_STEP = 200


def mend_codes(rows: pd.DataFrame) -> int:
    """A false ISBN hands its book and its ratings to the row's code. Returns how many did."""
    joined = rows[rows.joined.ne("")].drop_duplicates("joined")
    if joined.empty:
        return 0
    stored = set(Edition.objects.printed().values_list("code", flat=True))
    pairs = [pair for pair in zip(joined.joined, joined.code, strict=True) if pair[0] in stored]
    # Ratings first, so that an import which is interrupted and resumed still finds the pairs.
    _recode_ratings(dict(pairs))
    for start in range(0, len(pairs), _CODES_A_STEP):
        with step() as revision:
            for false, true in pairs[start : start + _CODES_A_STEP]:
                _replace_edition(false, true, revision)
    return len(pairs)


def with_title_codes(rows: pd.DataFrame) -> pd.DataFrame:
    """A book that was stored by its title alone has no author by which its new id could join it."""
    bare = rows.author.eq("") & rows.code.eq(rows.record)
    if not bare.any():
        return rows
    stored = set(Edition.objects.values_list("code", flat=True))
    more_codes = rows.more_codes.tolist()
    for at in bare.to_numpy().nonzero()[0].tolist():
        by_title = title_code(rows.title.iat[at], "")
        if by_title in stored and rows.code.iat[at] not in stored:
            stored.remove(by_title)
            more_codes[at] += (by_title,)
    return rows.assign(more_codes=pd.Series(more_codes, rows.index, dtype=object))


def _replace_edition(false: str, true: str, revision: int) -> None:
    found = {each.code: each for each in Edition.objects.filter(code__in=[false, true])}
    old, heir = found.get(false), found.get(true)
    if old is None:
        return
    isbn = "" if is_stand_in(true) else true
    Book.objects.filter(id=old.book_id, isbn=false).update(isbn=isbn, revision=revision)
    if heir is None:
        Edition.objects.filter(id=old.id).update(code=true)
        return
    if heir.book_id != old.book_id and not old.is_pinned and not heir.is_pinned:
        # Only the false ISBN had kept the two apart.
        merge_books(old.book, heir.book)
    old.delete()


def _recode_ratings(true_codes: dict[str, str]) -> None:
    """Of a reader's two ratings for what is now one code, the one that counted stays."""
    if not true_codes:
        return
    rows = Rating.objects.exclude(code=None).values_list("id", "code")
    ids = [pk for pk, code in rows.iterator(20_000) if code in true_codes]
    for start in range(0, len(ids), _CODES_A_STEP):
        with step():
            for rating in Rating.objects.filter(id__in=ids[start : start + _CODES_A_STEP]):
                true = true_codes[str(rating.code)]
                rivals = Rating.objects.filter(reader=rating.reader_id, code=true)
                if not rating.is_vote and rivals.exists():
                    rating.delete()
                else:
                    rivals.delete()
                    Rating.objects.filter(id=rating.id).update(code=true)
