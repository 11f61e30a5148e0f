"""Bringing a library in, taking it out, and adding a book by hand."""

from allauth.decorators import rate_limit
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import capfirst

from bookrec.presenters import lookups
from bookrec.presenters.downloads import export_response
from bookrec.web.decorators import errors_as_messages
from bookrec.web.paging import page_of
from bookrec.web.requests import LoggedInRequest, query_choice, return_address, whole_number
from catalog.books.models import MAX_NAME, MAX_TITLE, Book
from catalog.reader_imports.correcting import correct_match
from catalog.reader_imports.csv_reading import MOST_ROWS
from catalog.reader_imports.importing import (
    MOST_BYTES,
    MOST_JSON_BYTES,
    PROBLEMS_A_PAGE,
    describe_upload,
    start_import,
)
from catalog.reader_imports.models import RowMatch
from catalog.reader_imports.queries import matches_of, uploads_of
from catalog.search.books import MAX_QUERY, search_books
from catalog.workflows.adding import add_book, cite
from catalog.workflows.vouching import adds_to_catalog

UPLOADS_SHOWN, CHOICES = 10, 8


class ReaderImportForm(forms.Form):
    file = forms.FileField(
        label="Your export",
        help_text="Importing it twice changes nothing. A bookrec export may have "
        f"{MOST_JSON_BYTES // 2**20} MB, and any other {MOST_BYTES // 2**20} MB "
        f"and {MOST_ROWS:,} books.",
    )


class NewBookForm(forms.Form):
    title = forms.CharField(max_length=MAX_TITLE)
    author = forms.CharField(max_length=MAX_NAME, required=False)
    isbn = forms.CharField(label="ISBN (optional)", max_length=30, required=False)
    year = forms.IntegerField(label="Year (optional)", min_value=1, max_value=2200, required=False)


@login_required
@rate_limit(action="library")  # type: ignore[untyped-decorator]
def library(request: LoggedInRequest) -> HttpResponse:
    is_sent = request.method == "POST"
    form = ReaderImportForm(request.POST, request.FILES) if is_sent else ReaderImportForm()
    if form.is_valid():
        try:
            return redirect(start_import(request.user, form.cleaned_data["file"]))
        except ValidationError as refusal:
            form.add_error(None, refusal)
    uploads = uploads_of(request.user).order_by("-id")[:UPLOADS_SHOWN]
    context = {"form": form, "uploads": [describe_upload(each) for each in uploads]}
    return render(request, "pages/library.html", context)


@login_required
def reader_import(request: LoggedInRequest, import_id: int) -> HttpResponse:
    upload = get_object_or_404(uploads_of(request.user), id=import_id)
    problems = upload.report.get("problems", [])
    page = Paginator(problems, PROBLEMS_A_PAGE).get_page(request.GET.get("page"))
    context = {"upload": describe_upload(upload), "page": page}
    return render(request, "pages/reader_import.html", context)


@login_required
def matches(request: LoggedInRequest) -> HttpResponse:
    how = query_choice(request, "how", RowMatch.How.values, RowMatch.How.TITLE)
    page = page_of(request, matches_of(request.user, how).order_by("id"))
    books = Book.objects.heirs([each.book_id for each in page])
    rows = [(each, books[each.book_id]) for each in page]
    context = {"page": page, "rows": rows, "how": how, "tabs": RowMatch.How.choices}
    return render(request, "pages/matches.html", context)


@login_required
def match(request: LoggedInRequest, match_id: int) -> HttpResponse:
    found = get_object_or_404(request.user.matches.all(), id=match_id)
    back = return_address(request, reverse("matches"))
    if request.method == "POST":
        chosen = whole_number(request.POST.get("book"))
        book = None if chosen is None else lookups.book(request.user, chosen)
        before = found.book_id
        with errors_as_messages(request):
            not_applied = correct_match(found, book)
            when = "already" if found.book_id == before else "now"
            messages.success(request, f"“{found.title}” is {when} {book or 'a book of its own'}.")
            for problem in not_applied:
                messages.warning(request, capfirst(problem))
        return redirect(back)
    find = request.GET.get("find", found.title.partition(" (")[0])[:MAX_QUERY]
    books = Book.objects.in_order(search_books(request.user, find, CHOICES, with_withdrawn=True))
    context = {"match": found, "find": find, "books": books, "back": back}
    return render(request, "pages/match.html", context)


@login_required
def export(request: LoggedInRequest, export_format: str) -> HttpResponse:
    return export_response(request.user, export_format, request.GET.get("private") == "true")


@login_required
def new_book(request: LoggedInRequest) -> HttpResponse:
    form = NewBookForm(request.POST or None, initial={"title": request.GET.get("title", "")})
    if form.is_valid():
        try:
            book, is_new = add_book(request.user, cite(**form.cleaned_data))
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            news = "Added. Now rate or shelve it." if is_new else "It is here already."
            messages.success(request, news)
            return redirect(book)
    context = {"form": form, "joins_at_once": adds_to_catalog(request.user)}
    return render(request, "pages/new_book.html", context)
