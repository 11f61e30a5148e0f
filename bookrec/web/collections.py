from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from bookrec.presenters import lookups
from bookrec.presenters.cards import make_cards, make_collection_cards
from bookrec.web import visit
from bookrec.web.requests import (
    LoggedInRequest,
    errors_as_messages,
    is_htmx,
    page_of,
    return_address,
    search_text,
    uncounted_page,
    whole_number,
    with_reader_lock,
)
from catalog.books.models import Book
from catalog.collections import writes
from catalog.collections.models import Collection
from catalog.collections.queries import book_ids_in, private_book_ids_in, visible_in_order
from catalog.ratings.models import MAX_SCORE
from catalog.search.books import search_books
from catalog.search.collections import find_collections
from recommender.serving.collections import fitting_books, similar_collections
from recommender.serving.current import CurrentBuild

ROW, FITTING = 4, 6
SCORES = {str(score): score for score in range(1, MAX_SCORE + 1)}
TABS = {"all": "Latest", "mine": "Mine", "saved": "Saved"}


def collections(request: HttpRequest) -> HttpResponse:
    viewer, find = request.user, search_text(request, "find")
    tab = request.GET.get("tab", "")
    tab = tab if tab in TABS and viewer.is_authenticated else "all"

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
        CurrentBuild.now(), viewer, books, offered, fitting_books(viewer, found, FITTING).entries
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


@require_POST
@login_required
@with_reader_lock
def arrange(request: LoggedInRequest, collection_id: int, book_id: int) -> HttpResponse:
    """Add a book, move it to a position, or remove it."""
    found = lookups.own_collection(request.user, collection_id)
    book = lookups.book(request.user, book_id)
    if "remove" in request.POST:
        writes.remove_book(found, book)
    else:
        with errors_as_messages(request):
            writes.put_book(found, book, whole_number(request.POST.get("position"), digits=9))
    return redirect(return_address(request, found.get_absolute_url()))


@require_POST
@login_required
@with_reader_lock
def rate_or_save(request: LoggedInRequest, collection_id: int) -> HttpResponse:
    found = lookups.visible_collection(request.user, collection_id)
    if "save" in request.POST:
        writes.set_saved(request.user, found, request.POST["save"] == "yes")
    elif (choice := request.POST.get("score")) in (*SCORES, "clear"):
        writes.rate_collection(request.user, found, SCORES.get(choice))
    else:
        raise Http404
    if not is_htmx(request):
        return redirect(found)
    [[card]] = make_collection_cards(request.user, [found])
    return render(request, "htmx/collection_rated.html", {"card": card})
