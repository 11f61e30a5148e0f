from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from bookrec.presenters.cards import make_cards, make_collection_cards
from bookrec.web.paging import PAGE_SIZE, offered_page, uncounted_page
from bookrec.web.requests import LoggedInRequest, whole_number
from catalog.workflows.feed import LONGEST, feed_of
from recommender.serving.current import CurrentBuild
from recommender.serving.following import FollowedReaders
from recommender.serving.offers import Offers
from recommender.serving.taste import readers_like

ROW, COLLECTIONS, SUGGESTED = 12, 8, 3


@login_required
def following(request: LoggedInRequest) -> HttpResponse:
    reader, build = request.user, CurrentBuild.now()
    followed = FollowedReaders(build, reader)
    [book_cards] = make_cards(
        build, reader, Offers(reader).page(followed.books(), ROW).recommendations
    )
    [collection_cards] = make_collection_cards(reader, followed.collections(slice(COLLECTIONS)))
    count = min(whole_number(request.GET.get("events")) or PAGE_SIZE, LONGEST)
    events = feed_of(reader, slice(count + 1))
    context = {
        "books": book_cards,
        "collections": collection_cards,
        "events": events[:count],
        "more_events": count + 2 * PAGE_SIZE if len(events) > count else None,
        "matches": [] if events else readers_like(reader, SUGGESTED),
    }
    return render(request, "pages/following.html", context)


@login_required
def books(request: LoggedInRequest) -> HttpResponse:
    build = CurrentBuild.now()
    context = offered_page(request, build, FollowedReaders(build, request.user).books())
    return render(request, "pages/following_books.html", context)


@login_required
def collections(request: LoggedInRequest) -> HttpResponse:
    page = uncounted_page(request, FollowedReaders(CurrentBuild.now(), request.user).collections)
    [cards] = make_collection_cards(request.user, list(page))
    return render(request, "pages/following_collections.html", {"page": page, "cards": cards})
