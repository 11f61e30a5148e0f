"""The demo, as a reader meets it."""

import re
import time
import uuid

import pytest
from playwright.sync_api import expect

from tests.support.data import PASSWORD
from tests.support.services import wait_until
from tests.support.site import RealSite


@pytest.fixture(scope="module")
def demo():
    # The demo must not so much as try these.
    site = RealSite(DATABASE_URL="postgres://127.0.0.1:1/real", REDIS_URL="redis://127.0.0.1:1")
    with site.serving("--demo"):
        # Lists must not change under a test when the ranker arrives.
        wait_until(lambda: len(list((site.folder / "demo/builds").glob("*/ranker.lists.npy"))), 300)
        time.sleep(1)
        yield site


def sign_up(page, site):
    page.goto(f"{site.url}/accounts/signup/")
    page.get_by_label("Username").fill(uuid.uuid4().hex[:10])
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()


def test_search_as_you_type_and_rate_without_a_reload(page, demo):
    sign_up(page, demo)
    expect(page.get_by_text("ratings are simulated")).to_be_visible()
    page.get_by_label("Search by title").press_sequentially("dune herbrt")
    expect(page.locator(".suggestions a").last).to_have_attribute("href", re.compile("herbrt"))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Dune")

    page.evaluate("window.stayed = true")
    card = page.locator("#similar .card").first
    card.get_by_label("4 stars", exact=True).click()
    expect(card.locator('[aria-pressed="true"]')).to_be_focused()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(card.locator('[aria-pressed="true"]')).to_have_attribute("aria-label", "4½ stars")
    assert page.evaluate("window.stayed")
    title = card.locator(".card-title").inner_text()
    page.get_by_role("link", name="My books", exact=True).click()
    expect(page.locator(".card-title")).to_have_text([title])


def test_a_new_reader_picks_five_books_and_sees_fitting_recommendations(page, demo):
    sign_up(page, demo)
    loved = ["Dune", "Foundation", "Neuromancer", "Ancillary Justice", "The Left Hand of Darkness"]
    for title in loved:
        with page.expect_response(re.compile("find=")):
            page.get_by_label("Find a favourite").fill(title)
        page.wait_for_function("() => !document.querySelector('.htmx-request, .htmx-settling')")
        page.get_by_label(f"I loved {title}", exact=True).click()
        expect(page.get_by_label(f"Remove my rating of {title}")).to_be_visible()
    page.get_by_role("link", name="Show my recommendations").click()

    reasons = page.locator(".reason").all_inner_texts()[:10]
    assert {re.match("Because you gave (.*) five stars", each)[1] for each in reasons} <= set(loved)
    links = [each.get_attribute("href") for each in page.locator(".card-link").all()[:10]]
    subjects = [demo.api(link.lstrip("/"))["subjects"] for link in links]
    assert sum("Science fiction" in each for each in subjects) >= 8

    first = page.locator(".card").first
    title = first.locator(".card-title").inner_text()
    first.get_by_role("button", name="Not interested").click()
    expect(first.get_by_role("button", name="Undo")).to_be_focused()
    page.reload()
    assert title not in page.locator(".card-title").all_inner_texts()
    page.get_by_role("link", name="not interested in").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()
    page.goto(demo.url)
    expect(page.locator("#for-you .card-title").first).to_have_text(title)


def test_everything_works_without_javascript(browser, demo):
    page = browser.new_page(java_script_enabled=False)
    sign_up(page, demo)
    page.get_by_label("Search by title").fill("persuasion")
    page.keyboard.press("Enter")
    page.locator(".card").first.get_by_label("5 stars", exact=True).click()
    expect(page.locator('[aria-pressed="true"]')).to_have_attribute("aria-label", "5 stars")
    assert "q=persuasion" in page.url


def test_no_page_scrolls_sideways_on_a_phone(page, demo):
    page.set_viewport_size({"width": 360, "height": 740})
    sign_up(page, demo)
    for path in (
        "",
        "popular/",
        "books/1/",
        "authors/1/",
        "search/?q=the",
        "my-books/",
        "account/",
        "welcome/",
        "for-you/",
        "following/",
        "readers/",
        "collections/",
        "collections/1/",
        "books/1/shelve/",
    ):
        page.goto(f"{demo.url}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
