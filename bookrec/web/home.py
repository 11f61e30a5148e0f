from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.cards import deal
from bookrec.web import visit
from catalog.readers.models import Reader
from recommender.serving import personal
from recommender.serving.current import Serving
from recommender.serving.popular import decades, popular_books

ROW = 12


def home(request: HttpRequest) -> HttpResponse:
    serving = Serving.now()
    top, read = popular_books(serving, "top"), popular_books(serving, "read")
    read_entries = read[:ROW] if read.title != top.title else []
    if isinstance(request.user, Reader):
        mine = personal.for_reader(request.user, ROW)
    else:
        mine = personal.for_visit(visit.seen(request, "books"), ROW)
    my_cards, top_cards, read_cards = deal(serving, request.user, mine, top[:ROW], read_entries)
    context = {
        "my_cards": my_cards,
        "is_personal": any(entry.source_id for entry in mine),
        "top": top,
        "top_cards": top_cards,
        "read": read,
        "read_cards": read_cards,
        "decades": decades(serving, "top")[-10:],
    }
    return render(request, "pages/home.html", context)
