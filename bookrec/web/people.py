"""Profiles, and following."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from bookrec import lookups
from bookrec.cards import deal, deal_collections
from bookrec.web.requests import (
    ReaderRequest,
    explaining_refusals,
    in_turn,
    page_of,
    return_address,
    uncounted_page,
)
from catalog.books.models import Book
from catalog.prepared import Span, prepared
from catalog.ratings.models import Rating
from catalog.readers import follows
from catalog.readers.models import Reader, visible_among
from catalog.readers.visibility import Viewer
from catalog.search.collections import find_collections
from recommender.engine.votes import LIKED
from recommender.serving.current import Serving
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
    [favourites] = deal(Serving.now(), viewer, Book.objects.in_order(_loved(viewer, reader)))
    [collections] = deal_collections(
        viewer, find_collections(viewer, slice(ROW), owner=reader.username)
    )
    _, book_count, review_count = next(iter(_counts(viewer, reader)), (0, 0, 0))
    context = {
        "reader": reader,
        "is_open": bool(visible_among(viewer, [reader.id])),
        "book_count": book_count,
        "favourites": favourites,
        "collections": collections,
        "reviews": _reviews(viewer, reader, slice(REVIEWS)) if review_count else [],
    }
    if isinstance(viewer, Reader) and viewer != reader:
        context["match"] = match_with(viewer, reader)
        context["follow"] = (
            viewer.follows.select_related("followed").filter(followed=reader).first()
        )
    return render(request, "pages/profile.html", context)


@prepared
def _loved(viewer: Viewer, reader: Reader) -> QuerySet[Rating, Any]:
    liked = Rating.objects.of(reader).visible_to(viewer).filter(score__gte=LIKED)
    return liked.order_by("-score", "-id").values_list("book", flat=True)[:ROW]


@prepared
def _counts(viewer: Viewer, reader: Reader) -> QuerySet[Rating, Any]:
    theirs = Rating.objects.of(reader).visible_to(viewer).values_list("reader")
    return theirs.annotate(Count("id"), Count("reviewed_at"))


@prepared
def _reviews(viewer: Viewer, reader: Reader, span: Span) -> QuerySet[Rating]:
    reviews = Rating.objects.of(reader).visible_to(viewer).reviews()
    return reviews.for_lists().order_by("-reviewed_at", "-id")[span]


def their_books(request: HttpRequest, username: str) -> HttpResponse:
    reader = lookups.known_reader(request.user, username)
    ratings = Rating.objects.of(reader).visible_to(request.user).select_related("book__author")
    page = page_of(request, ratings.in_order("best"))
    [cards] = deal(Serving.now(), request.user, [rating.book for rating in page if rating.book])
    remarks = {rating.book_id: rating for rating in page}
    context = {"reader": reader, "page": page, "cards": cards, "remarks": remarks}
    return render(request, "pages/their_books.html", context)


def their_collections(request: HttpRequest, username: str) -> HttpResponse:
    viewer, reader = request.user, lookups.known_reader(request.user, username)
    page = uncounted_page(request, lambda span: find_collections(viewer, span, owner=username))
    [cards] = deal_collections(viewer, list(page))
    context = {"reader": reader, "page": page, "cards": cards}
    return render(request, "pages/their_collections.html", context)


def their_reviews(request: HttpRequest, username: str) -> HttpResponse:
    reader = lookups.known_reader(request.user, username)
    page = uncounted_page(request, lambda span: _reviews(request.user, reader, span))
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
@in_turn
def relate(request: ReaderRequest, username: str) -> HttpResponse:
    other = lookups.reader_within_reach(request.user, username)
    action = ACTIONS.get(request.POST.get("action", ""))
    if action is None:
        raise Http404
    with explaining_refusals(request):
        action(request.user, other)
    return redirect(return_address(request, reverse("people")))
