from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.presenters.cards import cards_by_id
from bookrec.web import visit
from bookrec.web.paging import page_of
from bookrec.web.requests import search_text
from catalog.books.models import Book
from catalog.search.books import MAX_RESULTS, search_books

SUGGESTIONS = 6


def search(request: HttpRequest) -> HttpResponse:
    query = search_text(request, "q")
    page = page_of(request, search_books(request.user, query, MAX_RESULTS))
    cards = cards_by_id(request.user, page)
    context = {"query": query, "page": page, "cards": cards, "most": MAX_RESULTS}
    response = render(request, "pages/search.html", context)
    is_top_hit = cards and page.number == 1
    return visit.remember(request, response, "books", cards[0].book.id) if is_top_hit else response


def suggest(request: HttpRequest) -> HttpResponse:
    query = search_text(request, "q")
    books = Book.objects.in_order(search_books(request.user, query, SUGGESTIONS))
    return render(request, "htmx/suggestions.html", {"query": query, "books": books})
