"""Profiles, and following."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from bookrec.presenters import lookups
from bookrec.presenters.cards import make_cards, make_collection_cards
from bookrec.web.requests import (
    ReaderRequest,
    explaining_refusals,
    locking_reader,
    page_of,
    return_address,
    uncounted_page,
)
from catalog.books.models import Book
from catalog.ratings.models import Rating
from catalog.ratings.queries import best_scored_ids, latest_reviews_by, shelf_counts
from catalog.readers import follows
from catalog.readers.models import Reader
from catalog.readers.queries import visible_among
from catalog.search.collections import find_collections
from recommender.engine.votes import LIKED
from recommender.serving.current import CurrentBuild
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
    [favourites] = make_cards(
        CurrentBuild.now(),
        viewer,
        Book.objects.in_order(best_scored_ids(viewer, reader, LIKED, slice(ROW))),
    )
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
    }
    if isinstance(viewer, Reader) and viewer != reader:
        context["match"] = match_with(viewer, reader)
        context["follow"] = (
            viewer.follows.select_related("followed").filter(followed=reader).first()
        )
    return render(request, "pages/profile.html", context)


def their_books(request: HttpRequest, username: str) -> HttpResponse:
    reader = lookups.known_reader(request.user, username)
    ratings = Rating.objects.of(reader).visible_to(request.user).select_related("book__author")
    page = page_of(request, ratings.in_order("best"))
    [cards] = make_cards(
        CurrentBuild.now(), request.user, [rating.book for rating in page if rating.book]
    )
    remarks = {rating.book_id: rating for rating in page}
    context = {"reader": reader, "page": page, "cards": cards, "remarks": remarks}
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
def people(request: ReaderRequest) -> HttpResponse:
    reader, tab = request.user, request.GET.get("tab", "")
    name = request.GET.get("name", "").strip().lstrip("@").lower()[:40]
    if (
        name
        and name.isprintable()
        and Reader.objects.known_to(reader).filter(username=name).exists()
    ):
        return redirect("reader", name)
    ties = {
        "following": reader.follows.select_related("followed__source").order_by("-id"),
        "followers": reader.followers.select_related("follower__source").order_by(
            "is_approved", "-id"
        ),
        "blocked": reader.blocks.select_related("blocked__source").order_by("-id"),
    }
    context = {
        "tabs": TABS,
        "tab": tab if tab in ties else "suggested",
        "page": page_of(request, ties[tab]) if tab in ties else None,
        "matches": [] if tab in ties else readers_like(reader, SUGGESTED),
        "name": name,
    }
    return render(request, "pages/people.html", context)


@require_POST
@login_required
@locking_reader
def relate(request: ReaderRequest, username: str) -> HttpResponse:
    other = lookups.reader_within_reach(request.user, username)
    action = ACTIONS.get(request.POST.get("action", ""))
    if action is None:
        raise Http404
    with explaining_refusals(request):
        action(request.user, other)
    return redirect(return_address(request, reverse("people")))
