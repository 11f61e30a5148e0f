from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from catalog.core.locks import lock_site
from catalog.imports.background.keeping import remove_background
from catalog.imports.models import Background, Import, import_payload
from catalog.jobs import queue
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.jobs.models import Job

PAGE = "admin:imports_background_changelist"


class BackgroundAdmin(ReadOnlyAdmin[Background]):
    """One page, for those who may import."""

    def has_view_permission(self, request: HttpRequest, obj: Background | None = None) -> bool:
        return request.user.has_perm("imports.add_import")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.changelist_view)
        return [path("", view, name="imports_background_changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        # It brings pandas, which a web process need not hold until someone imports.
        from catalog.imports.formats import registry

        if not self.has_view_permission(request):
            raise PermissionDenied
        data_sets = registry.downloadable()
        if "remove" in request.POST:
            remove_background()
            messages.success(request, "The background is gone. The lists are being rebuilt.")
            return redirect(PAGE)
        if (name := request.POST.get("download")) in data_sets:
            return redirect("admin:imports_import_change", _download(name).id)
        context = self.admin_site.each_context(request) | {
            "title": "Background",
            "opts": self.opts,
            "background": Background.objects.defer("digest").first(),
            "data_sets": data_sets.values(),
        }
        return TemplateResponse(request, "admin/imports/background.html", context)


def _download(name: str) -> Job:
    """A second press leads to the import that the first began."""
    with lock_site():
        begun = Import.objects.filter(payload__download=name, finished_at=None).first()
        payload = import_payload([], background=True, yes=True) | {"download": name}
        return begun or queue.enqueue(Import.KIND, payload)
