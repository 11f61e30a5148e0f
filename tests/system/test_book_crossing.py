"""From an empty site to a working one, on the real data, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.data import PASSWORD
from tests.support.services import wait_until
from tests.support.site import RealSite

pytestmark = pytest.mark.database


def create_administrator(page, site):
    page.goto(site.setup_link)
    page.get_by_label("Username").fill("librarian")
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create the administrator").click()


def books_titled(site, title, author):
    found = site.api(f"books/?q={title.replace(' ', '+')}&limit=100")["results"]
    return [b for b in found if b["title"].lower().startswith(title) and author in b["author"]]


def test_an_operator_uploads_book_crossing(shared, page):
    with RealSite().serving() as site:
        create_administrator(page, site)
        page.get_by_label("Files").set_input_files(shared / "data/book-crossing/BX-CSV-Dump.zip")
        page.get_by_role("button", name="Upload and check").click()
        page.get_by_label("This is public data").check()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.locator("#report")).to_contain_text("Saving", timeout=120_000)
        expect(page.locator("#report")).to_contain_text("1,149,778", timeout=300_000)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the rejected rows").click()
        assert "outside 0 to 10" in download.value.path().read_text()
        wait_until(lambda: site.api("popular/")["results"][0]["score"], 180)

        page.goto(f"{site.url}/search/?q=dune+herbrt")
        found = page.locator(".card-title").all_inner_texts()
        assert found[0] == "Dune" and found.count("Dune") == 1
        page.locator(".card-link").first.click()
        expect(page.locator("#similar")).to_contain_text("Dune Messiah")
        authors = set(page.locator("#similar .card-author").all_inner_texts())
        assert {"Robert A. Heinlein", "Isaac Asimov"} <= authors

        hobbits = {each["title"] for each in books_titled(site, "the hobbit", "Tolkien")}
        assert hobbits == {"The Hobbit", "The Hobbit and The Lord of the Rings"}
        assert len(books_titled(site, "beloved", "Morrison")) == 1

        page.goto(f"{site.url}/popular/")
        leaders = page.locator(".card-author").all_inner_texts()[:5]
        assert set(leaders) == {"J. R. R. Tolkien", "J. K. Rowling"}
        expect(page.locator("main")).not_to_contain_text("Wild Animus")
        page.get_by_role("link", name="Most read").click()
        expect(page.locator(".card-title").first).to_have_text("Wild Animus")

        follow_a_suggested_reader(page, site)


def follow_a_suggested_reader(page, site):
    page.context.clear_cookies()
    page.goto(f"{site.url}/accounts/signup/")
    page.get_by_label("Username").fill("newcomer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    for title in ("Dune", "The Hobbit", "Ender's Game", "Neuromancer", "Fahrenheit 451"):
        page.goto(f"{site.url}/search/?q={title}")
        card = page.locator(".card").first
        card.get_by_label("5 stars", exact=True).click()
        expect(card.locator('[aria-pressed="true"]')).to_be_visible()
    page.get_by_role("link", name="Following").click()
    suggested = page.locator(".matches li").first
    expect(suggested).to_contain_text("You both loved")
    name = suggested.locator("h3 a").inner_text()
    suggested.get_by_role("button", name="Follow").click()
    expect(page.locator("#their-collections .reason")).to_have_text(f"Drawn from {name}’s ratings")
    expect(page.locator("#their-books .reason").first).to_contain_text(f"{name} gave it")
