from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from catalog.imports.formats import FORMATS
from catalog.imports.forms import ImportForm
from catalog.imports.limits import Refusal
from catalog.imports.models import Import, import_payload
from catalog.jobs import queue
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.site.models import Site


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin[Import]):
    list_display = ["file_names", "created_at", "status", "error"]
    ordering = ["-id"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("imports.add_import")

    def has_view_permission(self, request: HttpRequest, obj: Import | None = None) -> bool:
        return self.has_add_permission(request) or super().has_view_permission(request, obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.rejected_view)
        return [path("<int:job_id>/rejected.csv", view, name="rejected_rows"), *super().get_urls()]

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if request.method != "POST":
            form = ImportForm(initial={"show_covers": Site.load().show_publisher_covers})
        elif (form := ImportForm(request.POST, request.FILES)).is_valid():
            options = form.cleaned_data
            show_covers = options.pop("show_covers")
            try:
                job = queue.enqueue(Import.KIND, import_payload(options.pop("tables"), **options))
            except Refusal as refusal:
                form.add_error("tables", str(refusal))
            else:
                Site.objects.update_or_create(id=1, defaults={"show_publisher_covers": show_covers})
                return redirect("admin:imports_import_change", job.id)
        return self._page(request, "upload", title="Import data", form=form, formats=FORMATS)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        job = self._job(request, object_id)
        return self._page(request, "report", title=f"Import of {job.file_names}", job=job)

    def rejected_view(self, request: HttpRequest, job_id: int) -> FileResponse:
        stored = self._job(request, str(job_id)).result.get("rejected_path")
        if not stored or not default_storage.exists(stored):
            raise Http404
        name = f"import-{job_id}-rejected.csv"
        return FileResponse(default_storage.open(stored), as_attachment=True, filename=name)

    def _job(self, request: HttpRequest, object_id: str) -> Import:
        if not self.has_view_permission(request):
            raise PermissionDenied
        job = self.get_object(request, object_id)
        if job is None:
            raise Http404
        return job

    def _page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts}
        return TemplateResponse(request, f"admin/imports/{name}.html", context)
