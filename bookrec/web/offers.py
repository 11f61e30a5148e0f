"""Numbered pages of a list that offers books."""

from typing import Any

from django.http import HttpRequest

from bookrec.presenters.cards import make_cards
from bookrec.web.requests import PAGE_SIZE, page_of, whole_number
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers, RankedBooks


def offered_page(request: HttpRequest, build: CurrentBuild, ranked: RankedBooks) -> dict[str, Any]:
    """The cards, and what parts/offers_pager.html needs."""
    offers = Offers(request.user)
    page = page_of(request, offers.places(ranked).tolist())
    # "Next" says where it left off, since a book may have been dismissed in the meantime.
    start = whole_number(request.GET.get("start"), digits=9)
    if start is None:
        start = min(page, default=0)
    recommendations, next_start = offers.page(ranked, PAGE_SIZE, start)
    [cards] = make_cards(build, request.user, recommendations)
    return {"cards": cards, "page": page, "next_start": next_start}
