from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.cards import deal
from bookrec.web.requests import page_of
from catalog.books.models import Book
from recommender.serving.current import Serving
from recommender.serving.popular import Genre, Order, decades, genres, popular_books

COVERS = 3


def popular(request: HttpRequest) -> HttpResponse:
    order: Order = "read" if request.GET.get("order") == "read" else "top"
    asked = request.GET.get("decade", "")
    decade = int(asked) // 10 * 10 if asked.isdecimal() and len(asked) == 4 else None
    serving = Serving.now()
    names = [each.name for each in genres(serving)]
    genre = request.GET.get("genre") if request.GET.get("genre") in names else None
    books = popular_books(serving, order, decade, genre)
    page = page_of(request, books)
    [cards] = deal(serving, request.user, list(page))
    context = {
        "books": books,
        "page": page,
        "cards": cards,
        "order": order,
        "genre": genre,
        "genres": names,
        "decade": decade,
        "decades": decades(serving, order)[::-1],
    }
    return render(request, "pages/popular.html", context)


def all_genres(request: HttpRequest) -> HttpResponse:
    serving = Serving.now()
    # Each shows books that no earlier one does, since bestsellers are in several.
    ids: dict[Genre, list[int]] = {}
    for genre in sorted(genres(serving), key=lambda each: each.size):
        shown = {book_id for each in ids.values() for book_id in each}
        best = popular_books(serving, "read", genre=genre.name).book_ids[:60].tolist()
        ids[genre] = sorted(best, key=lambda book_id: book_id in shown)[:COVERS]
    books = Book.objects.by_id([book_id for each in ids.values() for book_id in each])
    tiles = [(genre, list(filter(None, map(books.get, ids[genre])))) for genre in sorted(ids)]
    return render(request, "pages/genres.html", {"tiles": tiles})
