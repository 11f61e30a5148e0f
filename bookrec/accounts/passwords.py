"""Resetting a forgotten password, by a link that is emailed or that the staff hand over."""

from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse

from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.readers.models import Reader
from catalog.readers.resets import reset_token
from catalog.site.models import Site

NO_EMAIL = "This site sends no email. Ask its staff for a link that sets a new password."
MOST_ACCOUNTS_AN_ADDRESS = 5


def ask_for_reset(name_or_email: str) -> None:
    """A worker sends it, so that neither the answer nor its speed tells who has an account."""
    named = Q(username=name_or_email.lower()) | Q(email=name_or_email.lower())
    readers = Reader.objects.accounts().filter(named, is_active=True).exclude(email="")
    ids = readers.values_list("id", flat=True)[:MOST_ACCOUNTS_AN_ADDRESS]
    queue.enqueue("mail", {"readers": list(ids)})


def run_mail(job: Job, progress: Progress) -> dict[str, Any]:
    readers = list(Reader.objects.filter(id__in=job.payload["readers"]).exclude(email=""))
    if len(readers) == 1:
        _send_link(readers[0])
    else:
        # A job each, so that an email that fails neither stops the others nor repeats them.
        for reader in readers:
            queue.enqueue("mail", {"readers": [reader.id]})
    return {}


def _send_link(reader: Reader) -> None:
    site = " ".join(Site.load().name.split())
    link = settings.SITE_URL + reverse("new_password", args=[reset_token(reader)])
    text = render_to_string("account/reset.txt", {"reader": reader, "link": link, "site": site})
    send_mail(f"A new password for {site}", text, None, [reader.email])
