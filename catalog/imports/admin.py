from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from catalog.imports import uploads
from catalog.imports.background.admin import BackgroundAdmin
from catalog.imports.formats.columns import HEADERS, STANDARD_KINDS
from catalog.imports.models import (
    OPTIONS,
    Background,
    Import,
    Schedule,
    delete_files,
    import_payload,
)
from catalog.imports.schedules.admin import ScheduleAdmin
from catalog.jobs import queue
from catalog.jobs.admin import ReadOnlyAdmin
from catalog.site.models import Site

admin.site.register(Background, BackgroundAdmin)
admin.site.register(Schedule, ScheduleAdmin)


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin[Import]):
    list_display = ["file_names", "created_at", "status", "error"]
    ordering = ["-id"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("imports.add_import")

    def has_view_permission(self, request: HttpRequest, obj: Import | None = None) -> bool:
        return self.has_add_permission(request) or super().has_view_permission(request, obj)

    def get_urls(self) -> list[URLPattern]:
        download = self.admin_site.admin_view(self.rejected_view)
        delete = self.admin_site.admin_view(require_POST(self.delete_files_view))
        cancel = self.admin_site.admin_view(require_POST(self.cancel_view))
        return [
            path("<int:job_id>/cancel/", cancel, name="cancel_import"),
            path("<int:job_id>/rejected.csv", download, name="rejected_rows"),
            path("<int:job_id>/delete-files/", delete, name="delete_import_files"),
            *super().get_urls(),
        ]

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        # These bring pandas, which a web process need not hold until someone imports.
        from catalog.imports.formats import registry
        from catalog.imports.forms import ImportFilesForm, readings_of

        if not self.has_add_permission(request):
            raise PermissionDenied
        form = (
            ImportFilesForm(request.POST, request.FILES)
            if request.method == "POST"
            else ImportFilesForm()
        )
        if form.is_valid():
            payload: dict[str, Any] = {"files": []}
            try:
                payload = import_payload(form.cleaned_data["tables"])
                readings_of(payload)
            except queue.JobError as refusal:
                uploads.discard(payload["files"])
                form.add_error("tables", str(refusal))
            else:
                job = Import.objects.create(
                    kind=Import.KIND, payload=payload, status=Import.Status.DRAFT
                )
                return redirect("admin:imports_import_change", job.id)
        tables = {
            kind.name: [HEADERS[column][0] for column in kind.columns] for kind in STANDARD_KINDS
        }
        context = {"form": form, "tables": tables, "formats": registry.formats()}
        return self._page(request, "upload", title="Import data", **context)

    def _confirm(self, request: HttpRequest, job: Import) -> HttpResponse:
        from catalog.imports.forms import ImportPreviewForm

        if not self.has_add_permission(request):
            raise PermissionDenied
        data = request.POST if request.method == "POST" else None
        form = ImportPreviewForm(data, job, Site.load().show_publisher_covers)
        if not form.is_valid() or form.questions:
            title = "Check what was recognised"
            return self._page(request, "preview", title=title, form=form, job=job)
        covers = form.cleaned_data["show_covers"]
        Site.objects.update_or_create(id=1, defaults={"show_publisher_covers": covers})
        queue.confirm(job, form.payload)
        if request.user.is_superuser:
            # What was corrected in a schedule's import holds for its later ones.
            options = {name: form.payload[name] for name in OPTIONS}
            Schedule.objects.filter(last_import=job).update(options=options)
        return redirect("admin:imports_import_change", job.id)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        job = self._job(request, object_id)
        if "HX-Request" in request.headers and (job.is_finished or job.questions):
            # The page was polling for progress, and now has something else to show.
            return HttpResponseClientRefresh()
        if job.status == Import.Status.DRAFT:
            return self._confirm(request, job)
        return self._page(request, "report", title=f"Import of {job.file_names}", job=job)

    def rejected_view(self, request: HttpRequest, job_id: int) -> FileResponse:
        job = self._job(request, str(job_id))
        if not job.has_rejected_rows:
            raise Http404
        file = default_storage.open(job.result["rejected_path"])
        return FileResponse(file, as_attachment=True, filename=f"import-{job_id}-rejected.csv")

    def cancel_view(self, request: HttpRequest, job_id: int) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        job = self._job(request, str(job_id))
        if job.status == Import.Status.DONE:
            messages.warning(request, "This import had finished, so it could not be cancelled.")
        queue.cancel(job)
        return redirect("admin:imports_import_change", job.id)

    def delete_files_view(self, request: HttpRequest, job_id: int) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        job = self._job(request, str(job_id))
        if delete_files(job):
            messages.success(request, f"The files of import {job.id} have been deleted.")
        else:
            messages.error(request, "This import has not ended, and still needs its files.")
        if job.status == Import.Status.FAILED:
            return redirect("admin:imports_import_changelist")
        return redirect("admin:imports_import_change", job.id)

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
