from typing import Any, TypeVar

from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse

from catalog.site.models import Site

M = TypeVar("M", bound=Model)


class SingleRowAdmin(admin.ModelAdmin[M]):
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


admin.site.register(Site, SingleRowAdmin)
