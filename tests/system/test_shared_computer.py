"""One browser, with one reader after another."""

import uuid
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.support.data import PASSWORD
from tests.support.services import wait_until
from tests.support.site import RealSite

NOTE = "Lent to my sister"


@pytest.fixture(scope="module")
def server():
    with RealSite().serving() as site:
        site.ask(f"Reader.objects.create_superuser('boss', {PASSWORD!r}).id")
        yield site


def log_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.get_by_role("button", name="Log in").click()


def log_out(page):
    page.get_by_role("link", name="Account", exact=True).click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("link", name="Log in")).to_be_visible()


def new_reader(server):
    account = {"username": uuid.uuid4().hex[:10], "password": PASSWORD, "visibility": "public"}
    return account["username"], server.api("auth/signup/", "POST", account)["token"]


def open_page(page, server, name, path):
    page.goto(f"{server.url}/accounts/login/?next={path}")
    log_in(page, name)


def open_entry(page, server):
    """Returns the reader's name, and a function that reads what is saved."""
    name, token = new_reader(server)
    book = server.api("books/", "POST", {"title": f"Book of {name}"}, token)["id"]
    server.api(f"me/books/{book}/", "PATCH", {"shelf": "read", "note": NOTE}, token)
    open_page(page, server, name, f"/books/{book}/shelve/")
    return name, lambda: server.api(f"me/books/{book}/", token=token)


def travel(page, steps):
    """Playwright's own go_back waits for a load, which a page that was kept whole never has."""
    left = page.url
    page.evaluate(f"history.go({steps})")

    def has_arrived():
        with suppress(Error):
            state, address = page.evaluate("[document.readyState, location.href]")
            return state == "complete" and address != left

    wait_until(has_arrived, 30)


def all_that_shows(page):
    values = page.locator("textarea, input").evaluate_all("all => all.map(each => each.value)")
    return page.locator("body").inner_text() + " ".join(values)


def test_back_shows_nothing_after_logging_out(tab, server):
    open_entry(tab, server)
    assert NOTE in all_that_shows(tab)
    log_out(tab)
    travel(tab, -2)
    expect(tab.locator("h1")).to_have_text("Log in")
    assert NOTE not in all_that_shows(tab)


def test_back_does_not_refill_a_form_for_the_next_reader(tab, server):
    open_page(tab, server, new_reader(server)[0], "/collections/new/")
    tab.get_by_label("Description").press_sequentially(NOTE)
    log_out(tab)
    tab.get_by_role("link", name="Log in").click()
    log_in(tab, new_reader(server)[0])
    travel(tab, -4)
    # The browser refills a form a moment after it has loaded.
    tab.wait_for_timeout(500)
    expect(tab.get_by_label("Description")).to_be_visible()
    expect(tab.get_by_label("Description")).to_have_value("")


def test_a_half_typed_form_survives_back_and_forward(tab, server):
    open_entry(tab, server)
    tab.get_by_label("Review", exact=True).press_sequentially("Half agony")
    tab.get_by_role("link", name="My books", exact=True).click()
    tab.wait_for_url("**/my-books/")
    for steps in (-1, 1, -1):
        travel(tab, steps)
    expect(tab.get_by_label("Review", exact=True)).to_have_value("Half agony")


def test_a_review_outlasts_the_login(page, server):
    name, saved = open_entry(page, server)
    page.get_by_label("Review", exact=True).fill("Half agony,\nhalf hope.")
    page.context.clear_cookies()
    page.get_by_role("button", name="Save").click()
    log_in(page, name)
    expect(page.locator("dl")).to_contain_text("half hope.")
    page.get_by_role("button", name="Send it again").click()
    expect(page.get_by_role("status")).to_contain_text("saved")
    assert (saved()["review"].splitlines(), saved()["note"]) == (
        ["Half agony,", "half hope."],
        NOTE,
    )


def test_rating_a_collection_after_the_login_has_ended(page, server):
    token = new_reader(server)[1]
    shelf = server.api("collections/", "POST", {"title": "Shelf"}, token)["id"]
    name = new_reader(server)[0]
    open_page(page, server, name, f"/collections/{shelf}/")
    page.context.clear_cookies(name="sessionid")
    page.locator(".collection-rating").get_by_label("4 stars", exact=True).click()
    expect(page.locator("h1")).to_have_text(["Log in"])
    log_in(page, name)
    page.get_by_role("button", name="Send it again").click()
    expect(page.locator('.collection-rating [aria-pressed="true"]')).to_have_attribute("value", "8")


def test_the_admin_keeps_a_half_typed_form(page, server):
    open_page(page, server, "boss", "/admin/readers/invitation/add/")
    page.get_by_label("Whom it is for").fill("The book club")
    page.context.clear_cookies(name="sessionid")
    for _ in range(2):
        page.wait_for_event("response", lambda response: "/activity/" in response.url)
    expect(page.get_by_label("Password")).to_have_count(0)
    page.get_by_role("button", name="Save", exact=True).click()
    log_in(page, "boss")
    page.get_by_role("button", name="Send it again").click()
    expect(page.locator(".messagelist .success")).to_contain_text("The book club")
