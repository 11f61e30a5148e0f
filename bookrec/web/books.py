from collections import Counter
from itertools import chain

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from bookrec.presenters import lookups, screens
from bookrec.presenters.cards import cards_by_id
from bookrec.presenters.lookups import site_of
from bookrec.web import visit
from bookrec.web.paging import PAGE_SIZE, page_of, uncounted_page
from catalog.books.links import link_to
from catalog.books.models import Author
from catalog.books.queries import editions_of
from catalog.books.subjects import parse_subjects
from catalog.collections.visible_books import books_with_isbn
from catalog.lookup.credit import credit_for
from catalog.ratings.queries import best_ratings_of_followed, latest_reviews_of
from catalog.readers.models import Reader
from recommender.serving.current import CurrentBuild
from recommender.serving.popular import genres


def book(request: HttpRequest, book_id: int) -> HttpResponse:
    book = lookups.book(request.user, book_id)
    if book.id != book_id:
        # Not for good, since a merge can be undone.
        return redirect(book)
    screen = screens.book_screen(request.user, book)
    listed_genres = genres(CurrentBuild.now()) if screen.genres else []
    context = screen._asdict() | {
        "page": uncounted_page(request, lambda span: latest_reviews_of(request.user, book, span)),
        "book": book,
        "prediction": screen.prediction,
        "editions": editions_of(book),
        "open_library": credit_for(book),
        "library_url": link_to(book, site_of(request).library_link),
        "subjects": [
            each for each in parse_subjects(book.subjects) if str(each) not in screen.genres
        ],
        "listed_genres": [each.name for each in listed_genres],
        "followed_ratings": [],
    }
    if isinstance(request.user, Reader):
        context["followed_ratings"] = best_ratings_of_followed(request.user, book, slice(PAGE_SIZE))
    return visit.remember(request, render(request, "pages/book.html", context), "books", book.id)


def isbn(request: HttpRequest, isbn: str) -> HttpResponse:
    if books := books_with_isbn(isbn, request.user):
        return redirect(books[0])
    return render(request, "pages/unknown_isbn.html", {"isbn": isbn}, status=404)


def author(request: HttpRequest, author_id: int) -> HttpResponse:
    author = get_object_or_404(Author, id=author_id)
    roles = screens.books_by(author.id)
    page = page_of(request, list(roles))
    context = {
        "author": author,
        "page": page,
        "cards": cards_by_id(request.user, page),
        "roles": roles,
        "callings": [role for role, _ in Counter(chain(*roles.values())).most_common()],
    }
    return render(request, "pages/author.html", context)
