from importlib import import_module
from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.checks import CheckMessage
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path, reverse

from bookrec.presenters.lookups import site_of
from bookrec.runtime.health import examine
from catalog.books.models import Book
from catalog.jobs.models import Job
from catalog.readers.models import Standing
from catalog.reports.models import Report
from catalog.workflows.moderating import is_waiting
from recommender.models import Burst

# Libraries register these, and bookrec does not use them or manages them elsewhere.
HIDDEN_APPS = {"account", "knox"}
APP_ORDER = ["site", "imports", "books", "readers", "reports", "recommender", "auth"]


class OperatorSite(admin.AdminSite):
    index_title = "Run the site"

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The site's login is the only one, so that its rate limits cover administrators."""
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        super().register(model_or_iterable, admin_class, **options)
        for model in [each for each in self._registry if each._meta.app_label in HIDDEN_APPS]:
            self.unregister(model)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        name = f"{site_of(request).name} admin"
        return super().each_context(request) | {
            "site_header": name,
            "site_title": name,
            "has_books": Book.objects.exists,
            "health": examine,
            "open_bursts": Burst.objects.filter(standing=Standing.USUAL).count,
            "waiting_books": Book.objects.filter(is_waiting()).count,
            "open_reports": Report.objects.filter(status=Report.Status.OPEN).count,
            "unfinished_jobs": Job.objects.unfinished().order_by("id"),
        }

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        return sorted(apps, key=lambda app: APP_ORDER.index(app["app_label"]))

    def check(self, app_configs: Any) -> list[CheckMessage]:
        self.get_urls()  # It registers the pages that are to be checked.
        return super().check(app_configs)

    def get_urls(self) -> list[URLResolver | URLPattern]:
        admin.autodiscover()
        # These pages call workflows, which lie above the apps whose models they show.
        for name in ("books", "merges", "readers", "reports", "waiting"):
            import_module(f"bookrec.admin.{name}")
        import_module("recommender.text.admin")
        activity = path("activity/", self.admin_view(self.activity), name="activity")
        return [activity, *super().get_urls()]

    def activity(self, request: HttpRequest) -> HttpResponse:
        return TemplateResponse(request, "admin/activity.html", self.each_context(request))
