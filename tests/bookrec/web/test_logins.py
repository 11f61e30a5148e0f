"""How long a login lasts, and what becomes of a form that is sent after it has ended."""

from datetime import timedelta
from html.parser import HTMLParser

import pytest
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from bookrec.accounts import logins
from catalog.collections.writes import create_collection
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from catalog.site.models import Site
from tests.support.data import PASSWORD, account, book

UNSAVED, REVIEW = "/account/unsaved/", "Typed <b>with</b> care.\r\n\r\nTwice."
HTMX = {"HX-Request": "true"}


class Forms(HTMLParser):
    """The action and the hidden fields of each form that is posted."""

    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form" and attributes.get("method") == "post":
            self.found.append((attributes.get("action"), {}))
        elif attributes.get("type") == "hidden" and self.found:
            self.found[-1][1].setdefault(attributes["name"], []).append(attributes.get("value", ""))


class Browser(Client):
    def __init__(self):
        super().__init__(enforce_csrf_checks=True)

    def open(self, page, action=None):
        """A function that sends one of the page's forms, at any later time."""
        forms = Forms(self.get(page).text).found
        target, hidden = next(each for each in forms if action is None or (each[0] or "") == action)

        def send(headers=(), **typed):
            sent = {"Origin": "http://testserver", "Referer": f"http://testserver{page}"}
            return self.post(target or page, hidden | typed, headers=sent | dict(headers))

        return send

    def log_in(self, name, page="/accounts/login/", **more):
        return self.open(page)(login=name, password=PASSWORD, **more)

    def log_out(self):
        self.open("/accounts/logout/")()


def end_sessions():
    Session.objects.update(expire_date=timezone.now())


def time_left():
    return Session.objects.get().expire_date - timezone.now()


@pytest.fixture
def ann(shop, reader):
    browser = Browser()
    browser.log_in("ann")
    return browser


@pytest.fixture
def entry(shop):
    return f"/books/{book('Emma').id}/shelve/"


def reviews():
    return list(Rating.objects.exclude(review="").values_list("reader__username", "review"))


@pytest.mark.parametrize("door", ["login", "signup"])
@pytest.mark.parametrize("remember", ["", "on"])
def test_a_login_ends_with_the_browser_unless_asked_to_last(reader, door, remember):
    form = {"login": "ann", "password": PASSWORD, "username": "bea", "password1": PASSWORD}
    browser = Browser()
    assert 'name="remember"' in browser.get(f"/accounts/{door}/").text
    cookie = browser.open(f"/accounts/{door}/")(**form, remember=remember).cookies["sessionid"]
    assert cookie["max-age"] == (14 * 24 * 3600 if remember else "")
    expected = timedelta(days=14) if remember else timedelta(minutes=30)
    assert abs(time_left() - expected) < timedelta(minutes=1)


def test_opening_a_page_is_activity_and_polling_is_not(ann, monkeypatch):
    monkeypatch.setattr(logins, "RENEWAL_SECONDS", 0)
    Session.objects.update(expire_date=timezone.now() + timedelta(minutes=5))
    ann.get("/my-books/", headers=HTMX)
    assert time_left() < timedelta(minutes=5)
    ann.get("/my-books/")
    assert timedelta(minutes=29) < time_left() < timedelta(minutes=30)


def test_only_a_visitors_pages_may_be_stored(ann, entry):
    for page in ("/", entry, "/my-books/", "/account/"):
        assert "no-store" in ann.get(page)["Cache-Control"]
    assert "Cache-Control" not in Client().get("/")


@pytest.mark.parametrize("is_login_only", [False, True])
def test_a_review_outlasts_the_login(ann, entry, is_login_only):
    Site.objects.update_or_create(id=1, defaults={"is_login_only": is_login_only})
    send = ann.open(entry)
    end_sessions()
    login, _ = (send(shelf="read", review=REVIEW).url for _ in "12")
    assert "Typed" not in ann.get(login).text
    assert ann.log_in("ann", login).url == UNSAVED and reviews() == []
    assert ann.get(UNSAVED).text.count("<dd>Typed &lt;b&gt;") == 1
    assert "not saved yet" in ann.get("/").text
    ann.open(UNSAVED)()
    assert [(name, text.splitlines()) for name, text in reviews()] == [("ann", REVIEW.splitlines())]
    assert ann.get(UNSAVED).url == "/"


def test_a_form_from_before_a_new_login_can_be_sent_again_or_discarded(ann, entry):
    send = ann.open(entry)
    ann.log_out()
    ann.log_in("ann")
    assert send(shelf="read", review="Late").url == UNSAVED and reviews() == []
    _, (_, discard) = Forms(ann.get(UNSAVED).text).found
    key = ann.session["unsaved_forms"][0]["key"]
    assert ann.post(UNSAVED, discard | {"_unsaved": key}).url == entry
    assert ann.get(UNSAVED).url == "/" and reviews() == []
    send(shelf="read", review="Later")
    ann.open(UNSAVED)()
    assert reviews() == [("ann", "Later")]


@pytest.mark.parametrize("is_sent_first", [False, True])
def test_a_form_waits_for_the_account_that_typed_it(ann, entry, is_sent_first):
    account("bob")
    send = ann.open(entry)
    end_sessions()
    if is_sent_first:
        send(shelf="read", review="Secret")
    ann.log_in("bob")
    if not is_sent_first:
        send(shelf="read", review="Secret")
    seen = ann.get(UNSAVED, follow=True).text
    assert "another account" in seen and "Secret" not in seen and reviews() == []
    ann.log_out()
    ann.log_in("ann")
    ann.open(UNSAVED)()
    assert reviews() == [("ann", "Secret")]


@pytest.mark.parametrize("origin", ["http://testserver.example", "null"])
def test_nothing_is_kept_from_another_site(ann, entry, origin):
    answer = ann.open(entry)({"Origin": origin}, shelf="read", review="Planted")
    assert answer.status_code == 403 and ann.get(UNSAVED).url == "/"


def test_no_password_or_file_is_kept(ann):
    email, library = ann.open("/account/email/"), ann.open("/library/")
    end_sessions()
    email(email="ann@example.org", password=PASSWORD)
    library(file=SimpleUploadedFile("books.csv", b"Title\nEmma"))
    kept = str([each.get_decoded() for each in Session.objects.all()])
    assert "ann@example.org" in kept and PASSWORD not in kept
    ann.log_in("ann")
    assert 'type="file" name="file"' in ann.get(UNSAVED).text
    assert 'value="ann@example.org"' in ann.open(UNSAVED)().text


def test_follow_after_the_login_has_ended(ann):
    bob = account("bob", "public")
    follow = ann.open("/readers/bob/", "/readers/bob/relate/")
    end_sessions()
    ann.log_in("ann", follow(action="follow").url)
    assert ann.open(UNSAVED)().url == "/readers/bob/" and bob.followers.count() == 1


def test_a_tap_leads_to_the_login_and_back_to_its_page(ann):
    shelf = create_collection(account("bob", "public"), "Shelf", "", "public")
    page, emma = shelf.get_absolute_url(), book("Emma").get_absolute_url()
    judge, rate = ann.open(page, f"{page}judge/"), ann.open(emma, f"{emma}rate/")
    end_sessions()
    assert judge(HTMX, score=8)["HX-Redirect"] == f"/accounts/login/?next={UNSAVED}"
    assert rate(HTMX, score=8)["HX-Redirect"] == f"/accounts/login/?next={emma}"
    ann.log_in("ann")
    assert rate(HTMX, score=8)["HX-Redirect"] == emma and "out of date" in ann.get(emma).text


def test_a_visitors_post_never_comes_back_to_an_address_that_takes_only_posts(reader, client):
    answer = client.post("/readers/ann/relate/", {"action": "follow", "next": "/readers/ann/"})
    assert answer.url == "/accounts/login/?next=/readers/ann/"


def test_an_old_log_out_button_asks_again(ann):
    log_out = ann.open("/account/", "/accounts/logout/")
    ann.log_out()
    ann.log_in("ann")
    assert log_out().url == "/accounts/logout/"


def test_the_admin_keeps_its_form_and_its_polling_leaves_the_page_alone(site):
    Reader.objects.create_superuser("boss", PASSWORD)
    browser = Browser()
    browser.log_in("boss")
    send = browser.open("/admin/auth/group/add/", action="")
    end_sessions()
    assert browser.get("/admin/activity/", headers=HTMX).status_code == 204
    browser.log_in("boss", send(name="Desk").url)
    browser.open(UNSAVED)()
    assert Group.objects.get().name == "Desk"
