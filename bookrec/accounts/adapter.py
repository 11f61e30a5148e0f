"""How allauth makes accounts and sets passwords here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from bookrec.accounts import unsaved
from bookrec.accounts.forms import SignupForm
from catalog.core.locks import write_transaction
from catalog.readers import writes
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.site.models import Site


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return Site.load().signup != Site.Signup.CLOSED

    def save_user(self, request: HttpRequest, user: Reader, form: SignupForm) -> Reader:
        data = form.cleaned_data
        user.username, user.password = data["username"].lower(), form.password_hash
        user.visibility = data["visibility"] or Visibility.FOLLOWERS
        user.email = data.get("address", "").lower()
        with write_transaction():
            if data.get("invitation"):
                writes.spend_invitation(data["invitation"])
                user.is_invited = True
            user.save()
        return user

    def logout(self, request: HttpRequest) -> None:
        """Somebody else's form may be waiting in this browser for the reader to make way."""
        waiting = unsaved.of_others(request)
        super().logout(request)
        if waiting:
            request.session[unsaved.SESSION_KEY] = waiting

    def set_password(self, user: Reader, password: str) -> None:
        writes.set_password(user, password)

    def reset_password(self, reader: Reader, password: str) -> None:
        """Whoever forgot a password has probably been locked out for guessing it."""
        writes.set_password(reader, password)
        self._delete_login_attempts_cached_email(self.request, username=reader.username)

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        template = args[0] if args else kwargs.get("message_template", "")
        # The page itself shows who is logged in.
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, *args, **kwargs)
