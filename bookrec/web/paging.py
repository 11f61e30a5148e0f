"""Lists in numbered pages."""

from collections.abc import Callable
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from bookrec.presenters.cards import make_cards
from bookrec.web.requests import whole_number
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers, RankedBooks

# Divides by every number of columns that the grid takes.
PAGE_SIZE = 24


def page_of(request: HttpRequest, items: Any) -> Page[Any]:
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def uncounted_page(request: HttpRequest, take: Callable[[slice], list[Any]]) -> Page[Any]:
    """For a list so long that counting it would cost more than showing it."""
    number = whole_number(request.GET.get("page"), digits=6) or 1
    start = (number - 1) * PAGE_SIZE
    found = take(slice(start, start + PAGE_SIZE + 1))
    paginator: Any = Paginator(range(start + len(found)), PAGE_SIZE)
    paginator.is_uncounted = True
    return Page(found[:PAGE_SIZE], number, paginator)


def offered_page(request: HttpRequest, build: CurrentBuild, ranked: RankedBooks) -> dict[str, Any]:
    """A page of a list that offers books: its cards, and what parts/pager.html needs."""
    offers = Offers(request.user)
    page = page_of(request, offers.places(ranked).tolist())
    # "Next" says where it left off, since a book may have been dismissed in the meantime.
    start = whole_number(request.GET.get("start"), digits=9)
    if start is None:
        start = min(page, default=0)
    recommendations, next_start = offers.page(ranked, PAGE_SIZE, start)
    [cards] = make_cards(build, request.user, recommendations)
    return {"cards": cards, "page": page, "next_start": next_start}
