import numpy as np
import pytest

from recommender.engine.audiences import ADULTS, CHILDREN, UNKNOWN, infer_audiences
from recommender.engine.facts import Facts
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.reasons import explain
from recommender.engine.similar.lists import BASES, books_like
from recommender.engine.similar.stage import fit_similar_stage
from tests.recommender.engine.similar.test_factors import BOOKS, GENRES, genre_scores
from tests.recommender.engine.test_signals import UNREAD, votes_of

GENRE, STRANGER, RARE = BOOKS // GENRES, 1500, 9


@pytest.fixture(scope="module")
def arrays():
    """Six readers share book 0 and a book of another genre. Nobody has read the rare one."""
    chance = np.full((6, BOOKS), UNREAD)
    chance[:, [0, STRANGER]] = 8
    scores = np.vstack([genre_scores(), chance])
    scores[:, RARE] = UNREAD
    facts = Facts.blank(BOOKS)._replace(authors=np.arange(BOOKS) // 4)
    return fit_similar_stage(facts, votes_of(scores, is_public=False), 3, 0)


def test_a_chance_overlap_makes_no_entry_and_no_reason(arrays):
    model = FittedModel(arrays)
    near, cosines = model.matrices["cosine"].row(0)
    assert near[cosines.argmax()] == STRANGER
    found = books_like(arrays, 0)
    assert len(found.books) > 20 and found.books.max() < GENRE
    fellow = found.books[found.books > 3][0]
    reasons = explain(model, Profile(np.array([0]), np.array([9])), np.array([STRANGER, fellow]))
    assert [each.source for each in reasons] == [None, 0]


def test_a_book_without_readers_gets_those_of_its_author(arrays):
    found = books_like(arrays, RARE)
    assert len(found.books) > 20 and found.books.max() < GENRE
    assert {BASES[each] for each in found.bases} == {"author", "similar-author"}


def test_a_broad_subject_does_not_pad_a_list_that_has_better():
    terms = [("comics", "moon")] * 4 + [("comics",)] * 60 + [()] * 2000
    facts = Facts.blank(len(terms))._replace(subject_terms=terms)
    fitted = fit_similar_stage(facts, votes_of(np.full((1, len(terms)), UNREAD)), 3, 0)
    assert books_like(fitted, 0).books.tolist() == [1, 2, 3]
    assert len(books_like(fitted, 10).books) > 50


def test_an_audience_follows_most_of_the_authors_books():
    books = [
        (0, "children", "Cats", CHILDREN),
        (0, "children", "Dogs", CHILDREN),
        (0, "", "Mice", CHILDREN),
        (0, "", "", CHILDREN),
        (1, "children", "Cats", CHILDREN),
        (1, "", "Tax law", ADULTS),
        (1, "", "", UNKNOWN),
    ]
    authors, stated, subjects, expected = zip(*books, strict=True)
    facts = Facts.blank(len(books))._replace(audiences=stated, subjects=subjects)
    assert tuple(infer_audiences(facts, np.array(authors))) == expected
