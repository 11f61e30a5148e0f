"""From an empty site to a first book, in a browser."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.data import PASSWORD
from tests.support.open_library import DESCRIPTION, FakeOpenLibrary
from tests.support.site import RealSite


def test_a_reader_finds_a_book_adds_it_and_sees_its_description_and_cover(page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with (
        FakeOpenLibrary().serving() as server,
        RealSite(BOOKREC_OPEN_LIBRARY_URL=server.url).serving() as site,
    ):
        page.goto(site.setup_link)
        page.get_by_label("Username").fill("operator")
        for field in page.get_by_label("Password").all():
            field.fill(PASSWORD)
        page.get_by_label("Look books up in Open Library").check()
        page.get_by_role("button", name="Create the administrator").click()
        page.wait_for_url("**/admin/**")
        page.context.clear_cookies()

        page.goto(f"{site.url}/accounts/signup/")
        page.get_by_label("Username").fill("ann")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign up").click()
        page.wait_for_url("**/welcome/")
        page.get_by_label("Search by title").fill("salt meridian")
        page.keyboard.press("Enter")
        add = page.get_by_role("button", name="Add The Salt Meridian")
        expect(add).to_be_visible(timeout=20_000)
        assert Axe().run(page).violations_count == 0
        add.click()

        expect(page.get_by_text(DESCRIPTION)).to_be_visible()
        expect(page.get_by_role("link", name="Open Library")).to_be_visible()
        cover = page.locator(".book > .cover img")
        expect(cover).to_have_js_property("naturalWidth", 480, timeout=45_000)
    assert [url for url in asked if not url.startswith((site.url, "data:"))] == []
