"""What the released code stored opens whole. `released/make.py` says what the files hold."""

import json
import lzma
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support import data
from tests.support.services import wait_until
from tests.support.site import RealSite

pytestmark = pytest.mark.database

FILES = Path(__file__).parent / "released"
RECORDED = json.loads(lzma.decompress((FILES / "recorded.json.xz").read_bytes()))
BOOKS, COLLECTIONS, TOKENS = RECORDED["books"], RECORDED["collections"], RECORDED["tokens"]
HEIR, MERGED = BOOKS["The Amber Dragon"], BOOKS["Amber Dragon Returns Home"]

# These come from the build, which is made again, and by stricter rules for hidden ratings.
COMPUTED = {"histogram", "similar", "by_author", "predicted_score"}
COMPUTED_IN_A_BOOK = {"reader_count", "rating_count", "rating_mean"}
LISTS = [
    "popular/",
    "popular/?order=read",
    "starter-books/",
    "me/recommendations/",
    f"books/{HEIR}/similar/",
    "books/?q=golden+wizard",
]


def unpack_data_folder():
    site = RealSite(DATABASE_URL="", REDIS_URL="")
    for name in ("data-folder.tar.xz", "builds.tar.xz"):
        shutil.unpack_archive(FILES / name, site.folder)
    return site


def restore_backup():
    site = RealSite()
    restored = site.run("restore", FILES / "backup.zip")
    assert restored.returncode == 0, restored.stderr
    return site


class UpgradedSite:
    """What the tests compare is noted first, so that those which write cannot disturb it."""

    def __init__(self, site, is_restored):
        self.site, self.is_restored = site, is_restored
        self.web = httpx.Client(base_url=site.url, trust_env=False, timeout=60)
        # The next login hashes the password as a newer Django does, which ends older sessions.
        cookie = {"Cookie": f"sessionid={RECORDED['session']}"}
        self.old_login = httpx.get(
            f"{site.url}/account/", headers=cookie, trust_env=False, timeout=60
        )
        self.answers = {
            (name, path): self.api(name, path)
            for name, answers in RECORDED["answers"].items()
            for path in answers
        }
        self.syncs = {name: self.get(name, "me/sync/?limit=500") for name in TOKENS}
        self.catch_ups = {
            name: self.get(name, f"me/sync/?limit=500&cursor={old['cursor']}")
            for name, old in RECORDED["syncs"].items()
        }

    def api(self, name, path, method="GET", **options):
        headers = {} if name == "visitor" else {"Authorization": f"Bearer {TOKENS[name]}"}
        return self.web.request(method, f"/api/v1/{path}", headers=headers, **options)

    def get(self, name, path):
        return self.api(name, path).raise_for_status().json()

    @contextmanager
    def logged_in(self, username):
        with httpx.Client(base_url=self.site.url, trust_env=False, timeout=60) as browser:
            browser.get("/accounts/login/")
            submit(browser, "/accounts/login/", login=username, password=data.PASSWORD)
            yield browser


def submit(browser, path, **form):
    form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    assert browser.post(path, data=form).status_code == 302


WAYS_IN = [pytest.param(unpack_data_folder, marks=pytest.mark.sqlite_only), restore_backup]


@pytest.fixture(scope="module", params=WAYS_IN)
def upgraded(request):
    with request.param().serving() as site:
        yield UpgradedSite(site, is_restored=request.param is restore_backup)
        assert "Traceback" not in site.output


def differences(old, new, where=""):
    """Where an answer has changed. It may have gained fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        computed = COMPUTED | COMPUTED_IN_A_BOOK if "reader_count" in old else COMPUTED
        for key in old.keys() - computed:
            yield from differences(old[key], new.get(key, "missing"), f"{where}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from differences(before, after, f"{where}/{at}")
    elif old != new:
        yield f"{where}: {old!r} is now {new!r}"


def titles(page):
    return [each.get("book", each)["title"] for each in page["results"]]


def changed_on_purpose():
    """Who saw what by a fault of the released code. Each has a test of its own below."""
    everyone, reposted = set(RECORDED["answers"]), f"books/{BOOKS['The Kind Wedding']}/"
    for_friends = f"collections/{COLLECTIONS['For friends']}/"
    with_a_private_book = f"collections/{COLLECTIONS['Letters']}/"
    # Ann has blocked Eve, so neither sees anything of the other's.
    readers_by_path = {
        for_friends: {"cal", "dan"},
        f"{for_friends}books/": {"cal", "dan"},
        with_a_private_book: everyone - {"ann", "eve"},
        f"{with_a_private_book}books/": everyone - {"ann", "eve"},
        f"{reposted}reviews/": everyone - {"ann"},
        "readers/eve/ratings/": everyone - {"ann"},
        reposted: {"eve"},
        "me/ratings/": {"eve"},
        "me/books/": {"eve"},
    }
    return {(name, path) for path, names in readers_by_path.items() for name in names}


def test_everyone_sees_what_they_saw_before(upgraded):
    changed = {}
    for (name, path), answer in upgraded.answers.items():
        now = [answer.status_code, answer.json()]
        if found := list(differences(RECORDED["answers"][name][path], now)):
            changed[name, path] = found
    for each in changed_on_purpose():
        assert changed.pop(each, None), f"{each} has not changed"
    assert changed == {}


@pytest.mark.parametrize("way_in", WAYS_IN)
def test_lists_are_served_before_any_rebuild(way_in):
    site = way_in()
    assert site.run("migrate").returncode == 0
    lengths = f"{{path: len(api.get('/api/v1/' + path).json()['results']) for path in {LISTS}}}"
    pages = "[browser.get(path).status_code for path in ('/', '/for-you/', '/books/1/')]"
    log_in = client_code("ann") + "browser.force_login(Reader.objects.get(username='ann'))"
    lengths, statuses = site.ask(f"[{lengths}, {pages}]", after=log_in)
    assert all(lengths.values()), lengths
    assert statuses == [200, 200, 200]


def client_code(name):
    """Clients for the site's shell, where no worker runs."""
    return f"""
from django.test import Client
browser = Client(SERVER_NAME="localhost")
api = Client(SERVER_NAME="localhost", headers={{"Authorization": "Bearer {TOKENS[name]}"}})
"""


def test_the_lists_are_rebuilt_without_being_asked(upgraded):
    new_ranker = f"""SELECT id FROM recommender_build WHERE stage = 'personal'
        AND status = 'published' AND id > {RECORDED["rows"]["recommender_build"]}"""
    wait_until(lambda: upgraded.site.query(new_ranker), 300)
    # Ann reads fantasy.
    best = titles(upgraded.get("ann", "me/recommendations/?limit=3"))
    assert len(best) == 3 and all(re.search("Dragon|Wizard|Crown", title) for title in best)


def apply(things, sync):
    if sync["reset"]:
        things.clear()
    for each in sync["results"]:
        things[each["kind"], each["id"]] = each
    return things


def test_a_device_catches_up_from_its_old_cursor(upgraded):
    for name, catch_up in upgraded.catch_ups.items():
        # A restored site may have lost what a device has seen, so the device starts afresh.
        assert catch_up["reset"] == upgraded.is_restored
        copy = apply(apply({}, RECORDED["syncs"][name]), catch_up)
        fresh = apply({}, upgraded.syncs[name])
        assert copy.keys() == fresh.keys() == apply({}, RECORDED["syncs"][name]).keys()
        assert list(differences(copy, fresh)) == []

    book = BOOKS["The Distant Waltz"]
    upgraded.api("dan", f"me/ratings/{book}/", "PUT", json={"score": 7}).raise_for_status()
    cursor = (upgraded.catch_ups if upgraded.is_restored else RECORDED["syncs"])["dan"]["cursor"]
    [change] = upgraded.get("dan", f"me/sync/?cursor={cursor}")["results"]
    assert (change["id"], change["entry"]["score"]) == (book, 7)


def test_only_approvals_given_by_hand_open_a_collection_for_followers(upgraded):
    path = f"collections/{COLLECTIONS['For friends']}/"
    for name, status in {"bea": 200, "cal": 404, "dan": 404}.items():
        assert RECORDED["answers"][name][path][0] == 200
        assert upgraded.answers[name, path].status_code == status


def test_a_private_book_leaves_a_shared_collection(upgraded):
    path = f"collections/{COLLECTIONS['Letters']}/books/"
    for name in ("visitor", "bea"):
        assert titles(upgraded.answers[name, path].json()) == ["The Amber Letter"]


def test_what_the_staff_hid_stays_hidden_when_it_is_posted_again(upgraded):
    reposted = f"books/{BOOKS['The Kind Wedding']}/reviews/"
    assert RECORDED["answers"]["visitor"][reposted][1]["results"]
    assert upgraded.answers["visitor", reposted].json()["results"] == []

    book = BOOKS["The Distant Wedding"]
    for review, shown in [("A rude remark.", 0), ("A kind remark.", 1)]:
        upgraded.api("eve", f"me/books/{book}/", "PATCH", json={"score": 5, "review": review})
        assert len(upgraded.get("visitor", f"books/{book}/reviews/")["results"]) == shown


def test_a_readers_export_changes_nothing_in_the_site_that_it_came_from(upgraded):
    def hers():
        return [upgraded.get("ann", path) for path in ("me/books/", "collections/?owner=ann")]

    def is_done():
        return upgraded.get("ann", "me/imports/")["results"][0]["status"] == "done"

    before = hers()
    file = {"file": ("export.json", (FILES / "export.json").read_bytes())}
    upgraded.api("ann", "me/imports/", "POST", files=file).raise_for_status()
    wait_until(is_done, 180)
    assert list(differences(before, hers())) == []


def test_the_merge_can_be_undone(upgraded):
    def ratings(name):
        mine = upgraded.get(name, "me/books/")["results"]
        found = {each["book"]["id"]: (each["score"], each["review"], each["note"]) for each in mine}
        return found.get(HEIR), found.get(MERGED)

    assert ratings("ann") == ((9, "A fine dragon.\n\nA poor reprint.", "Lent out."), None)
    with upgraded.logged_in("admin") as admin:
        submit(admin, "/admin/books/merge/", action="undo", _selected_action=1)
    assert ratings("ann") == ((9, "A fine dragon.", ""), (6, "A poor reprint.", "Lent out."))
    assert ratings("cal") == (None, (7, "", ""))
    assert titles(upgraded.get("bea", "me/dismissed/")) == ["Amber Dragon Returns Home"]
    dragons = upgraded.get("ann", f"collections/{COLLECTIONS['Dragons']}/books/")
    assert titles(dragons) == ["The Kind Dragon", "Amber Dragon Returns Home"]


def test_the_queued_import_runs(upgraded):
    def his(path):
        return upgraded.site.api(path, token=RECORDED["waiting_token"])

    wait_until(lambda: his("me/imports/")["results"][0]["status"] == "done", 180)
    expected = {"The Amber Dragon", "The Kind Waltz", "A Pamphlet on Bees"}
    assert set(titles(his("me/books/"))) == expected


def test_the_staff_keep_their_rights_and_every_page_of_the_admin_opens(upgraded):
    with upgraded.logged_in("librarian") as browser:
        pages = set(re.findall(r'href="(/admin/\w+/\w+/)"', browser.get("/admin/").text))
        # Counted, since a renamed model has a new address.
        assert len(pages) >= len(RECORDED["admin_pages"])
        for page in [*pages, "/admin/imports/import/2/change/", "/admin/books/book/duplicates/"]:
            assert browser.get(page, follow_redirects=True).status_code == 200, page
        assert "It gives the end away." in browser.get("/admin/reports/report/").text


def test_a_login_survives_an_upgrade_but_not_a_restore(upgraded):
    assert upgraded.old_login.status_code == (302 if upgraded.is_restored else 200)


def test_an_invitation_still_lets_someone_in(upgraded):
    account = {"username": "hal", "password": data.PASSWORD, "invitation": RECORDED["invitation"]}
    assert upgraded.api("visitor", "auth/signup/", "POST", json=account).status_code == 201


def with_standing(site):
    prelude = "from catalog.ratings.standing import accounts_with_standing\n"
    return set(site.ask("[each.username for each in accounts_with_standing()]", prelude))


def regulars(site, after):
    """As the next rebuild would find them."""
    after += """
from catalog.ratings.standing import with_ordinary_history
from catalog.readers.models import Reader
from catalog.sync.activity import note_activity
note_activity()
"""
    return site.ask(
        "[each.username for each in with_ordinary_history(Reader.objects.all())]", after
    )


@pytest.mark.sqlite_only
def test_with_open_sign_up_the_days_before_the_upgrade_give_standing_and_still_count():
    site = unpack_data_folder()
    with closing(sqlite3.connect(site.folder / "bookrec.sqlite3")) as database, database:
        database.execute("UPDATE site_site SET signup = 'open'")
    assert site.run("migrate").returncode == 0
    # Bea has been active on four days, and Cal on three.
    assert with_standing(site) == {"admin", "librarian", "bea"}
    rate = "api.put('/api/v1/me/ratings/2/', {'score': 8}, 'application/json')"
    assert "cal" not in regulars(site, "") and "cal" in regulars(site, client_code("cal") + rate)


def test_where_sign_up_was_by_invitation_every_account_has_standing(upgraded):
    assert with_standing(upgraded.site) >= {*TOKENS, "gus"}


@pytest.mark.sqlite_only
def test_the_migrations_keep_every_row():
    site = unpack_data_folder()
    assert site.run("migrate").returncode == 0
    before = RECORDED["rows"]
    tables = site.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    after = {name: site.query(f"SELECT count(*) FROM {name}")[0][0] for (name,) in tables}
    assert [name for name in before.keys() & after.keys() if after[name] < before[name]] == []
    # A renamed table is known by its size.
    gone = Counter(before[name] for name in before.keys() - after.keys())
    assert gone <= Counter(after[name] for name in after.keys() - before.keys())


def test_a_readers_export_imports_whole_into_an_empty_site(site, api_as):
    def by_title(export):
        """Ids are the site's own."""
        books = {book.pop("id"): book for book in export["books"]}
        for each in export["entries"]:
            each["book"] = books[each["book"]]
        for collection in export["collections"]:
            del collection["id"]
            for item in collection["books"]:
                item["book"] = books[item["book"]]
        return {
            "entries": sorted(export["entries"], key=lambda each: each["book"]["title"]),
            "collections": export["collections"],
            "not_interested": [books[each] for each in export["not_interested"]],
            "blocks": export["blocks"],
            "hints": [export["profile"]["age_band"], export["profile"]["country"]],
        }

    old, ann = (FILES / "export.json").read_bytes(), data.account("ann", "public")
    for name in ("bea", "eve"):
        data.account(name)
    upload = data.upload_library(ann, old, "export.json")
    new = api_as(ann).get("/api/v1/me/export/bookrec/").content
    # The imported reader whom she followed, and Bea's collection, are not on this site.
    assert upload.report["problem_count"] == 2 and json.loads(new)["follows"] == ["bea"]
    assert list(differences(by_title(json.loads(old)), by_title(json.loads(new)))) == []
