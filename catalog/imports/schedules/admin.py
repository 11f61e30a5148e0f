from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from catalog.imports.models import OPTIONS, Import, Schedule
from catalog.imports.schedules import timing
from catalog.jobs.models import Job

LIST = "admin:imports_schedule_changelist"


class ScheduleAdmin(admin.ModelAdmin[Schedule]):
    """For administrators alone, since a schedule reads the server's folders and network."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return bool(request.user.is_superuser)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_module_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Schedule | None = None) -> bool:
        return self.has_module_permission(request)

    has_change_permission = has_delete_permission = has_view_permission

    def get_urls(self) -> list[URLPattern]:
        control = self.admin_site.admin_view(require_POST(self.control_view))
        return [
            path("<int:schedule_id>/control/", control, name="control_schedule"),
            *super().get_urls(),
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        self._check(request)
        fetches = Job.objects.unfinished().filter(kind=timing.JOB_KIND)
        return self._page(
            request,
            "schedules",
            title="Scheduled imports",
            schedules=Schedule.objects.select_related("last_import").order_by("id"),
            fetching=[job.payload["schedule"] for job in fetches],
        )

    @method_decorator(sensitive_post_parameters("location"))
    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        # It brings pandas, which a web process need not hold until someone imports.
        from catalog.imports.schedules.forms import ScheduleForm

        self._check(request)
        schedule, model = Schedule(), None
        if object_id:
            schedule = self._found(request, object_id)
        elif (repeat := request.GET.get("repeat", "")).isdecimal():
            model = get_object_or_404(Import, id=repeat, status=Job.Status.DONE)
            schedule.options = {
                name: model.payload[name] for name in OPTIONS if name in model.payload
            }
            schedule.learn_from(model)
        form = ScheduleForm(request.POST if request.method == "POST" else None, schedule)
        if form.is_valid():
            form.save()
            messages.success(request, f"The schedule for {schedule} has been saved.")
            return redirect(LIST)
        title = "Change the schedule" if object_id else "Import on a schedule"
        context = {"form": form, "schedule": schedule, "model": model}
        return self._page(request, "schedule", title=title, **context)

    def control_view(self, request: HttpRequest, schedule_id: int) -> HttpResponse:
        self._check(request)
        schedule = self._found(request, str(schedule_id))
        if "run" in request.POST:
            timing.run_now(schedule)
        else:
            Schedule.objects.filter(id=schedule.id).update(is_paused="pause" in request.POST)
        return redirect(LIST)

    def _check(self, request: HttpRequest) -> None:
        if not self.has_module_permission(request):
            raise PermissionDenied

    def _found(self, request: HttpRequest, object_id: str) -> Schedule:
        if (schedule := self.get_object(request, object_id)) is None:
            raise Http404
        return schedule

    def _page(self, request: HttpRequest, name: str, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts}
        return TemplateResponse(request, f"admin/imports/{name}.html", context)
