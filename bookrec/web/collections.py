from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bookrec.presenters import lookups
from bookrec.presenters.cards import make_cards, make_collection_cards
from bookrec.web import visit
from bookrec.web.paging import page_of, uncounted_page
from bookrec.web.requests import (
    query_choice,
    search_text,
)
from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.collections.queries import book_ids_in, private_book_ids_in, visible_in_order
from catalog.search.books import search_books
from catalog.search.collections import find_collections
from recommender.serving.collections import fitting_books, similar_collections
from recommender.serving.current import CurrentBuild

ROW, FITTING = 4, 6
TABS = {"all": "Latest", "mine": "Mine", "saved": "Saved"}


def collections(request: HttpRequest) -> HttpResponse:
    viewer, find = request.user, search_text(request, "find")
    tab = query_choice(request, "tab", TABS, "all") if viewer.is_authenticated else "all"

    def matching(span: slice) -> list[Collection]:
        if tab == "mine":
            return find_collections(viewer, span, find, owner=viewer.get_username())
        if tab == "saved":
            return find_collections(viewer, span, find, saved=True)
        return find_collections(viewer, span, find, with_books=not find)

    page = uncounted_page(request, matching)
    seeds = list(page[:1]) if find else visible_in_order(viewer, visit.seen(request, "collections"))
    alike = similar_collections(viewer, seeds, slice(ROW)) if tab == "all" else []
    cards, alike_cards = make_collection_cards(viewer, list(page), alike)
    context = {
        "page": page,
        "cards": cards,
        "alike": alike_cards,
        "find": find,
        "tab": tab,
        "tabs": TABS,
    }
    response = render(request, "pages/collections.html", context)
    if find and seeds:
        visit.remember(request, response, "collections", seeds[0].id)
    return response


def collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    viewer, found = request.user, lookups.visible_collection(request.user, collection_id)
    held, find = book_ids_in(viewer, found), search_text(request, "find")
    page, mine = page_of(request, held), found if found.owner == viewer else None
    hits = [pk for pk in search_books(viewer, find, 2 * FITTING) if pk not in held] if mine else []
    books = Book.objects.in_order(list(page))
    offered = Book.objects.in_order(hits[:FITTING]) if hits else []
    cards, offers, fitting = make_cards(
        CurrentBuild.now(),
        viewer,
        books,
        offered,
        fitting_books(viewer, found, FITTING).recommendations,
    )
    [card], alike = make_collection_cards(
        viewer, [found], similar_collections(viewer, [found], slice(ROW))
    )
    context = {
        "collection": found,
        "card": card,
        "page": page,
        "cards": cards,
        "private_ids": private_book_ids_in(viewer, found),
        "fitting": fitting,
        "alike": alike,
        "mine": mine,
        "find": find,
        "offers": offers,
    }
    response = render(request, "pages/collection.html", context)
    return visit.remember(request, response, "collections", found.id)
