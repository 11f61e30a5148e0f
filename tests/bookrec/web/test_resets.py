import re

import pytest
from django.contrib.auth.tokens import default_token_generator
from django.test import Client

from catalog.jobs.models import Job
from catalog.readers.writes import set_email
from tests.support.data import account, run_jobs

FORGOTTEN = "/accounts/password/reset/"
NEW = "another long passphrase"


@pytest.fixture
def can_email(settings, reader):
    settings.CAN_EMAIL, settings.SITE_URL = True, "https://books.example.org"
    set_email(reader, "ann@example.org")


def link_for(reader):
    """Spelled out, since links of this shape have been sent."""
    return f"{FORGOTTEN}{reader.id}-{default_token_generator.make_token(reader)}/"


def test_a_worker_mails_a_link_that_works_once(can_email, client, reader, mailoutbox):
    known, unknown = (
        client.post(FORGOTTEN, {"login": login}, follow=True) for login in ("Ann", "nobody")
    )
    assert known.redirect_chain == unknown.redirect_chain == [("/accounts/login/", 302)]
    assert "on its way" in known.text and "on its way" in unknown.text
    assert mailoutbox == []
    run_jobs()
    [mail] = mailoutbox
    link = re.search(r"https://books.example.org(\S+)", mail.body)[1]
    assert "<b>ann</b>" in client.get(link).text
    assert "too common" in client.post(link, {"password": "password"}).text
    # The session in which the form was opened may have ended.
    assert "password is set" in Client().post(link, {"password": NEW}, follow=True).text
    reader.refresh_from_db()
    assert reader.check_password(NEW)
    assert client.post(link, {"password": "yet another passphrase"}).status_code == 404


def test_an_open_link_sets_no_other_password(client, reader):
    other, link = account("bo"), link_for(reader)
    assert client.get(link).status_code == 200
    for token in ("set-password", link.split("/")[-2].partition("-")[2]):
        forged = client.post(f"{FORGOTTEN}{other.id}-{token}/", {"password": NEW})
        assert forged.status_code == 404 and "Ask for another" in forged.text


def test_asking_for_links_is_limited(can_email, client):
    answers = [client.post(FORGOTTEN, {"login": name}) for name in ("ann", "Ann", "aNn", "ANN")]
    assert [each.status_code for each in answers] == [302, 302, 302, 429]


def test_a_site_without_email_says_whom_to_ask(client, reader):
    assert "Ask its staff" in client.post(FORGOTTEN, {"login": "ann"}).text
    assert not Job.objects.filter(kind="mail").exists()
