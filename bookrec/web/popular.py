from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.cards import deal
from bookrec.web.requests import page_of
from recommender.serving.current import Serving
from recommender.serving.popular import Order, decades, popular_books


def popular(request: HttpRequest) -> HttpResponse:
    order: Order = "read" if request.GET.get("order") == "read" else "top"
    asked = request.GET.get("decade", "")
    decade = int(asked) // 10 * 10 if asked.isdecimal() and len(asked) == 4 else None
    serving = Serving.now()
    books = popular_books(serving, order, decade)
    page = page_of(request, books)
    [cards] = deal(serving, request.user, list(page))
    context = {
        "books": books,
        "page": page,
        "cards": cards,
        "order": order,
        "decade": decade,
        "decades": decades(serving, order)[::-1],
    }
    return render(request, "pages/popular.html", context)
