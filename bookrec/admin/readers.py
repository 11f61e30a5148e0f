from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserCreationForm
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from bookrec.web.decorators import with_site_lock
from catalog.readers import writes
from catalog.readers.administrators import (
    is_administrator,
    keeping_an_administrator,
    may_manage,
    save_access,
)
from catalog.readers.models import Invitation, Reader, Source, Standing
from catalog.readers.resets import reset_token
from catalog.site.admin import DiscreetDeletion
from catalog.workflows.erasing import delete_readers


class NewAccountForm(UserCreationForm[Reader]):
    class Meta:
        model = Reader
        fields = ["username"]


class SetPasswordForm(AdminPasswordChangeForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> Reader:
        usable = self.cleaned_data["set_usable_password"]
        with keeping_an_administrator():
            writes.set_password(self.user, self.cleaned_data["password1"] if usable else None)
        return self.user  # type: ignore[no-any-return]


@admin.register(Reader)
class AccountAdmin(DiscreetDeletion[Reader], UserAdmin[Reader]):
    """Site accounts only. Imported readers change through imports."""

    change_password_form = SetPasswordForm
    list_display = ["username", "visibility", "is_staff", "is_active", "joined_at"]
    list_filter = ["is_staff", "is_active", "standing"]
    search_fields = ["username"]
    ordering = ["-id"]
    readonly_fields = ["visibility", "joined_at", "last_login"]
    fieldsets = [
        (None, {"fields": ["username", "password", "visibility", "joined_at", "last_login"]}),
        ("Permissions", {"fields": ["is_active", "is_staff", "is_superuser", "groups"]}),
    ]
    add_form = NewAccountForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]
    actions = ["make_reset_link", "vouch", "discount", "restore"]

    change_view = with_site_lock(UserAdmin.change_view)
    changelist_view = with_site_lock(UserAdmin.changelist_view)
    delete_view = with_site_lock(UserAdmin.delete_view)
    user_change_password = with_site_lock(UserAdmin.user_change_password)

    def get_readonly_fields(self, request: HttpRequest, obj: Reader | None = None) -> list[str]:
        if obj is None:
            return []
        # Links and other readers' devices know a reader by name.
        fields = [*self.readonly_fields, "username"]
        if not is_administrator(request.user):
            fields += ["is_staff", "is_superuser", "groups"]
        return fields

    def has_change_permission(self, request: HttpRequest, obj: Reader | None = None) -> bool:
        is_in_reach = obj is None or may_manage(request.user, obj)
        return is_in_reach and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Reader | None = None) -> bool:
        is_in_reach = obj is None or may_manage(request.user, obj)
        return is_in_reach and super().has_delete_permission(request, obj)

    def has_reset_permission(self, request: HttpRequest) -> bool:
        return is_administrator(request.user)

    @admin.action(description="Make a link that sets a new password", permissions=["reset"])
    def make_reset_link(self, request: HttpRequest, readers: QuerySet[Reader]) -> None:
        for reader in readers[:20]:
            path = reverse("new_password", args=[reset_token(reader)])
            link = request.build_absolute_uri(path)
            self.message_user(request, f"Give {reader} this link. It works once, for a day: {link}")

    @admin.action(description="Vouch for them", permissions=["change"])
    def vouch(self, request: HttpRequest, readers: QuerySet[Reader]) -> None:
        count = writes.set_standing(readers, Standing.VOUCHED)
        self.message_user(request, f"Accounts vouched for: {count:,}.")

    @admin.action(description="Discount their ratings", permissions=["change"])
    def discount(self, request: HttpRequest, readers: QuerySet[Reader]) -> None:
        count = writes.set_standing(readers, Standing.DISCOUNTED)
        self.message_user(request, f"Accounts discounted: {count:,}.")

    @admin.action(description="Restore their ratings", permissions=["change"])
    def restore(self, request: HttpRequest, readers: QuerySet[Reader]) -> None:
        count = writes.set_standing(readers, Standing.USUAL)
        self.message_user(request, f"Accounts restored: {count:,}.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reader]:
        return Reader.objects.accounts()

    def save_model(self, request: HttpRequest, obj: Reader, form: Any, change: bool) -> None:
        if change:
            save_access(obj)
        else:
            obj.is_invited = True
            obj.save()

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, Reader.objects.filter(id=obj.id))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Reader]) -> None:
        if not all(may_manage(request.user, each) for each in queryset):
            raise PermissionDenied
        with keeping_an_administrator():
            delete_readers(queryset)


admin.site.unregister(Group)


@admin.register(Group)
class RightsAdmin(GroupAdmin):
    """Only for administrators, since whoever edits their own group can give it every right."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_administrator(request.user)

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return is_administrator(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return is_administrator(request.user)


@admin.register(Source)
class SourceAdmin(admin.ModelAdmin[Source]):
    actions = ["make_private"]
    # It is part of the codes of that source's books.
    readonly_fields = ["name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Source | None = None) -> bool:
        return False

    @admin.action(description="Make their readers private", permissions=["change"])
    def make_private(self, request: HttpRequest, sources: QuerySet[Source]) -> None:
        self.message_user(request, f"Readers made private: {writes.make_private(sources):,}.")


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin[Invitation]):
    view_on_site = False

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        @admin.display(description="Link to send")
        def link(invitation: Invitation) -> str:
            address = request.build_absolute_uri(settings.SITE_URL + invitation.get_absolute_url())
            return format_html('<a href="{0}">{0}</a>', address)

        return ["__str__", link, "uses_left", "expires_at"]
