from http import HTTPStatus

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from bookrec.presenters.lookups import site_of
from catalog.books.queries import covers_of
from catalog.lookup import covers
from catalog.lookup.models import Cover

DAY = 24 * 3600


@require_safe
def cover(request: HttpRequest, book_id: int, signature: str) -> HttpResponse:
    """It needs no login, so that apps and link previews can show it. The link is the permission."""
    address = next((row[-1] for row in covers_of({book_id})), "")
    is_signed = constant_time_compare(signature, covers.signature(book_id, address))
    if not is_signed or not covers.is_allowed(site_of(request), address):
        raise Http404
    image = covers.image_at(address)
    if isinstance(image, bytes):
        caching = f"private, max-age={365 * DAY}, immutable"
        return HttpResponse(image, "image/jpeg", headers={"Cache-Control": caching})
    # No error, since the drawn cover is there. site.js asks again for one that is on its way.
    caching = "no-store" if image == Cover.Status.WANTED else f"private, max-age={DAY}"
    return HttpResponse(status=HTTPStatus.NO_CONTENT, headers={"Cache-Control": caching})
