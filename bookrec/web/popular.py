from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.web.paging import offered_page
from catalog.books.models import Book
from catalog.search.books import MAX_QUERY
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers, RankedBooks
from recommender.serving.popular import Genre, Order, decades, find_genre, genres, popular_books

COVERS = 3


def popular(request: HttpRequest) -> HttpResponse:
    order: Order = "read" if request.GET.get("order") == "read" else "top"
    asked = request.GET.get("decade", "")
    decade = int(asked) // 10 * 10 if asked.isdecimal() and len(asked) == 4 else None
    build = CurrentBuild.now()
    names = [each.name for each in genres(build)]
    genre = find_genre(build, request.GET.get("genre", "")[:MAX_QUERY])
    books = popular_books(build, order, decade, genre)
    context = offered_page(request, build, RankedBooks.popular(books)) | {
        "books": books,
        "order": order,
        "genre": genre,
        "genres": names,
        "decade": decade,
        "decades": decades(build, order)[::-1],
    }
    return render(request, "pages/popular.html", context)


def all_genres(request: HttpRequest) -> HttpResponse:
    build, offers = CurrentBuild.now(), Offers(request.user)
    # Each shows books that no earlier one does, since bestsellers are in several.
    ids: dict[Genre, list[int]] = {}
    for genre in sorted(genres(build), key=lambda each: each.size):
        shown = {book_id for each in ids.values() for book_id in each}
        read = popular_books(build, "read", genre=genre.name).book_ids
        best = read[offers.allows_each(read)][:60].tolist()
        ids[genre] = sorted(best, key=lambda book_id: book_id in shown)[:COVERS]
    books = Book.objects.by_id([book_id for each in ids.values() for book_id in each])
    tiles = [(genre, [books[pk] for pk in ids[genre] if pk in books]) for genre in sorted(ids)]
    return render(request, "pages/genres.html", {"tiles": tiles})
