from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render

from bookrec.cards import deal
from bookrec.web.requests import ReaderRequest, book_form, is_htmx, page_of
from bookrec.web.tags import View, macros
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, ORDERS, Rating, Shelf, State, states_of
from recommender.serving.current import Serving

SCORES = {str(score): score for score in range(1, MAX_SCORE + 1)} | {"read": None}


@book_form
def rate(request: ReaderRequest, book: Book, back: str) -> HttpResponse:
    choice = request.POST.get("score", "")
    if choice == "clear":
        writes.unrate(request.user, book)
    elif choice in SCORES:
        writes.rate(request.user, book, SCORES[choice])
    else:
        return HttpResponseBadRequest(f"A score is a whole number from 1 to {MAX_SCORE}.")
    if not is_htmx(request):
        return redirect(back)
    state = states_of(request.user, [book.id]).get(book.id, State())
    return HttpResponse(
        macros().stars_form(View(request, back), book, state, "on_wall" in request.POST)
    )


@login_required
def my_books(request: ReaderRequest) -> HttpResponse:
    order = request.GET.get("order", "")
    order = order if order in ORDERS else "recent"
    ratings = Rating.objects.of(request.user).in_order(order)
    shelf = request.GET.get("shelf", "")
    shelf = shelf if shelf in Shelf.values else ""
    if shelf:
        ratings = ratings.filter(shelf=shelf)
    page = page_of(request, ratings.values_list("book", flat=True))
    [cards] = deal(Serving.now(), request.user, Book.objects.in_order(list(page)))
    orders = {key: label for key, (label, _) in ORDERS.items()}
    context = {
        "page": page,
        "cards": cards,
        "order": order,
        "orders": orders,
        "shelf": shelf,
        "shelves": Shelf.choices,
    }
    return render(request, "pages/my_books.html", context)
