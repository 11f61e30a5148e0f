from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render

from bookrec.cards import deal, deal_collections
from bookrec.web.offers import offered_page
from bookrec.web.requests import PAGE_SIZE, ReaderRequest, uncounted_page
from catalog.feed import LONGEST, feed_of
from recommender.serving.current import Serving
from recommender.serving.following import Circle
from recommender.serving.offers import Offers
from recommender.serving.taste import readers_like

ROW, COLLECTIONS, SUGGESTED = 12, 8, 3


@login_required
def following(request: ReaderRequest) -> HttpResponse:
    reader, serving = request.user, Serving.now()
    circle = Circle(serving, reader)
    [book_cards] = deal(serving, reader, Offers(reader).page(circle.books(), ROW).entries)
    [collection_cards] = deal_collections(reader, circle.collections(slice(COLLECTIONS)))
    asked = request.GET.get("events", "")
    count = min(int(asked), LONGEST) if asked.isdecimal() and len(asked) < 5 else PAGE_SIZE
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
def books(request: ReaderRequest) -> HttpResponse:
    serving = Serving.now()
    context = offered_page(request, serving, Circle(serving, request.user).books())
    return render(request, "pages/following_books.html", context)


@login_required
def collections(request: ReaderRequest) -> HttpResponse:
    page = uncounted_page(request, Circle(Serving.now(), request.user).collections)
    [cards] = deal_collections(request.user, list(page))
    return render(request, "pages/following_collections.html", {"page": page, "cards": cards})
