"""The pages that recommend books to a viewer, and the forms that steer them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from bookrec.presenters import screens
from bookrec.presenters.cards import cards_by_id, cards_of
from bookrec.web import visit
from bookrec.web.decorators import book_form
from bookrec.web.paging import PAGE_SIZE, page_of
from bookrec.web.requests import LoggedInRequest, is_htmx, search_text
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.readers.writes import update_profile
from catalog.search.books import search_books
from recommender.serving import personal
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers
from recommender.serving.wall import wall_for


def home(request: HttpRequest) -> HttpResponse:
    screen = screens.home(request.user, visit.seen(request, "books"))
    return render(request, "pages/home.html", screen._asdict())


@login_required
def welcome(request: LoggedInRequest) -> HttpResponse:
    find = search_text(request, "find")
    if find:
        ids = search_books(request.user, find, PAGE_SIZE)
    else:
        ids = wall_for(CurrentBuild.now(), Offers(request.user))
    cards = cards_by_id(request.user, ids)
    return render(request, "pages/welcome.html", {"cards": cards, "find": find})


@login_required
def for_you(request: LoggedInRequest) -> HttpResponse:
    if request.method == "POST":
        update_profile(request.user, new_authors_only=request.POST.get("authors") == "new")
        return redirect("for_you")
    asked = request.GET.get("cursor", "")
    try:
        recommendations, cursor = personal.page_for_reader(request.user, PAGE_SIZE, asked)
    except personal.StaleCursor:
        return redirect("for_you")
    context = {
        "cards": cards_of(request.user, recommendations),
        "cursor": cursor,
        "is_later_page": bool(asked),
        "is_personal": any(each.source_id for each in recommendations),
    }
    return render(request, "pages/for_you.html", context)


@login_required
def dismissed(request: LoggedInRequest) -> HttpResponse:
    page = page_of(request, request.user.dismissals.order_by("-id").values_list("book", flat=True))
    cards = cards_by_id(request.user, page)
    return render(request, "pages/dismissed.html", {"page": page, "cards": cards})


@book_form
def dismiss(request: LoggedInRequest, book: Book, back: str) -> HttpResponse:
    is_dismissed = "undo" not in request.POST
    writes.set_dismissed(request.user, book, is_dismissed)
    if is_htmx(request):
        context = {"book": book, "is_dismissed": is_dismissed, "back": back}
        return render(request, "htmx/dismissed.html", context)
    if is_dismissed:
        messages.info(request, f"{book} will not be recommended. Its page can undo that.")
    return redirect(back)


@book_form
def ignore(request: LoggedInRequest, book: Book, back: str) -> HttpResponse:
    wanted = "undo" not in request.POST
    is_ignored = writes.set_ignored(request.user, book, wanted) and wanted
    if is_htmx(request):
        return render(request, "htmx/ignored.html", {"book": book, "is_ignored": is_ignored})
    return redirect(back)
