from datetime import timedelta

import pytest
from django.db.models import F

from catalog.lookup import cover_job, open_library
from catalog.lookup.models import Cover, Lookup, Pace
from catalog.site.models import Site
from tests.support.open_library import FakeOpenLibrary


@pytest.fixture
def server(site, settings, monkeypatch):
    """Look-up is on, and asks this server without waiting between requests."""
    Site.objects.update_or_create(id=1, defaults={"use_open_library": True})
    monkeypatch.setattr(open_library, "INTERVAL", 0)
    monkeypatch.setattr(cover_job, "INTERVAL", 0)
    monkeypatch.setattr(cover_job, "LINGER_SECONDS", 0)
    with FakeOpenLibrary().serving() as server:
        settings.OPEN_LIBRARY_URL = server.url
        yield server


@pytest.fixture
def pass_time():
    def by(**length):
        for model, fields in [
            (Pace, ["next_turn", "paused_until"]),
            (Lookup, ["asked_at", "ask_again_at"]),
            (Cover, ["not_before"]),
        ]:
            model.objects.update(**{name: F(name) - timedelta(**length) for name in fields})

    return by
