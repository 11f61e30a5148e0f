from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from catalog.jobs.admin import ReadOnlyAdmin
from catalog.reports import writes
from catalog.reports.models import Report


@admin.register(Report)
class ReportAdmin(ReadOnlyAdmin[Report]):
    list_display = ["created_at", "subject", "author", "text", "reason", "reporter", "status"]
    list_display_links = None
    list_filter = ["status"]
    list_select_related = ["reporter", "author"]
    fields = ["text", "reason", "status"]
    ordering = ["-id"]
    actions = ["uphold", "dismiss"]

    @admin.display()
    def subject(self, report: Report) -> str:
        return "Collection" if report.collection_id else "Review" if report.review_id else "Deleted"

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("reports.change_report")

    @admin.action(description="Uphold: hide it from all but its owner", permissions=["decide"])
    def uphold(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        writes.decide(reports, hide=True)

    @admin.action(description="Dismiss: leave it, or show it again", permissions=["decide"])
    def dismiss(self, request: HttpRequest, reports: QuerySet[Report]) -> None:
        writes.decide(reports, hide=False)
