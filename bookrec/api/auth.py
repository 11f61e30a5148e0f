"""Sign-up and login go through the site's own forms, and so share its rules and rate limits."""

from typing import Annotated, Any

from allauth.account.adapter import get_adapter
from allauth.account.forms import LoginForm
from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import IntegrityError
from django.forms import Form
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.accounts import passwords
from bookrec.accounts.forms import NewPasswordForm, SignupForm
from bookrec.api.core.base import ApiView, PublicView, TokenRequest
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.guards import limit, too_often
from bookrec.api.core.retries import key_of
from bookrec.api.core.schema import KEY_PARAMETER
from bookrec.api.core.structs import doc
from catalog.core.locks import write_transaction
from catalog.readers import writes
from catalog.readers.models import Reader
from catalog.readers.resets import reader_to_reset
from catalog.readers.visibility import Visibility
from catalog.site.models import Site
from catalog.sync.models import Receipt

TAG = "auth"

API_NAMES = {"password1": "password", "address": "email", NON_FIELD_ERRORS: "non_field_errors"}


def password_field(example: str = "a long passphrase") -> serializers.CharField:
    return serializers.CharField(max_length=1000, trim_whitespace=False, initial=example)


class CredentialsSerializer(Serializer):
    username = serializers.CharField(max_length=40, initial="ann")
    password = password_field()
    device = serializers.CharField(
        max_length=80,
        default="",
        allow_blank=True,
        help_text="Its name in the list of devices.",
        initial="Ann’s phone",
    )


class NewAccountSerializer(CredentialsSerializer):
    username = serializers.RegexField(
        r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$", max_length=40, initial="ann"
    )
    visibility = serializers.ChoiceField(Visibility.choices, default=Visibility.FOLLOWERS)
    email = serializers.EmailField(
        required=False, max_length=254, help_text="For password resets.", initial="ann@example.org"
    )
    invitation = serializers.CharField(
        required=False,
        max_length=100,
        help_text="The code, where sign-up is by invitation.",
        initial="pT3vXk0a",
    )


class ForgottenSerializer(Serializer):
    login = serializers.CharField(
        max_length=254, help_text="A username or an email address.", initial="ann"
    )


class ResetSerializer(Serializer):
    token = serializers.CharField(
        max_length=100, help_text="The last part of the link.", initial="1-d3k9-5e"
    )
    password = password_field()


class TokenResponse(Struct):
    token: Annotated[str, doc("Send it as `Authorization: Bearer TOKEN`.", example="9c1185a5c5e9")]


class AuthView(PublicView):
    # A client whose token has expired must still be able to get another.
    authentication_classes = []
    obeys_members_only = False
    keeps_receipts = False

    def get_authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Signup(AuthView):
    @extend_schema(
        request=NewAccountSerializer, responses={201: TokenResponse}, parameters=[KEY_PARAMETER]
    )
    def post(self, request: Request) -> Response:
        """Create an account, and a token for this device."""
        limit(request, "signup")
        data, key = parsed(NewAccountSerializer, request.data), key_of(request)
        # A token is never stored, so a repeated sign-up logs in for another.
        if Receipt.objects.filter(reader__username=data["username"].lower(), key=key).exists():
            return new_token(_log_in(request, data), data["device"], 201)
        if Site.load().signup == Site.Signup.CLOSED:
            raise exceptions.PermissionDenied("Sign-up is closed. Ask the staff.", "closed")
        form = SignupForm(data | {"password1": data["password"], "address": data.get("email")})
        check(form)
        try:
            with write_transaction():
                reader = form.save(request._request)
                if key:
                    Receipt.objects.create(reader=reader, key=key, status=201)
                return new_token(reader, data["device"], 201)
        except IntegrityError:
            raise exceptions.ValidationError(
                {"username": ["That name has just been taken."]}
            ) from None


class Login(AuthView):
    @extend_schema(request=CredentialsSerializer, responses=TokenResponse)
    def post(self, request: Request) -> Response:
        """Get a token for this device."""
        limit(request, "login")
        data = parsed(CredentialsSerializer, request.data)
        return new_token(_log_in(request, data), data["device"])


class Logout(ApiView):
    keeps_receipts = False

    def post(self, request: TokenRequest) -> None:
        """Revoke this device's token."""
        writes.revoke_device(request.user, request.auth.id)


class AskForReset(AuthView):
    @extend_schema(request=ForgottenSerializer, responses={202: None})
    def post(self, request: Request) -> Response:
        """Email a link that sets a new password.

        The answer is the same whether or not there is such an account. A site that sends no email
        answers 409, and its staff can make the same link.
        """
        login = parsed(ForgottenSerializer, request.data)["login"].lower()
        if not settings.CAN_EMAIL:
            raise ValidationError(passwords.NO_EMAIL, "no-email")
        limit(request, "reset_password", login)
        passwords.ask_for_reset(login)
        return Response(status=202)


class ConfirmReset(AuthView):
    @extend_schema(request=ResetSerializer)
    def post(self, request: Request) -> None:
        """Set a new password with the token from that link. Every device is logged out."""
        data = parsed(ResetSerializer, request.data)
        if (reader := reader_to_reset(data["token"])) is None:
            raise exceptions.NotFound("That link has been used, or is more than a day old.")
        check(NewPasswordForm(data, reader))
        get_adapter().reset_password(reader, data["password"])


def _log_in(request: Request, data: dict[str, Any]) -> Reader:
    form = LoginForm(data | {"login": data["username"]}, request=request._request)
    if form.is_valid() and form.user.is_active:
        return form.user  # type: ignore[no-any-return]
    if form.has_error(NON_FIELD_ERRORS, "too_many_login_attempts"):
        raise too_often("login_failed")
    raise exceptions.AuthenticationFailed("The username or the password is wrong.")


def check(form: Form, **names: str) -> None:
    """Refuse what the site's form refuses, under the API's names for its fields."""
    if not form.is_valid():
        names = API_NAMES | names
        raise exceptions.ValidationError(
            {names.get(name, name): list(map(str, found)) for name, found in form.errors.items()}
        )


def new_token(reader: Reader, device: str, status: int = 200) -> Response:
    token = writes.add_device(reader, device)
    return Response(TokenResponse(token), status, headers={"Cache-Control": "no-store"})
