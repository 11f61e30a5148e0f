from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.cards import deal
from recommender.serving.current import Serving
from recommender.serving.popular import decades, popular_books

ROW = 12


def home(request: HttpRequest) -> HttpResponse:
    serving = Serving.now()
    top, read = popular_books(serving, "top"), popular_books(serving, "read")
    read_entries = read[:ROW] if read.title != top.title else []
    top_cards, read_cards = deal(serving, request.user, top[:ROW], read_entries)
    context = {
        "top": top,
        "top_cards": top_cards,
        "read": read,
        "read_cards": read_cards,
        "decades": decades(serving, "top")[-10:],
    }
    return render(request, "pages/home.html", context)
