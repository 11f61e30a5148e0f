"""Make the files in this folder, with the released code and a small invented site.

    git worktree add ../released af81a51
    PYTHONPATH=$PWD/../released .venv/bin/python tests/system/released/make.py

The imports below are those of that commit. Nothing runs this script in CI.
"""

# ruff: noqa: E402

import json
import lzma
import os
import random
import re
import shutil
import socket
import tarfile
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

import django

HERE = Path(__file__).resolve().parent
SCRATCH = Path(tempfile.mkdtemp())
DATA = SCRATCH / "data"
os.environ.update(
    DJANGO_SETTINGS_MODULE="bookrec.settings",
    BOOKREC_DATA_DIR=str(DATA),
    BOOKREC_ALLOWED_HOSTS="testserver",
    DATABASE_URL="",
    REDIS_URL="",
)
# The current folder may hold later code, which Celery would put first on the path.
os.chdir(SCRATCH)
DATA.mkdir()
(DATA / "secret-key").write_text("the secret key of an invented site, which guards nothing")
# Jobs and their messages name the host.
socket.gethostname = lambda: "example"
django.setup()

from allauth.account.models import EmailAddress, EmailConfirmation
from catalog.books.merging import merge_books
from catalog.site.setup import migrate
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client
from rest_framework.test import APIClient

from catalog.books.models import Book, Distinction
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.readers.models import Device, Invitation, Reader
from catalog.reports.models import Report
from catalog.reports.writes import decide
from catalog.site.models import Site
from recommender.models import Build, Tuning

PASSWORD = "a long passphrase"
NOW = datetime.now(UTC)
# The files must not go stale, so what would expire lasts until then.
FAR_OFF = datetime(2200, 1, 1, tzinfo=UTC)
GENRES = {
    "Fantasy": ["Dragon", "Wizard", "Crown"],
    "Mystery": ["Alibi", "Inspector", "Poison"],
    "Romance": ["Wedding", "Letter", "Waltz"],
}
ADJECTIVES = "Amber Broken Crooked Distant Early Frozen Golden Hidden Idle Jealous Kind Lonely"
SURNAMES = "Ashby Brontø Cole Dunn Ekwe Frost Gray Holt Ito Juárez Kerr Lund"
VISIBILITIES = {
    "ann": "public",
    "bea": "followers",
    "cal": "followers",
    "dan": "private",
    "eve": "public",
    "fay": "followers",
}
SPAM = "Buy cheap watches from my shop today"
GOODREADS = """\
Title,Author,ISBN,ISBN13,My Rating,Exclusive Shelf,Bookshelves,Date Added,Date Read,My Review
The Amber Dragon,Pat Ashby,,,5,read,holiday,2020/01/02,2020/02/03,"Fine, and very long."
The Kind Waltz,Pat Kerr,,,0,to-read,holiday,2021/03/04,,
A Pamphlet on Bees,Una Known,,,3,read,,2021/05/06,,
"""

tokens, books, collections = {}, {}, {}


def api(name, method, path, body=None, **options):
    client = APIClient(headers={"Authorization": f"Bearer {tokens[name]}"} if name else {})
    return getattr(client, method)(f"/api/v1/{path}", body, **options)


def do(name, method, path, body=None, **options):
    answer = api(name, method, path, body, **options)
    assert answer.status_code < 300, (name, path, answer.content)
    return answer.json() if answer.content else None


def shelve(name, title, days_ago=0, **fields):
    headers = {"Made-At": (NOW - timedelta(days=days_ago)).isoformat()} if days_ago else {}
    do(name, "patch", f"me/books/{books[title]}/", fields, headers=headers)


def collect(name, title, visibility, *book_titles):
    fields = {"title": title, "description": f"Chosen by {name}.", "visibility": visibility}
    collections[title] = do(name, "post", "collections/", fields)["id"]
    for each in book_titles:
        do(name, "put", f"collections/{collections[title]}/books/{books[each]}/", {})


def upload(name):
    file = SimpleUploadedFile("goodreads.csv", GOODREADS.encode())
    do(name, "post", "me/imports/", {"file": file}, format="multipart")


def run_jobs():
    for job in Job.objects.unfinished().order_by("id"):
        queue.run(job.id)
    assert not Job.objects.exclude(status="done").exists()


def import_file(name, lines, *options):
    (SCRATCH / name).write_text("\n".join(lines))
    call_command("import_csv", SCRATCH / name, "--no-rebuild", *options)


def import_catalog():
    """Each imported reader keeps to one genre, so that there is something to learn."""
    rng, codes = random.Random(0), {genre: [] for genre in GENRES}
    lines = ["ISBN,Title,Author,Year,Subjects,Description"]
    for genre, nouns in GENRES.items():
        for noun in nouns:
            for adjective, surname in zip(ADJECTIVES.split(), SURNAMES.split(), strict=True):
                codes[genre].append(f"B{len(lines):09}")
                book = f"The {adjective} {noun},Pat {surname},{1900 + len(lines)}"
                lines.append(f"{codes[genre][-1]},{book},{genre},A tale of a {noun.lower()}.")
    lines.append("B000000900,Amber Dragon Returns Home,P. Ashby,1999,Fantasy,A reprint.")
    import_file("books.csv", lines)

    for source, count, options in [("club", 280, ["--public-readers"]), ("loans", 40, [])]:
        lines = ["User-ID,ISBN,Book-Rating"]
        for reader in range(count):
            for code in rng.sample(codes[rng.choice(list(GENRES))], 9):
                lines.append(f"{reader},{code},{rng.choice([0, 5, 7, 8, 9, 10])}")
        # The merged book, a book that is unknown, and a row to reject.
        lines += ["1,B000000900,8", "2,B000000999,7", "3,B000000001,eleven"]
        import_file(f"{source}.csv", lines, "--source", source, *options)
    books.update(Book.objects.values_list("title", "id"))


def sign_up(name, visibility):
    account = {"username": name, "password": PASSWORD, "visibility": visibility, "device": "Phone"}
    with mock.patch("knox.crypto.create_token_string", return_value=f"{name}s-invented-token"):
        tokens[name] = do(None, "post", "auth/signup/", account)["token"]


def open_accounts():
    for name, visibility in VISIBILITIES.items():
        sign_up(name, visibility)
    for days, name in enumerate(VISIBILITIES, 30):
        Reader.objects.filter(username=name).update(joined_at=NOW - timedelta(days=days))
    do("ann", "put", "me/email/", {"email": "ann@example.org", "password": PASSWORD})
    do("ann", "patch", "me/", {"age_band": "25-34", "country": "IE"})
    address = EmailAddress.objects.create(user=reader("ann"), email="ann@example.org")
    EmailConfirmation.objects.create(email_address=address, key="invented")

    Reader.objects.create_superuser("admin", PASSWORD)
    librarian = Reader.objects.create_user("librarian", PASSWORD)
    Reader.objects.filter(id=librarian.id).update(is_staff=True)
    group = Group.objects.create(name="Librarians")
    group.permissions.set(Permission.objects.filter(codename__startswith="view_"))
    librarian.groups.add(group)
    librarian.user_permissions.add(Permission.objects.get(codename="change_book"))


def reader(name):
    return Reader.objects.get(username=name)


def fill_shelves():
    # Bea is active on four days, and Cal on three that are all past.
    for days, title in enumerate(["Early Alibi", "Idle Alibi", "Kind Alibi"], 1):
        shelve("bea", f"The {title}", days, score=10 - days)
    shelve("bea", "The Amber Poison", score=4, review="For my followers’ eyes — ça va.")
    shelve("cal", "The Amber Waltz", 2, score=9)
    shelve("cal", "The Idle Waltz", 1, shelf="did-not-finish")
    shelve("dan", "The Golden Crown", score=10, review="Nobody reads this.", note="Nor this.")

    dates = {"started_on": "2020-01-02", "finished_on": "2020-02-03"}
    shelve("ann", "The Amber Dragon", score=9, review="A fine dragon.", **dates)
    shelve("ann", "Amber Dragon Returns Home", score=6, review="A poor reprint.", note="Lent out.")
    shelve("ann", "The Broken Wizard", score=10, review="He <b>dies</b>.", has_spoilers=True)
    shelve("ann", "The Frozen Crown", shelf="to-read", note="A present?\nAsk Bea.")
    shelve("ann", "The Golden Wizard", shelf="reading")
    shelve("ann", "The Hidden Letter", score=8, review="A secret.", is_private=True)
    shelve("ann", "The Idle Crown", score=2)
    do("ann", "put", f"me/ignored/{books['The Idle Crown']}/")
    do("ann", "put", f"me/dismissed/{books['The Lonely Dragon']}/")
    shelve("cal", "Amber Dragon Returns Home", 3, score=7)
    do("bea", "put", f"me/dismissed/{books['Amber Dragon Returns Home']}/")

    for name, title in [("ann", "Notes on Our Village"), ("dan", "A Family Memoir")]:
        books[title] = do(name, "post", "books/", {"title": title, "author": "Una Known"})["id"]
        shelve(name, title, score=8)
    upload("fay")
    run_jobs()

    collect("ann", "Dragons", "public", "The Kind Dragon", "Amber Dragon Returns Home")
    collect("ann", "For friends", "followers", "The Broken Wizard")
    collect("ann", "Presents", "private", "The Frozen Crown", "The Hidden Letter")
    collect("ann", "Letters", "public", "The Amber Letter", "The Hidden Letter")
    collect("bea", "Alibis", "followers", "The Kind Alibi", "The Early Alibi")
    collect("eve", "Cheap watches", "public", "The Idle Waltz")


def make_friends():
    # Bea was approved by hand, Dan by Ann's opening her account, and Cal came when it was open.
    do("ann", "patch", "me/", {"visibility": "followers"})
    for name in ("bea", "dan"):
        do(name, "put", "me/follows/ann/")
    do("ann", "put", "me/followers/bea/")
    do("ann", "patch", "me/", {"visibility": "public"})
    do("cal", "put", "me/follows/ann/")
    # Ann is approved by Bea, and Cal waits.
    for name in ("ann", "cal"):
        do(name, "put", "me/follows/bea/")
    do("bea", "put", "me/followers/ann/")
    imported = Reader.objects.filter(source__name="club", collections__isnull=False).first()
    do("ann", "put", f"me/follows/{imported.username}/")
    do("ann", "put", "me/blocks/eve/")
    # Cal followed Fay while her account was open, and she kept him when she closed it.
    do("fay", "patch", "me/", {"visibility": "public"})
    do("cal", "put", "me/follows/fay/")
    do("fay", "patch", "me/", {"visibility": "followers"})

    for name, title, score in [("bea", "Dragons", 8), ("ann", "Alibis", 9)]:
        path = f"collections/{collections[title]}"
        do(name, "put", f"{path}/rating/", {"score": score}, headers={"Idempotency-Key": "k1"})
        do(name, "put", f"{path}/saved/")


def moderate():
    def report_review(title, reason):
        [review] = do("cal", "get", f"books/{books[title]}/reviews/")["results"]
        do("cal", "post", f"reviews/{review['id']}/report/", {"reason": reason})

    shelve("eve", "The Early Wedding", score=1, review="A rude remark.")
    shelve("eve", "The Kind Wedding", score=1, review=SPAM)
    report_review("The Early Wedding", "Rude.")
    report_review("The Kind Wedding", "Spam.")
    do("cal", "post", f"collections/{collections['Cheap watches']}/report/", {"reason": "Spam."})
    decide(Report.objects.all(), hide=True)
    # The released code let this show again.
    do("eve", "delete", f"me/books/{books['The Kind Wedding']}/")
    shelve("eve", "The Kind Wedding", score=1, review=SPAM)
    report_review("The Broken Wizard", "It gives the end away.")

    for number in range(5):
        sign_up(f"fake{number}", "followers")
        shelve(f"fake{number}", "The Jealous Poison", score=1)
        del tokens[f"fake{number}"]


def operate():
    reprint = Book.objects.get(title="Amber Dragon Returns Home")
    merge_books(reprint, Book.objects.get(title="The Amber Dragon"))
    # The site's journal has so gone on past every other reader's last change.
    do("eve", "patch", "me/", {"new_authors_only": True})
    Distinction.objects.create(book_id=books["The Idle Crown"], other_id=books["The Kind Crown"])
    Tuning(id=1, popular_threshold=5).save()
    Site.objects.update_or_create(
        id=1, defaults={"name": "Village Library", "signup": "invitation"}
    )
    admin = Client()
    admin.force_login(reader("admin"))
    invitation = {"note": "The club", "uses_left": 3}
    invitation |= {"expires_at_0": FAR_OFF.date(), "expires_at_1": "00:00"}
    assert admin.post("/admin/readers/invitation/add/", invitation).status_code == 302

    call_command("rebuild")
    assert Build.objects.published("personal").first().sizes
    for kind in ("reindex", "duplicates", "survey", "trial", "evaluate"):
        queue.enqueue_once(kind)
    run_jobs()


def record_answers(name):
    paths = [f"readers/{each}/{part}" for each in VISIBILITIES for part in ("", "ratings/")]
    for each in collections.values():
        paths += [f"collections/{each}/", f"collections/{each}/books/"]
    for title in [
        "The Amber Dragon",
        "Amber Dragon Returns Home",
        "The Amber Poison",
        "The Golden Crown",
        "The Hidden Letter",
        "The Early Wedding",
        "The Kind Wedding",
        "Notes on Our Village",
        "A Family Memoir",
    ]:
        paths += [f"books/{books[title]}/", f"books/{books[title]}/reviews/"]
    paths += [f"readers/{each.username}/ratings/" for each in first_imported_readers()]
    if name:
        own = "ratings books dismissed follows followers blocks imports matches"
        paths += ["me/", "collections/?saved=true", *(f"me/{each}/" for each in own.split())]
    answers = {path: api(name, "get", path) for path in paths}
    return {path: [each.status_code, each.json()] for path, each in answers.items()}


def first_imported_readers():
    return Reader.objects.filter(external_id="1")


def record():
    browser = Client()
    browser.force_login(reader("librarian"))
    admin_index = browser.get("/admin/").content.decode()
    apps.get_model("sessions.Session").objects.update(expire_date=FAR_OFF)
    Device.objects.update(expiry=FAR_OFF)
    for name in tokens:
        do(name, "get", "home/")
        do(name, "get", "me/recommendations/")
    return {
        "books": books,
        "collections": collections,
        "tokens": tokens,
        "invitation": Invitation.objects.get().code,
        "session": browser.session.session_key,
        "admin_pages": sorted(set(re.findall(r'href="(/admin/\w+/\w+/)"', admin_index))),
        "answers": {name or "visitor": record_answers(name) for name in [None, *tokens]},
        "syncs": {name: do(name, "get", "me/sync/?limit=500") for name in tokens},
    }


def count_rows():
    with connection.cursor() as cursor:
        counts = {
            table: cursor.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for table in connection.introspection.table_names()
        }
    assert all(counts.values()), counts
    return counts


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def pack(name, paths):
    with tarfile.open(HERE / name, "w:xz") as archive:
        for path in paths:
            archive.add(path, path.relative_to(DATA), filter=without_owner)


def write_files(recorded):
    (HERE / "export.json").write_bytes(api("ann", "get", "me/export/bookrec/").content)
    call_command("backup", SCRATCH / "backup.zip")
    shutil.copyfile(SCRATCH / "backup.zip", HERE / "backup.zip")
    connection.close()
    cache.close()
    # In two parts, which keeps each file small.
    builds = [DATA / "builds", DATA / "files/builds"]
    pack("builds.tar.xz", builds)
    for folder in builds:
        shutil.rmtree(folder)
    pack("data-folder.tar.xz", sorted(DATA.iterdir()))
    (HERE / "recorded.json.xz").write_bytes(lzma.compress(json.dumps(recorded).encode()))


migrate()
import_catalog()
open_accounts()
sign_up("gus", "followers")
fill_shelves()
make_friends()
moderate()
operate()
# Gus's import is still queued when the site stops, so what he sees is about to change.
upload("gus")
waiting_token = tokens.pop("gus")
write_files(record() | {"waiting_token": waiting_token, "rows": count_rows()})
shutil.rmtree(SCRATCH)
