from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from bookrec.presenters.cards import make_cards
from bookrec.web.requests import PAGE_SIZE, ReaderRequest
from catalog.books.models import Book
from catalog.search.books import MAX_QUERY, search_books
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers
from recommender.serving.wall import wall_for


@login_required
def welcome(request: ReaderRequest) -> HttpResponse:
    serving = CurrentBuild.now()
    find = request.GET.get("find", "")[:MAX_QUERY].strip()
    if find:
        ids = search_books(request.user, find, PAGE_SIZE)
    else:
        ids = wall_for(serving, Offers(request.user))
    [cards] = make_cards(serving, request.user, Book.objects.in_order(ids))
    return render(request, "pages/welcome.html", {"cards": cards, "find": find})
