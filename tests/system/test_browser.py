"""The demo, as a reader meets it."""

import re
import time
import uuid

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.data import PASSWORD
from tests.support.services import wait_until
from tests.support.site import RealSite

EXPORT = """Title,Author,My Rating,Date Read,Private Notes
Dune,Frank Herbert,5,2020/01/02,Lent out
Foundation,Isaac Asimov,4,never,
Emma,Jane Austen,3,,
Neuromancer,William Gibson,5,,
Persuasion,Jane Austen,4,,
A Book Nobody Has,Ann Author,2,,
"""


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
    page.get_by_label("Username").fill(name := uuid.uuid4().hex[:10])
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    return name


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
        page.get_by_role("button", name=f"I loved {title}", exact=True).click()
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


def press(page, control):
    """Reach it with the Tab key alone, and press Enter."""
    wanted = control.first
    for _ in range(400):
        page.keyboard.press("Tab")
        if wanted.and_(page.locator(":focus")).count():
            with page.expect_navigation():
                page.keyboard.press("Enter")
            return
    raise AssertionError("Tab never reaches it")


def test_the_main_tasks_by_keyboard_and_without_javascript(browser, demo, tmp_path):
    page = browser.new_page(java_script_enabled=False)

    def choose(role, name):
        press(page, page.get_by_role(role, name=name))

    sign_up(page, demo)
    page.get_by_label("Search by title").fill("persuasion")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search/?q=persuasion")
    press(page, page.get_by_label("5 stars", exact=True))
    expect(page.locator('[aria-pressed="true"]')).to_have_attribute("aria-label", "5 stars")
    assert "q=persuasion" in page.url

    choose("link", "Shelve or collect")
    page.get_by_label("Add it to a new collection").fill("Second chances")
    page.get_by_label("Review", exact=True).fill("Half agony, half hope.")
    choose("button", "Save")
    choose("link", "For you")
    expect(page.locator(".reason").first).to_contain_text("Persuasion")
    choose("button", "Not interested")
    expect(page.get_by_role("status")).to_contain_text("will not be recommended")

    choose("link", "Following")
    choose("button", "Follow")
    expect(page.locator("#their-books")).to_be_visible()
    choose("link", "Collections")
    choose("link", "Second chances")
    choose("button", "Add to this collection")
    expect(page.locator(".page-head")).to_contain_text("2 books")

    choose("link", "My books")
    choose("link", "Import or export")
    (tmp_path / "export.csv").write_text(EXPORT)
    page.get_by_label("Your export").set_input_files(tmp_path / "export.csv")
    choose("button", "Import")
    expect(page.locator("h1")).to_have_text("Your books are in", timeout=60_000)


def test_every_page_is_accessible_and_fits_a_phone(page, demo):
    def check(*paths):
        for path in paths:
            page.goto(demo.url + path)
            titles.append(page.title())
            for scheme, width in (("light", 360), ("dark", 1280)):
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width, path
                violations = Axe().run(page).response["violations"]
                faults.extend(
                    (path, scheme, v["id"], v["nodes"][0]["html"][:120]) for v in violations
                )

    titles, faults = [], []
    check("/", "/books/1/", "/accounts/signup/", "/accounts/login/", "/accounts/password/reset/")
    name = sign_up(page, demo)
    check("/following/", "/my-books/", "/readers/")
    token = demo.api("auth/login/", "POST", {"username": name, "password": PASSWORD})["token"]
    page.goto(f"{demo.url}/library/")
    page.get_by_label("Your export").set_input_files(
        {"name": "export.csv", "mimeType": "text/csv", "buffer": EXPORT.encode()}
    )
    page.get_by_role("button", name="Import").click()
    expect(page.locator("h1")).to_have_text("Your books are in", timeout=60_000)
    report = page.url.removeprefix(demo.url)

    def first(path):
        return demo.api(path, token=token)["results"][0]

    other = first("me/recommendations/readers/")["reader"]["username"]
    own = demo.api("collections/", "POST", {"title": "Mine"}, token)["id"]
    for path in (f"me/follows/{other}/", "me/dismissed/9/", f"collections/{own}/books/1/"):
        demo.api(path, "PUT", token=token)
    check(
        *"""/ /books/1/ /books/1/shelve/ /books/new/ /authors/1/ /popular/ /genres/ /search/?q=the
        /search/?q=zzzzzzzz /for-you/ /for-you/not-interested/ /welcome/ /my-books/ /following/
        /readers/ /readers/?tab=following /collections/ /collections/1/ /collections/1/report/
        /collections/new/ /library/ /library/matches/ /account/ /account/email/ /account/devices/
        /account/delete/ /accounts/password/change/ /accounts/logout/""".split(),  # noqa: SIM905
        report,
        f"/library/matches/{first('me/matches/')['id']}/",
        f"/readers/{other}/",
        f"/readers/{other}/books/",
        f"/collections/{own}/",
        f"/collections/{own}/edit/",
    )
    assert "\n".join(map(str, faults)) == ""
    assert all(title.count("·") for title in titles)
