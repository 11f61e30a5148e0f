"""My password, email address and devices, and leaving."""

from datetime import datetime
from typing import Annotated, Any

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from bookrec.accounts.forms import ConfirmationForm, NewPasswordForm
from bookrec.api.auth import TokenResponse, check, new_token, password_field
from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.guards import limit
from bookrec.api.core.paging import Page, newest_page, paged
from bookrec.api.core.structs import doc
from catalog.readers import writes
from catalog.readers.models import Reader
from catalog.workflows.erasing import delete_account

TAG = "account"


class ConfirmationSerializer(Serializer):
    password = password_field()


class PasswordChangeSerializer(ConfirmationSerializer):
    new_password = password_field("another long passphrase")


class EmailChangeSerializer(ConfirmationSerializer):
    email = serializers.EmailField(
        allow_null=True, max_length=254, help_text="Null removes it.", initial="ann@example.org"
    )


class DeviceResponse(Struct):
    id: int
    name: Annotated[str, doc(example="Ann’s phone")]
    created_at: datetime
    last_used_at: Annotated[datetime, doc("To the hour.")]
    is_current: bool


class ConfirmedView(ApiView):
    keeps_receipts = False

    def confirmed(self, request: TokenRequest, kind: type[Serializer]) -> dict[str, Any]:
        data = parsed(kind, request.data)
        limit(request, "change_password")
        if not ConfirmationForm(data, request.user).is_valid():
            raise exceptions.PermissionDenied("That is not your password.", "wrong-password")
        return data


class MyPassword(ConfirmedView):
    @extend_schema(request=PasswordChangeSerializer, responses=TokenResponse)
    def post(self, request: TokenRequest) -> Response:
        """Change my password. Every token is revoked, and this device gets a new one."""
        password = self.confirmed(request, PasswordChangeSerializer)["new_password"]
        check(NewPasswordForm({"password": password}, request.user), password="new_password")
        writes.set_password(request.user, password)
        return new_token(request.user, request.auth.name)


class MyEmail(ConfirmedView):
    @extend_schema(request=EmailChangeSerializer)
    def put(self, request: TokenRequest) -> None:
        """Set the address that password resets go to."""
        email = self.confirmed(request, EmailChangeSerializer)["email"]
        writes.set_email(request.user, email or "")


class MyDeletion(ConfirmedView):
    @extend_schema(request=ConfirmationSerializer)
    def post(self, request: TokenRequest) -> None:
        """Delete my account and all that is in it, for good."""
        self.confirmed(request, ConfirmationSerializer)
        delete_account(request.user)


class MyDevices(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[DeviceResponse]:
        """The devices that are logged in."""
        page = newest_page(request, Reader.logged_in_devices, request.user)
        devices = [
            DeviceResponse(each.id, each.name, each.created, each.last_used, each == request.auth)
            for each in page.results
        ]
        return Page(devices, page.next)


class MyDevice(ApiView):
    def delete(self, request: TokenRequest, device_id: int) -> None:
        """Log a device out."""
        writes.revoke_device(request.user, device_id)
