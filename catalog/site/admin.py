from typing import Any

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse

from catalog.site.models import Site


class SingleRowAdmin[M: Model](admin.ModelAdmin[M]):
    """Settings: the list page is the form of the only row."""

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        self.model._default_manager.get_or_create(id=1)
        return self.change_view(request, "1", extra_context={"show_save_and_continue": False})

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


class DiscreetDeletion[M: Model](admin.ModelAdmin[M]):
    """The stock confirmation page lists every dependent row, private ratings among them.

    This one says what will happen in the words of `admin/<app>/<model>/deleting.html`.
    """

    delete_confirmation_template = delete_selected_confirmation_template = "admin/deletion.html"

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        names = [str(each) for each in objs]
        return names, {str(self.opts.verbose_name_plural): len(names)}, set(), []


admin.site.register(Site, SingleRowAdmin)
