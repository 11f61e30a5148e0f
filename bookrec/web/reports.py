from allauth.core import ratelimit
from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from bookrec.presenters import lookups
from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.ratings.models import Rating
from catalog.reports.writes import report


class ReportForm(forms.Form):
    reason = forms.CharField(
        label="What is wrong with it?", max_length=1000, widget=forms.Textarea({"rows": 4})
    )


def report_review(request: HttpRequest, review_id: int) -> HttpResponse:
    review = lookups.visible_review(request.user, review_id)
    back = review.book.get_absolute_url() if review.book else "/"
    return _report(request, review, "review", back)


def report_collection(request: HttpRequest, collection_id: int) -> HttpResponse:
    collection = lookups.visible_collection(request.user, collection_id)
    return _report(request, collection, "collection", collection.get_absolute_url())


def report_book(request: HttpRequest, book_id: int) -> HttpResponse:
    book = lookups.book(request.user, book_id)
    if not book.is_reportable:
        raise Http404("No reader added this book.")
    return _report(request, book, "book", book.get_absolute_url())


def _report(
    request: HttpRequest, subject: Rating | Collection | Book, noun: str, back: str
) -> HttpResponse:
    form = ReportForm(request.POST or None)
    if not form.is_valid():
        return render(request, "pages/report.html", {"form": form, "noun": noun})
    if not ratelimit.consume(request, action="report"):
        return render(request, "429.html", status=429)
    report(request.user, subject, form.cleaned_data["reason"])
    messages.success(request, "Thank you. The staff will look at it.")
    return redirect(back)
