from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.template.loader import render_to_string

from bookrec.presenters.cards import make_cards
from bookrec.web.books import histogram_bars
from bookrec.web.requests import ReaderRequest, book_form, is_htmx, page_of
from bookrec.web.tags import View, macros
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.ratings.models import MAX_SCORE, ORDERS, Rating, Shelf
from recommender.serving.current import CurrentBuild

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
    [[card]] = make_cards(CurrentBuild.now(), request.user, [book])
    html = str(
        macros().stars_form(View(request, back), book, card.own_rating, "on_wall" in request.POST)
    )
    if urlsplit(back).path == book.get_absolute_url():
        context = {
            "book": book,
            "card": card,
            "bars": histogram_bars(card.tally.histogram[1:]),
            "is_dismissed": request.user.dismissals.filter(book=book).exists(),
        }
        html += render_to_string("parts/book_rated.html", context, request)
    return HttpResponse(html)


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
    [cards] = make_cards(CurrentBuild.now(), request.user, Book.objects.in_order(list(page)))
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
