from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from catalog.jobs.admin import ReadOnlyAdmin
from catalog.jobs.models import Job
from recommender.models import TEXT_JOB_KIND, TextModel
from recommender.text import choosing


@admin.register(TextModel)
class TextModelAdmin(ReadOnlyAdmin[TextModel]):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        may_change = request.user.has_perm("recommender.change_textmodel")
        if request.method == "POST":
            if not may_change:
                raise PermissionDenied
            if "remove" in request.POST and choosing.remove_model():
                self.message_user(request, "The text model is removed. A rebuild follows.")
            elif "install" in request.POST:
                choosing.ask_to_install()
            return redirect(request.path)
        context = self.admin_site.each_context(request) | {
            "title": "Text model",
            "text_model": TextModel.objects.first(),
            "job": Job.objects.filter(kind=TEXT_JOB_KIND).last(),
            "offer": choosing.OFFER,
            "default_model": choosing.DEFAULT_MODEL,
            "may_change": may_change,
        }
        return TemplateResponse(request, "admin/recommender/text_model.html", context)
