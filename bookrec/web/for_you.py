from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render

from bookrec.presenters.cards import make_cards
from bookrec.web.requests import PAGE_SIZE, ReaderRequest, book_form, is_htmx, page_of
from bookrec.web.tags import View, macros
from catalog.books.models import Book
from catalog.ratings import writes
from catalog.readers.writes import update_profile
from recommender.serving import personal
from recommender.serving.current import CurrentBuild


@login_required
def for_you(request: ReaderRequest) -> HttpResponse:
    if request.method == "POST":
        update_profile(request.user, new_authors_only=request.POST.get("authors") == "new")
        return redirect("for_you")
    asked = request.GET.get("cursor", "")
    try:
        entries, cursor = personal.page_for_reader(request.user, PAGE_SIZE, asked)
    except personal.StaleCursor:
        return redirect("for_you")
    [cards] = make_cards(CurrentBuild.now(), request.user, entries)
    context = {
        "cards": cards,
        "cursor": cursor,
        "is_later_page": bool(asked),
        "is_personal": any(entry.source_id for entry in entries),
    }
    return render(request, "pages/for_you.html", context)


@login_required
def dismissed(request: ReaderRequest) -> HttpResponse:
    page = page_of(request, request.user.dismissals.order_by("-id").values_list("book", flat=True))
    [cards] = make_cards(CurrentBuild.now(), request.user, Book.objects.in_order(list(page)))
    return render(request, "pages/dismissed.html", {"page": page, "cards": cards})


@book_form
def dismiss(request: ReaderRequest, book: Book, back: str) -> HttpResponse:
    is_dismissed = "undo" not in request.POST
    writes.set_dismissed(request.user, book, is_dismissed)
    if is_htmx(request):
        return HttpResponse(macros().dismiss_form(View(request, back), book, is_dismissed))
    if is_dismissed:
        messages.info(request, f"{book} will not be recommended. Its page can undo that.")
    return redirect(back)


@book_form
def ignore(request: ReaderRequest, book: Book, back: str) -> HttpResponse:
    wanted = "undo" not in request.POST
    is_ignored = writes.set_ignored(request.user, book, wanted) and wanted
    if is_htmx(request):
        return render(request, "parts/ignore.html", {"book": book, "is_ignored": is_ignored})
    return redirect(back)
