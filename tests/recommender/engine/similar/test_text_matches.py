"""Books that are alike by their subjects and descriptions, without a text model."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.books.genres import genres_of
from recommender.building.subjects import form_of, subject_terms
from recommender.engine.facts import CONTENT_FIELDS, Facts
from recommender.engine.similar.stage import fit_similar_stage
from recommender.engine.similar.text_matches import WEAKEST, match_content, neighbours_by_content
from recommender.engine.votes import Votes

NOVELS = [(f"Novel{at}", "Fiction", "") for at in range(40)]


def index(books, authors=None):
    """Each book is (title, subjects, description)."""
    titles, subjects, descriptions = zip(*books, strict=True)
    genres = [genres_of(each) for each in subjects]
    facts = Facts.blank(len(books))._replace(
        authors=np.array(authors or range(len(books))),
        titles=titles,
        subjects=subjects,
        descriptions=descriptions,
        genres=genres,
        subject_terms=list(map(subject_terms, subjects, genres, strict=True)),
        forms=np.array(list(map(form_of, genres)), np.int8),
    )
    none = np.zeros(0, np.int8)
    return fit_similar_stage(facts, Votes(none, none, none, none, (0, len(books))), 3, 0)


def found(arrays, book=0):
    matches = neighbours_by_content(arrays, book)
    return [(at, CONTENT_FIELDS[basis]) for at, _, basis in zip(*matches, strict=True)]


def test_a_common_subject_makes_no_match_and_a_rare_one_does():
    arrays = index([("A", "Fiction; Cyberspace", ""), ("B", "CYBERSPACE -- Fiction", ""), *NOVELS])
    assert found(arrays) == [(1, "subjects")]
    assert found(arrays, 2) == []


def test_subdivisions_count_but_a_period_alone_does_not():
    subjects = [
        "Bees -- Diseases -- 20th century",
        "Bees--Diseases",
        "Bees",
        "Opera -- 20th century",
    ]
    arrays = index([*((f"Book{at}", each, "") for at, each in enumerate(subjects)), *NOVELS])
    assert found(arrays) == [(1, "subjects"), (2, "subjects")]


def test_guides_are_alike_only_if_they_have_one_topic():
    subjects = [f"{topic}; Guides pratiques" for topic in ("Impôts", "Impôts", "Tai-chi")]
    arrays = index([*((f"Book{at}", each, "") for at, each in enumerate(subjects)), *NOVELS])
    assert found(arrays) == [(1, "subjects")]


def test_a_picture_book_is_a_weaker_match_for_a_book_with_chapters():
    arrays = index([("", "Pigs", "")] * 4 + NOVELS)
    arrays["text.pages"][:4] = 190, 32, 400, 0
    picture_book, longer, unknown = match_content(arrays, 0, np.arange(1, 4)).strengths
    assert 2 * picture_book < longer == unknown


def test_a_title_word_alone_makes_no_match():
    books = [("Joy of Cooking", "", ""), ("The Joy Luck Club", "", ""), ("Stew", "", "")]
    assert found(index(books, authors=[0, 1, 0])) == [(2, "author")]


def test_a_novel_is_no_match_for_a_handbook_on_its_subject():
    subjects = ["Bees; Science", "Bees; Science", "Bees; Fiction"]
    arrays = index([*((f"Book{at}", each, "") for at, each in enumerate(subjects)), *NOVELS])
    assert found(arrays) == [(1, "subjects")]


def test_topics_link_descriptions_through_other_books():
    rng = np.random.default_rng(0)
    themes = np.arange(960) % 24
    blurbs = [" ".join(f"t{theme}w{word}" for word in rng.choice(20, 5)) for theme in themes]
    matches = neighbours_by_content(index([("", "", blurb) for blurb in blurbs]), 0, most=36)
    assert themes[matches.books].tolist() == [0] * 36
    assert any(set(blurbs[0].split()).isdisjoint(blurbs[at].split()) for at in matches.books)


def test_descriptions_without_a_usable_word_are_harmless():
    assert found(index([("", "", "the")] * 300)) == []


texts = st.lists(st.sampled_from(["Fiction", "Bees", "Poetry", " -- ", ";", "é", " "])).map("".join)


@settings(max_examples=25)
@given(st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=6))
def test_strengths_are_ordered_bounded_and_mutual(books):
    arrays = index(books)
    matches = neighbours_by_content(arrays, 0)
    assert 0 not in matches.books
    assert (np.diff([1, *matches.strengths, WEAKEST]) <= 0).all()
    for other, strength, _ in zip(*matches, strict=True):
        assert np.isclose(match_content(arrays, other, np.array([0])).strengths[0], strength)
