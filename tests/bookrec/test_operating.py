import logging
import secrets
from contextlib import contextmanager
from ipaddress import ip_network

from django.db import connection

from bookrec.runtime.logs import Discreet
from catalog.jobs import queue
from catalog.readers.models import Invitation, Reader
from catalog.site.models import Site
from tests.bookrec.test_every_url import READ, build_world, sender
from tests.support.data import PASSWORD, book
from tests.support.site import RealSite


def sign_up(client, name, **more):
    return client.post("/api/v1/auth/signup/", {"username": name, "password": PASSWORD, **more})


def test_sign_up_by_invitation_or_closed(api, client):
    Site.objects.create(id=1, signup="invitation")
    invitation = Invitation.objects.create(uses_left=2)
    assert "invitation" in sign_up(api, "ann").json()["errors"]
    assert sign_up(api, "ann", invitation="wrong").status_code == 400
    assert sign_up(api, "ann", invitation=invitation.code.upper()).status_code == 201
    assert invitation.code in client.get(invitation.get_absolute_url()).text
    form = {"username": "bea", "password1": PASSWORD, "invitation": invitation.code}
    assert client.post("/accounts/signup/", form).url == "/welcome/"
    assert sign_up(api, "ann", invitation=invitation.code).json()["errors"].keys() == {"invitation"}

    Site.objects.update(signup="closed")
    client.logout()
    assert sign_up(api, "cy").status_code == 403
    assert "closed" in client.post("/accounts/signup/", form | {"username": "cy"}).text
    assert Reader.objects.count() == 2


def test_a_site_for_members_shows_visitors_nothing(shop):
    world = build_world("public")
    Site.objects.update_or_create(id=1, defaults={"is_login_only": True})
    visitor, member = sender(world, "visitor"), sender(world, "stranger")
    for name in READ:
        answer = visitor(name, query=next(iter(READ[name]), ""), export_format="bookrec")
        assert answer.status_code < 500 and ("Emma" not in answer.text or name == "api:schema"), (
            name
        )
    assert (visitor("book").status_code, visitor("api:book").status_code) == (302, 401)
    assert "Emma" in member("book").text and "Emma" in member("api:book").text


def test_only_a_trusted_proxy_is_believed(api, settings):
    def statuses(*forwarded):
        headers = [{"X-Forwarded-For": each} for each in forwarded]
        return [api.post("/api/v1/auth/signup/", headers=each).status_code for each in headers]

    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | {"signup": "1/m/ip"}
    assert statuses("192.0.2.1", "192.0.2.2") == [400, 429]
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.0/8")]
    assert statuses("192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1", "junk") == [
        400,
        400,
        429,
        429,
    ]

    assert statuses("192.0.2.1:4000", "192.0.2.3:4000", "[2001:db8::1]:4000") == [429, 400, 400]


def test_an_invitations_link_is_whole(operator):
    address = f"http://testserver{Invitation.objects.create().get_absolute_url()}"
    assert address in operator.get("/admin/readers/invitation/").text


def test_images_never_come_from_elsewhere(site, client):
    assert "https:" not in client.get("/")["Content-Security-Policy"]
    Site.objects.create(id=1, show_publisher_covers=True)
    assert "https:" not in client.get("/")["Content-Security-Policy"]


def test_the_guides_settings_pass_the_deployment_check():
    site = RealSite(BOOKREC_URL="https://books.example.org", BOOKREC_HSTS_SUBDOMAINS="on")
    assert "no issues (0 silenced)" in site.run("check", "--deploy").stdout
    assert "BOOKREC_STORAGE" in site.run("serve", "--role", "worker").stderr


def test_logs_hold_no_secret():
    secret = secrets.token_urlsafe()
    text = f"/setup/{secret}/ /accounts/password/reset/{secret}/ redis://:{secret}@host/0"
    line = Discreet().format(logging.makeLogRecord({"msg": text}))
    assert secret not in line and "@host" in line


def test_health(shop, client):
    report = client.get("/healthz").json()
    assert not report["worker"] and 0 <= report["build_age_seconds"] < 600
    assert client.get("/healthz?strict").status_code == 503
    queue.note_worker_alive()
    assert client.get("/healthz?strict").json()["problems"] == []


def test_a_full_disk_is_named_and_reading_goes_on(shop, reader, api_as):
    api = api_as(reader)
    api.raise_request_exception = False
    path, note = (
        f"/api/v1/me/books/{book('Emma').id}/",
        {"note": "x" * 20_000, "review": "y" * 20_000},
    )
    with full_disk():
        answer = api.patch(path, note)
        assert answer.status_code == 503 and "disk is full" in answer.json()["detail"]
        assert api.get("/api/v1/home/").status_code == 200
    assert api.patch(path, note).status_code == 200


@contextmanager
def full_disk():
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA max_page_count = 1")
            undo = "PRAGMA max_page_count = 1000000"
        else:
            cursor.execute(
                "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS"
                " $$BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END$$;"
                "CREATE TRIGGER no_room BEFORE INSERT ON ratings_rating EXECUTE FUNCTION no_room()"
            )
            undo = "DROP FUNCTION no_room CASCADE"
        try:
            yield
        finally:
            cursor.execute(undo)
