from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.collections.visible_books import keep_visible
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.ratings.models import Rating
from catalog.reports.models import Report
from catalog.workflows.moderating import decide_reports


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin[Report]):
    list_display_links = None
    list_filter = ["status"]
    list_select_related = ["reporter", "author", "review", "collection"]
    fields = ["text", "reason", "status"]
    ordering = ["-id"]
    actions = ["uphold", "dismiss"]

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description="Subject")
        def subject(report: Report) -> str:
            """A link, where this member of the staff may see the page."""
            if reported := report.current_book:
                if keep_visible([reported], request.user):
                    return format_html('<a href="{}">Book</a>', reported.get_absolute_url())
                return "Book"
            if collection := report.collection:
                if Collection.objects.visible_to(request.user).filter(id=collection.id).exists():
                    return format_html('<a href="{}">Collection</a>', collection.get_absolute_url())
                return "Collection"
            shown = Rating.objects.visible_to(request.user).filter(id=report.review_id or 0)
            if book := Book.objects.filter(id__in=shown.values("book")).first():
                address = book.get_absolute_url()
                return format_html('<a href="{}#reviews">Review of {}</a>', address, book)
            return "Review" if report.review else ""

        return ["created_at", subject, "author", "text", "reason", "reporter", "status", "state"]

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("reports.change_report")

    @admin.action(description="Uphold: hide it from all but its owner", permissions=["decide"])
    def uphold(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        decide_reports(reports, hide=True)

    @admin.action(description="Dismiss: leave it, or show it again", permissions=["decide"])
    def dismiss(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        decide_reports(reports, hide=False)
