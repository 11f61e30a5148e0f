from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST

from catalog.jobs import queue
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.site.admin import SingleRowAdmin
from catalog.site.models import record_change
from recommender.models import Build, Evaluation, Tuning
from recommender.schedule import JOB_KIND


@admin.register(Build)
class BuildAdmin(ReadOnlyAdmin[Build]):
    list_display = ["started_at", "stage", "status", "time_taken", "size", "error"]
    list_display_links = None
    ordering = ["-id"]

    @admin.display()
    def time_taken(self, build: Build) -> str:
        return "" if build.seconds is None else f"{build.seconds:.1f} s"

    @admin.display()
    def size(self, build: Build) -> str:
        return build.describe_sizes()

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.rebuild_view))
        return [path("rebuild/", view, name="rebuild"), *super().get_urls()]

    def rebuild_view(self, request: HttpRequest) -> HttpResponse:
        if not request.user.has_perm("recommender.add_build"):
            raise PermissionDenied
        queue.enqueue_once(JOB_KIND)
        self.message_user(request, "A rebuild is queued. The current build serves until it ends.")
        return redirect("admin:recommender_build_changelist")


@admin.register(Tuning)
class TuningAdmin(SingleRowAdmin[Tuning]):
    def save_model(self, request: HttpRequest, obj: Tuning, form: Any, change: bool) -> None:
        obj.save()
        if form.has_changed():
            record_change(bulk=True)


@admin.register(Evaluation)
class EvaluationAdmin(ReadOnlyAdmin[Evaluation]):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The latest evaluation, and a button that starts another."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        may_start = request.user.has_perm("recommender.add_evaluation")
        if request.method == "POST" and may_start:
            queue.enqueue_once(Evaluation.KIND)
            return redirect(request.path)
        context = self.admin_site.each_context(request) | {
            "title": "How good are the recommendations?",
            "job": Evaluation.objects.last(),
            "may_start": may_start,
        }
        return TemplateResponse(request, "admin/recommender/evaluation.html", context)
