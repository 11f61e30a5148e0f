"""The admin's pages for duplicates and merges."""

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse

from bookrec.web.decorators import errors_as_messages
from catalog.books.models import Book, Distinction, Merge
from catalog.jobs import queue
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.jobs.models import Job
from catalog.workflows import duplicates, merging

PAIRS_SHOWN = 50


def merge_into(request: HttpRequest, book: Book, heir: Book) -> None:
    undoing = "" if book.is_added else " Merges can undo that."
    with errors_as_messages(request):
        merging.merge_books(book, heir, by_staff=True)
        messages.success(request, f"“{book}” is now part of “{heir}”.{undoing}")


def duplicates_page(request: HttpRequest, site: admin.AdminSite) -> HttpResponse:
    if not request.user.has_perm("books.change_book"):
        raise PermissionDenied
    if request.method == "POST":
        _decide(request)
        return redirect(request.path)
    job = Job.objects.filter(kind=duplicates.JOB_KIND).last()
    context = site.each_context(request) | {
        "title": "Likely duplicates",
        "job": job,
        "pairs": job and duplicates.open_pairs(job, PAIRS_SHOWN),
    }
    return TemplateResponse(request, "admin/books/duplicates.html", context)


def _decide(request: HttpRequest) -> None:
    choice, *ids = request.POST.get("choice", "").split("-")
    if len(ids) != 2 or not all(each.isdecimal() for each in ids):
        queue.enqueue_once(duplicates.JOB_KIND)
        return
    book, other = (get_object_or_404(Book.objects.in_catalog(), id=each) for each in ids)
    if choice == "keep":
        merge_into(request, other, book)
    else:
        Distinction.objects.get_or_create(book=book, other=other)


@admin.register(Merge)
class MergeAdmin(ReadOnlyAdmin[Merge]):
    list_display = ["book", "heir", "created_at"]
    list_display_links = None
    list_select_related = ["book", "heir"]
    search_fields = ["book__title", "heir__title"]
    ordering = ["-id"]
    actions = ["undo"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Merge]:
        # Books that readers added may rest on private ratings.
        return Merge.objects.exclude(book__in=Book.with_merged.filter(is_added=True).values("id"))

    def has_undo_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("books.change_book")

    @admin.action(description="Undo these merges", permissions=["undo"])
    def undo(self, request: HttpRequest, merges: QuerySet[Merge]) -> None:
        for merge in merges.order_by("-id"):
            with errors_as_messages(request):
                merging.undo_merge(merge)
                self.message_user(request, f"“{merge.book}” is a book of its own again.", "success")
