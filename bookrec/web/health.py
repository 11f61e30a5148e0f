from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from catalog.site.models import Revision


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Revision.load()
    except DatabaseError:
        return JsonResponse({"status": "the database cannot be read"}, status=503)
    return JsonResponse({"status": "ok"})
