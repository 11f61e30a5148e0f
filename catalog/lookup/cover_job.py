"""The job that fetches the covers which pages have asked for."""

import io
import time
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from PIL import Image, ImageOps

from catalog.core.locks import write_transaction
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.lookup import covers
from catalog.lookup.facts import COVERS_URL
from catalog.lookup.fetching import Unavailable, Unusable, origin_of
from catalog.lookup.models import Cover
from catalog.lookup.pacing import Busy, Service
from catalog.site.models import Site

FORMATS = ["JPEG", "PNG", "WEBP", "GIF"]
MOST_BYTES, MOST_PIXELS = 10 * 2**20, 25_000_000
# Amazon answers with a 1×1 image where it has no cover.
SMALLEST_SIDE = 20
LARGEST = (480, 720)
SECONDS, PATIENCE = 20, 0.5
# Between two covers from one host. By any id but its own, Open Library allows 100 in 5 minutes.
INTERVAL, INTERVAL_BY_ISBN = 0.34, 3.1
MOST_FAILURES = 5
AFTER_FAILURE, AFTER_MISS = timedelta(minutes=1), timedelta(days=30)
# A reader's next page will want more, and a job's process takes a while to start.
LINGER_SECONDS = 10


def run_covers(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Fetching covers")
    last_seen = time.monotonic()
    while True:
        if cover := covers.due().order_by("not_before").first():
            _fetch(cover)
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen >= LINGER_SECONDS:
            return {}
        else:
            time.sleep(0.25)


def _fetch(cover: Cover) -> None:
    if not covers.is_allowed(Site.load(), cover.address):
        with write_transaction():
            cover.delete()
        return
    wait = timedelta()
    try:
        service, url = _source(cover.address)
        image = _reencoded(
            service.get(url, patience=PATIENCE, seconds=SECONDS, most_bytes=MOST_BYTES)
        )
    except Busy as error:
        wait = timedelta(seconds=error.retry_after)
    except Unavailable as error:
        cover.failures += 1
        wait = max(timedelta(seconds=error.retry_after), AFTER_FAILURE * 4 ** (cover.failures - 1))
        if cover.failures >= MOST_FAILURES:
            cover.status = Cover.Status.MISSING
    except Unusable:
        cover.status, wait = Cover.Status.MISSING, AFTER_MISS
    else:
        default_storage.delete(cover.path)
        default_storage.save(cover.path, ContentFile(image))
        cover.status = Cover.Status.STORED
    cover.not_before = timezone.now() + wait
    with write_transaction():
        cover.save()


def _source(address: str) -> tuple[Service, str]:
    if not covers.is_open_librarys(address):
        return Service(origin_of(address).host, INTERVAL), address
    path = urlsplit(address).path
    # Without that parameter, a missing cover comes as a blank image.
    url = f"{settings.OPEN_LIBRARY_URL or COVERS_URL}{path}?default=false"
    if path.startswith(("/b/id/", "/b/olid/")):
        return Service("Open Library's covers", INTERVAL), url
    return Service("Open Library's covers by ISBN", INTERVAL_BY_ISBN), url


def _reencoded(data: bytes) -> bytes:
    """Only the pixels are kept, so nothing else in the file reaches a browser."""
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if min(image.size) < SMALLEST_SIDE or image.width * image.height > MOST_PIXELS:
                raise Unusable("The image is too small or too large.")
            image.thumbnail(LARGEST)
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise Unusable("That is not an image.") from None
    page, file = Image.new("RGB", upright.size, "white"), io.BytesIO()
    page.paste(upright, mask=upright)
    page.save(file, "JPEG", quality=82, optimize=True)
    return file.getvalue()
