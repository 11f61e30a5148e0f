"""Sign-up and login go through the site's own forms, and so share its rules and rate limits."""

from typing import NoReturn

from allauth.account.forms import LoginForm
from allauth.core import ratelimit
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import IntegrityError, transaction
from django.forms import Form
from drf_spectacular.utils import extend_schema
from knox.models import AuthToken
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bookrec.accounts import SignupForm
from bookrec.api.base import OpenView, Serializer, parsed
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility

# The longest windows of the limits in ACCOUNT_RATE_LIMITS.
ADDRESS_WAIT, USERNAME_WAIT = 60, 300
API_NAMES = {"password1": "password", NON_FIELD_ERRORS: "non_field_errors"}


class Credentials(Serializer):
    username = serializers.CharField(max_length=40)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class NewAccount(Credentials):
    visibility = serializers.ChoiceField(Visibility.choices, default=Visibility.FOLLOWERS)


class Token(Serializer):
    token = serializers.CharField(help_text="Send it as `Authorization: Bearer TOKEN`.")


class DoorView(OpenView):
    # A client whose token has expired must still be able to get another.
    authentication_classes = []

    def get_authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Signup(DoorView):
    @extend_schema(request=NewAccount, responses={201: Token})
    def post(self, request: Request) -> Response:
        """Create an account, and a token for this device."""
        _limit(request, "signup")
        data = parsed(NewAccount, request.data)
        form = SignupForm(data | {"password1": data["password"]})
        if not form.is_valid():
            _refuse(form)
        try:
            with transaction.atomic():
                return _token_for(form.save(request._request), status=201)
        except IntegrityError:
            raise exceptions.ValidationError(
                {"username": ["That name has just been taken."]}
            ) from None


class Login(DoorView):
    @extend_schema(request=Credentials, responses=Token)
    def post(self, request: Request) -> Response:
        """Get a token for this device."""
        _limit(request, "login")
        data = parsed(Credentials, request.data)
        form = LoginForm(data | {"login": data["username"]}, request=request._request)
        if form.is_valid() and form.user.is_active:
            return _token_for(form.user, status=200)
        if form.has_error(NON_FIELD_ERRORS, "too_many_login_attempts"):
            raise exceptions.Throttled(USERNAME_WAIT, "Too many failed logins.")
        raise exceptions.AuthenticationFailed("The username or the password is wrong.")


class Logout(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Revoke this device's token."""
        request.auth.delete()
        return Response(status=204)


def _limit(request: Request, action: str) -> None:
    if not ratelimit.consume(request._request, action=action):
        raise exceptions.Throttled(ADDRESS_WAIT)


def _refuse(form: Form) -> NoReturn:
    errors = {
        API_NAMES.get(name, name): list(map(str, found)) for name, found in form.errors.items()
    }
    raise exceptions.ValidationError(errors)


def _token_for(reader: Reader, status: int) -> Response:
    _, token = AuthToken.objects.create(reader)
    return Response({"token": token}, status=status)
