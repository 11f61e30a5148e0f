from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render

from bookrec.presenters.cards import cards_by_id, cards_of
from bookrec.web.decorators import book_form
from bookrec.web.paging import page_of
from bookrec.web.requests import LoggedInRequest, is_htmx, query_choice
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, ORDERS, Rating, Shelf

SCORES = {str(score): score for score in range(1, MAX_SCORE + 1)}


@book_form
def rate(request: LoggedInRequest, book: Book, back: str) -> HttpResponse:
    choice = request.POST.get("score", "")
    if choice == "clear":
        writes.unrate(request.user, book)
    elif choice in SCORES or choice == "read":
        writes.rate(request.user, book, SCORES.get(choice))
    else:
        return HttpResponseBadRequest(f"A score is a whole number from 1 to {MAX_SCORE}.")
    if not is_htmx(request):
        return redirect(back)
    [card] = cards_of(request.user, [book])
    is_on_book_page = urlsplit(back).path == book.get_absolute_url()
    context = {
        "card": card,
        "back": back,
        "on_wall": "on_wall" in request.POST,
        "is_on_book_page": is_on_book_page,
        "is_dismissed": is_on_book_page and request.user.dismissals.filter(book=book).exists(),
    }
    return render(request, "htmx/rated.html", context)


@login_required
def my_books(request: LoggedInRequest) -> HttpResponse:
    order = query_choice(request, "order", ORDERS, "recent")
    shelf = query_choice(request, "shelf", Shelf.values, "")
    ratings = Rating.objects.of(request.user).in_order(order)
    if shelf:
        ratings = ratings.filter(shelf=shelf)
    page = page_of(request, ratings.values_list("book", flat=True))
    cards = cards_by_id(request.user, page)
    context = {
        "page": page,
        "cards": cards,
        "order": order,
        "orders": {key: label for key, (label, _) in ORDERS.items()},
        "shelf": shelf,
        "shelves": Shelf.choices,
    }
    return render(request, "pages/my_books.html", context)
