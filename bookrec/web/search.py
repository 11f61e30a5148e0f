from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.presenters.cards import make_cards
from bookrec.web import visit
from bookrec.web.requests import page_of
from catalog.books.models import Book
from catalog.search.books import MAX_QUERY, MAX_RESULTS, search_books
from recommender.serving.current import CurrentBuild

SUGGESTIONS = 6


def search(request: HttpRequest) -> HttpResponse:
    query = _query(request)
    page = page_of(request, search_books(request.user, query, MAX_RESULTS))
    [cards] = make_cards(CurrentBuild.now(), request.user, Book.objects.in_order(list(page)))
    context = {"query": query, "page": page, "cards": cards, "most": MAX_RESULTS}
    response = render(request, "pages/search.html", context)
    is_top_hit = cards and page.number == 1
    return visit.remember(request, response, "books", cards[0].book.id) if is_top_hit else response


def suggest(request: HttpRequest) -> HttpResponse:
    query = _query(request)
    books = Book.objects.in_order(search_books(request.user, query, SUGGESTIONS))
    return render(request, "parts/suggestions.html", {"query": query, "books": books})


def _query(request: HttpRequest) -> str:
    return request.GET.get("q", "")[:MAX_QUERY].strip()
