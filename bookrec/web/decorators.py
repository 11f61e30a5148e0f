"""What surrounds a view that writes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from bookrec.presenters import lookups
from bookrec.web.requests import LoggedInRequest, return_address
from catalog.books.models import Book
from catalog.core.locks import lock_reader, lock_site
from recommender.serving.current import CurrentBuild

ViewFunction = Callable[..., HttpResponse]


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """A write that is refused becomes a message on the next page."""
    try:
        yield
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))


def with_reader_lock(view: ViewFunction) -> ViewFunction:
    """What a form's view looks up cannot then be merged or deleted before it has written."""

    @wraps(view)
    def wrapper(request: HttpRequest, **ids: Any) -> HttpResponse:
        if request.method != "POST" or request.user.pk is None:
            return view(request, **ids)
        # The first request after a rebuild checks the new build, which is slow.
        CurrentBuild.now()
        with lock_reader(request.user.pk):
            return view(request, **ids)

    return wrapper


def book_form(view: Callable[[LoggedInRequest, Book, str], HttpResponse]) -> ViewFunction:
    """For a reader's form about one book. The view gets the book, and where to go back to."""

    @require_POST
    @login_required
    @with_reader_lock
    @wraps(view)
    def wrapper(request: LoggedInRequest, book_id: int) -> HttpResponse:
        book = lookups.book(request.user, book_id)
        back = return_address(request, book.get_absolute_url())
        return view(request, book, back)

    return wrapper


def with_site_lock(view: Callable[..., Any]) -> Callable[..., Any]:
    """For an admin's view. A refused write is undone, with its history line, and explained."""

    def wrapper(self: Any, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.method != "POST":
            return view(self, request, *args, **kwargs)
        with errors_as_messages(request), lock_site():
            return view(self, request, *args, **kwargs)
        return redirect(request.get_full_path())

    return wrapper
