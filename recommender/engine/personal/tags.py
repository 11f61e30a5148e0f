"""What books have in common apart from readers: words, publishers, printings and languages."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import NDArray

from recommender.engine.arrays import Arrays, Ints, Rows
from recommender.engine.facts import CONTENT_FIELDS, Facts


def index_tags(facts: Facts, similar: Arrays) -> dict[str, NDArray[Any]]:
    """A sparse row for each book, and the field of each column."""
    terms, book_count = Rows.load(similar, "terms_of_book"), len(facts.authors)
    edges = [*similar["field_starts"], len(similar["books_of_term.indptr"]) - 1]
    content = sp.csr_array((terms.data, terms.indices, terms.indptr), (book_count, edges[-1]))
    fields = [content[:, edges[at] : edges[at + 1]] for at in range(1, len(CONTENT_FIELDS))]

    editions = facts.editions
    codes = np.array([code[3:] if len(code) == 13 else code for code in editions.codes], "U7")
    # An ISBN starts with its language or country. English has both 0 and 1, and Amazon's B.
    first = codes.astype("U1")
    languages = np.where(np.isin(first, ["8", "9"]), codes.astype("U2"), first)
    languages[np.isin(first, ["1", "B"])] = "0"
    years = np.where(editions.years > 0, editions.years, -1)
    periods = np.where(
        (editions.publishers >= 0) & (years > 0), editions.publishers * 2000 + years // 2, -1
    )
    # Longer starts of an ISBN mean a publisher, then an imprint, then one season's list.
    texts = [languages, *(codes.astype(f"U{length}") for length in (4, 6, 7))]
    for labels in (*(pd.factorize(each)[0] for each in texts), editions.publishers, years, periods):
        fields.append(_of_editions(editions.books, labels, book_count))
    field_of = np.repeat(np.arange(len(fields)), [field.shape[1] for field in fields])
    tags = sp.hstack(fields, format="csr").sorted_indices()
    return {**Rows.of(tags).named("tags"), "tag_fields": field_of.astype(np.int8)}


def _of_editions(books: Ints, labels: Ints, book_count: int) -> Any:
    """The share of each book's editions that have a label, with rarer labels weighing more."""
    books, (distinct, columns) = (
        books[labels >= 0],
        np.unique(labels[labels >= 0], return_inverse=True),
    )
    rarity = np.sqrt(np.log1p(book_count / (1 + np.bincount(columns))))
    values = rarity[columns] / np.bincount(books)[books]
    return sp.csr_array((values.astype(np.float32), (books, columns)), (book_count, len(distinct)))
