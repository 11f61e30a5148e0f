"""Profiles, and following."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from bookrec.presenters import lookups
from bookrec.presenters.cards import cards_by_id, cards_of, make_collection_cards
from bookrec.web.decorators import errors_as_messages, with_reader_lock
from bookrec.web.paging import page_of, uncounted_page
from bookrec.web.requests import LoggedInRequest, query_choice, return_address
from catalog.ratings.models import Rating
from catalog.ratings.queries import best_scored_ids, latest_reviews_by, shelf_counts
from catalog.readers import follows
from catalog.readers.models import Reader
from catalog.readers.queries import (
    blocks_of,
    followers_of,
    follows_of,
    known_by_name,
    own_follows,
    visible_among,
)
from catalog.search.collections import find_collections
from recommender.engine.votes import LIKED
from recommender.serving.taste import match_with, readers_like

ROW, SUGGESTED, REVIEWS = 12, 12, 5
ACTIONS = {
    "follow": follows.follow,
    "unfollow": follows.unfollow,
    "approve": follows.approve,
    "remove": follows.remove_follower,
    "block": follows.block,
    "unblock": follows.unblock,
}
TABS = {
    "suggested": "Like you",
    "following": "Following",
    "followers": "Followers",
    "blocked": "Blocked",
}


def profile(request: HttpRequest, username: str) -> HttpResponse:
    viewer, reader = request.user, lookups.known_reader(request.user, username)
    favourites = cards_by_id(viewer, best_scored_ids(viewer, reader, LIKED, slice(ROW)))
    [collections] = make_collection_cards(
        viewer, find_collections(viewer, slice(ROW), owner=reader.username)
    )
    _, book_count, review_count = next(iter(shelf_counts(viewer, reader)), (0, 0, 0))
    context = {
        "reader": reader,
        "is_open": bool(visible_among(viewer, [reader.id])),
        "book_count": book_count,
        "favourites": favourites,
        "collections": collections,
        "reviews": latest_reviews_by(viewer, reader, slice(REVIEWS)) if review_count else [],
        "match": None,
    }
    if isinstance(viewer, Reader) and viewer != reader:
        context["match"] = match_with(viewer, reader)
        context["follow"] = next(iter(own_follows(viewer, [reader.id])), None)
    return render(request, "pages/profile.html", context)


def their_books(request: HttpRequest, username: str) -> HttpResponse:
    reader = lookups.known_reader(request.user, username)
    ratings = Rating.objects.of(reader).visible_to(request.user).select_related("book__author")
    page = page_of(request, ratings.in_order("best"))
    cards = cards_of(request.user, [rating.book for rating in page if rating.book])
    by_book = {rating.book_id: rating for rating in page}
    context = {"reader": reader, "page": page, "cards": cards, "ratings": by_book}
    return render(request, "pages/their_books.html", context)


def their_collections(request: HttpRequest, username: str) -> HttpResponse:
    viewer, reader = request.user, lookups.known_reader(request.user, username)
    page = uncounted_page(request, lambda span: find_collections(viewer, span, owner=username))
    [cards] = make_collection_cards(viewer, list(page))
    context = {"reader": reader, "page": page, "cards": cards}
    return render(request, "pages/their_collections.html", context)


def their_reviews(request: HttpRequest, username: str) -> HttpResponse:
    reader = lookups.known_reader(request.user, username)
    page = uncounted_page(request, lambda span: latest_reviews_by(request.user, reader, span))
    return render(request, "pages/their_reviews.html", {"reader": reader, "page": page})


@login_required
def people(request: LoggedInRequest) -> HttpResponse:
    reader, tab = request.user, query_choice(request, "tab", TABS, "suggested")
    name = request.GET.get("name", "").strip().lstrip("@").lower()[:40]
    if name and name.isprintable() and known_by_name(reader, name):
        return redirect("reader", name)
    rows = {
        "following": follows_of(reader).order_by("-id"),
        "followers": followers_of(reader).order_by("is_approved", "-id"),
        "blocked": blocks_of(reader).order_by("-id"),
    }
    context = {
        "tabs": TABS,
        "tab": tab,
        "page": page_of(request, rows[tab]) if tab in rows else None,
        "matches": [] if tab in rows else readers_like(reader, SUGGESTED),
        "name": name,
    }
    return render(request, "pages/people.html", context)


@require_POST
@login_required
@with_reader_lock
def change_relationship(request: LoggedInRequest, username: str) -> HttpResponse:
    other = lookups.reader_within_reach(request.user, username)
    action = ACTIONS.get(request.POST.get("action", ""))
    if action is None:
        raise Http404
    with errors_as_messages(request):
        action(request.user, other)
    return redirect(return_address(request, reverse("people")))
