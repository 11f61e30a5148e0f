from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from bookrec.presenters.cards import cards_of
from bookrec.web.requests import PAGE_SIZE, LoggedInRequest, search_text
from catalog.search.books import search_books
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers
from recommender.serving.wall import wall_for


@login_required
def welcome(request: LoggedInRequest) -> HttpResponse:
    find = search_text(request, "find")
    if find:
        ids = search_books(request.user, find, PAGE_SIZE)
    else:
        ids = wall_for(CurrentBuild.now(), Offers(request.user))
    cards = cards_of(request.user, ids)
    return render(request, "pages/welcome.html", {"cards": cards, "find": find})
