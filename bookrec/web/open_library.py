from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from bookrec.presenters.open_library import TryLater, asking
from bookrec.web.decorators import errors_as_messages
from bookrec.web.requests import LoggedInRequest, is_htmx, return_address, search_text
from catalog.lookup import finding


@login_required
def look_up(request: LoggedInRequest) -> HttpResponse:
    """A request of its own, so that the site's own results never wait for it."""
    query, results, problem = search_text(request, "q"), [], None
    try:
        with asking(request):
            results = finding.search(request.user, query)
    except TryLater as error:
        problem = error
    joins = bool(results) and finding.joins_catalog(request.user)
    context = {"query": query, "results": results, "problem": problem, "joins_catalog": joins}
    if is_htmx(request):
        # htmx would not show the message if it came with an error's status.
        return render(request, "parts/open_library.html", context)
    status = problem.status if problem else 200
    return render(request, "pages/open_library.html", context, status=status)


@require_POST
@login_required
def add_found(request: LoggedInRequest) -> HttpResponse:
    try:
        with errors_as_messages(request), asking(request):
            book, is_new = finding.add(request.user, request.POST.get("key", "")[:30])
            news = "Added. Now rate or shelve it." if is_new else "It is here already."
            messages.success(request, news)
            return redirect(book)
    except TryLater as error:
        messages.error(request, str(error))
    return redirect(return_address(request, reverse("search")))
