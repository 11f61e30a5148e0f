"""My password, email address and devices, and leaving."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from bookrec.accounts.forms import ConfirmationForm, NewPasswordForm
from bookrec.api.auth import Token, check, new_token, password_field
from bookrec.api.core.base import ApiView, ReaderRequest, lists, newest_page, no_content
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.guards import limit
from catalog.readers import writes
from catalog.readers.models import Device, Reader
from catalog.workflows.deleting import delete_account

TAG = "account"


class Confirmation(Serializer):
    password = password_field()


class PasswordChange(Confirmation):
    new_password = password_field()


class EmailChange(Confirmation):
    email = serializers.EmailField(allow_null=True, max_length=254, help_text="Null removes it.")


@extend_schema_serializer(component_name="Device")
class DeviceShape(Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created_at = serializers.DateTimeField()
    last_used_at = serializers.DateTimeField(help_text="To the hour.")
    is_current = serializers.BooleanField()


class ConfirmedView(ApiView):
    keeps_receipts = False

    def confirmed(self, request: ReaderRequest, shape: type[Serializer]) -> dict[str, Any]:
        data = parsed(shape, request.data)
        limit(request, "change_password")
        if not ConfirmationForm(data, request.user).is_valid():
            raise exceptions.PermissionDenied("That is not your password.", "wrong-password")
        return data


class MyPassword(ConfirmedView):
    @extend_schema(request=PasswordChange, responses=Token)
    def post(self, request: ReaderRequest) -> Response:
        """Change my password. Every token is revoked, and this device gets a new one."""
        password = self.confirmed(request, PasswordChange)["new_password"]
        check(NewPasswordForm({"password": password}, request.user), password="new_password")
        writes.set_password(request.user, password)
        return new_token(request.user, request.auth.name)


class MyEmail(ConfirmedView):
    @extend_schema(request=EmailChange, responses={204: None})
    def put(self, request: ReaderRequest) -> Response:
        """Set the address that password resets go to."""
        writes.set_email(request.user, self.confirmed(request, EmailChange)["email"] or "")
        return Response(status=204)


class MyDeletion(ConfirmedView):
    @extend_schema(request=Confirmation, responses={204: None})
    def post(self, request: ReaderRequest) -> Response:
        """Delete my account and all that is in it, for good."""
        self.confirmed(request, Confirmation)
        delete_account(request.user)
        return Response(status=204)


class MyDevices(ApiView):
    @lists(DeviceShape)
    def get(self, request: ReaderRequest) -> Response:
        """The devices that are logged in."""

        def describe(device: Device) -> dict[str, Any]:
            return {
                "id": device.id,
                "name": device.name,
                "created_at": device.created,
                "last_used_at": device.last_used,
                "is_current": device.id == request.auth.id,
            }

        return newest_page(
            request,
            lambda _, found: list(map(describe, found)),
            Reader.logged_in_devices,
            request.user,
        )


class MyDevice(ApiView):
    @no_content
    def delete(self, request: ReaderRequest, device_id: int) -> None:
        """Log a device out."""
        writes.revoke_device(request.user, device_id)
