"""What watching rebuilds, or opening accounts, can tell of a hidden reader."""

import io
import shutil
from datetime import date, timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from catalog.books.models import Book
from catalog.ratings.models import Rating
from catalog.ratings.standing import accounts_with_standing, with_ordinary_history
from catalog.ratings.writes import rate, unrate
from catalog.readers.models import Reader, Standing
from catalog.readers.writes import set_standing, update_profile
from catalog.search.indexing import reindex
from catalog.workflows.erasing import delete_account
from catalog.workflows.merging import merge_books, undo_merge
from recommender.building import ledger, schedule
from recommender.building.snapshot import take_snapshot
from recommender.models import Burst, Measure, Tuning
from recommender.serving.current import CurrentBuild
from tests.support.data import (
    account,
    book,
    books_file,
    import_files,
    ratings_file,
    rebuild,
    titles,
)

TITLES = ["Emma", "Dune", "Ulysses", "Beloved"]
EMMA, DUNE, ULYSSES, BELOVED = range(4)


@pytest.fixture(autouse=True)
def library(site):
    import_files(books_file(*[(title, f"Ann {title}") for title in TITLES]))


@pytest.fixture
def shown(api):
    """After a rebuild: how many readers a book has, and its scores."""

    def of(title="Emma"):
        rebuild()
        found = api.get(f"/api/v1/books/{book(title).id}/").json()
        counts = enumerate(found["histogram"], 1)
        return found["reader_count"], [score for score, count in counts for _ in range(count)]

    return of


def lend(*ratings):
    import_files(ratings_file(*ratings), public=False, options=["--source", "loans"])


def raters(*scores, name="member", of=("Emma",), **options):
    readers = [account(f"{name}{at}", **options) for at in range(len(scores))]
    for reader, score in zip(readers, scores, strict=True):
        for title in of:
            rate(reader, book(title), score)
    return readers


def read_alike(api, title):
    entries = api.get(f"/api/v1/books/{book(title).id}/similar/").json()["results"]
    return {each["book"]["title"]: each["score"] for each in entries if each["basis"] == "readers"}


@pytest.mark.parametrize("is_invited", [False, True])
def test_accounts_never_complete_a_group_of_imported_readers(shown, api, is_invited):
    lend((1, EMMA, 3), (1, DUNE, 9))
    raters(10, 10, of=TITLES, is_invited=is_invited)
    assert shown() == (0, []) and read_alike(api, "Emma") == {}


@pytest.mark.parametrize("measure", [Measure.COSINE, Measure.JACCARD, Measure.MSD])
def test_nor_do_they_complete_a_pair_of_books(api, measure):
    Tuning(id=1, similarity=measure).save()
    # Each book has three borrowers, and only Emma and Dune share one.
    borrowers = {EMMA: (1, 2, 3), DUNE: (1, 4, 5), ULYSSES: (6, 7, 8)}
    lend(*[(reader, at, 8) for at, readers in borrowers.items() for reader in readers])
    raters(8, 8, 8, of=TITLES[:3])
    rebuild()
    alike = read_alike(api, "Emma")
    assert alike["Dune"] == pytest.approx(alike["Ulysses"], rel=0.01)


def test_new_accounts_complete_no_group_until_they_have_standing(shown):
    raters(3)
    strangers = raters(10, 10, name="stranger", is_invited=False)
    assert shown() == (0, [])
    set_standing(Reader.objects.filter(id__in=[each.id for each in strangers]), Standing.VOUCHED)
    assert shown() == (3, [3, 10, 10])


def test_small_imports_show_only_three_readers_at_a_time(shown):
    lend((1, EMMA, 5), (2, EMMA, 6), (3, EMMA, 7))
    for reader, score in {4: 1, 5: 0, 6: 0}.items():
        assert shown() == (3, [5, 6, 7])
        lend((reader, EMMA, score))
    # Of these three only one gave a score, which waits for two more.
    assert shown() == (6, [5, 6, 7])
    lend((5, EMMA, 2), (7, EMMA, 3))
    assert shown() == (7, [1, 2, 3, 5, 6, 7])


def test_one_hidden_rating_changes_no_array_of_the_build():
    lend(*[(reader, at, 5 + reader) for reader in range(4) for at in (EMMA, DUNE)])
    rebuild()
    before = CurrentBuild.now().arrays
    lend((0, EMMA, 1), (1, ULYSSES, 9), (9, DUNE, 2))
    rebuild()
    changed = {
        name
        for name, array in CurrentBuild.now().arrays.items()
        if array.tobytes() != before[name].tobytes()
    }
    # The others number the readers, and hold the public ones' books.
    assert changed == {"revision", "reader_ids", "imported.indptr"}


def test_changed_scores_and_removals_wait_for_three_readers(shown):
    readers = raters(5, 6, 7, 8)
    assert shown() == (4, [5, 6, 7, 8])
    for score in (1, 2, 3):
        rate(readers[0], book("Emma"), score)
        assert shown() == (4, [5, 6, 7, 8])
    unrate(readers[1], book("Emma"))
    assert shown() == (4, [5, 6, 7, 8])
    rate(readers[2], book("Emma"), 10)
    assert shown() == (3, [3, 8, 10])


def test_a_deleted_account_leaves_only_scores_that_are_nobodys(shown):
    readers = raters(5, 6, 7, 8, 9, 10, of=["Emma", "Dune"])
    before, gone = shown(), readers[0].id
    delete_account(readers[0])
    assert shown() == shown() == before
    assert gone not in CurrentBuild.now().arrays["reader_ids"]
    everyone = CurrentBuild.now().arrays["reader_ids"]
    remembered = ledger.load(everyone[everyone > 0], CurrentBuild.now().arrays["book_ids"])
    assert remembered[remembered.score == 5].reader.nunique() == 2
    for reader in readers[1:3]:
        delete_account(reader)
    assert shown() == (3, [8, 9, 10])


def test_public_votes_cannot_be_taken_from_a_group_to_leave_one(shown):
    readers = raters(5, 6, 7, 8)
    shown()
    update_profile(readers[0], visibility="public")
    assert shown() == (4, [5, 6, 7, 8])
    update_profile(readers[1], visibility="public")
    assert shown() == (2, [5, 6])
    # The two who are left could be worked out, so they are no cover for a third.
    raters(1, name="late")
    assert shown() == (2, [5, 6])


def test_a_deactivated_account_is_not_public(shown, api):
    readers = raters(5, 6, 7, of=["Emma", "Dune"], visibility="public")
    assert shown() == (3, [5, 6, 7]) and "Dune" in read_alike(api, "Emma")
    Reader.objects.filter(id=readers[0].id).update(is_active=False)
    assert shown() == (2, [6, 7]) and read_alike(api, "Emma") == {}


def test_merging_and_undoing_publish_nothing_new(shown):
    lend(*[(reader, EMMA, 5) for reader in (1, 2, 3)], *[(each, DUNE, 8) for each in (3, 4, 5)])
    shown()
    lend((6, EMMA, 1))
    merge = merge_books(book("Dune"), book("Emma"))
    assert shown() == shown() == (5, [5, 5, 8, 8, 8])
    undo_merge(merge)
    assert (shown(), shown("Dune")) == ((3, [5, 5, 5]), (3, [8, 8, 8]))


def test_what_was_published_outlasts_the_builds_and_a_restore(shown, site, tmp_path):
    lend((1, EMMA, 5), (2, EMMA, 6), (3, EMMA, 7))
    shown()
    lend((4, EMMA, 1))
    for folder in ("builds", "files/builds"):
        shutil.rmtree(site / folder)
    assert shown() == (3, [5, 6, 7])
    call_command("backup", str(tmp_path / "site.zip"), stdout=io.StringIO())
    call_command("restore", str(tmp_path / "site.zip"), "--replace", stdout=io.StringIO())
    assert shown() == (3, [5, 6, 7])


def test_the_order_of_a_search_counts_hidden_readers_in_threes(api):
    def first():
        reindex()
        return titles(api.get("/api/v1/books/?q=ann"))[0]

    lend(*[(reader, at, 0) for reader in range(3) for at in (EMMA, DUNE)])
    leader = first()
    rival = DUNE if leader == "Emma" else EMMA
    lend((3, rival, 0))
    raters(8, 8, 8, of=[TITLES[rival]], is_invited=False)
    assert first() == leader
    lend((4, rival, 0), (5, rival, 0))
    assert first() == TITLES[rival]


def test_new_accounts_cannot_ask_whether_someone_has_added_a_title(api_as):
    def add(name, **options):
        added = {"title": "A Secret", "author": "Bo Writer"}
        assert api_as(account(name, **options)).post("/api/v1/books/", added).status_code == 201
        return Book.objects.in_catalog().filter(title="A Secret").exists()

    assert not any([add("ann"), add("one", is_invited=False), add("two", is_invited=False)])
    assert [add("bob"), add("cy")] == [False, True]
    assert Book.objects.filter(title="A Secret").count() == 1


def test_an_ordinary_history_goes_by_the_servers_clock(api_as, monkeypatch):
    patient, forger = (account(name, is_invited=False) for name in ("patient", "forger"))
    start = timezone.now()

    def rate_on(day, reader, made_at):
        monkeypatch.setattr(timezone, "now", lambda: start + timedelta(day))
        address = f"/api/v1/me/ratings/{book(TITLES[made_at]).id}/"
        headers = {"Made-At": (start + timedelta(made_at)).isoformat()}
        assert api_as(reader).put(address, {"score": 8}, headers=headers).status_code < 300
        rebuild()

    for day in range(4):
        rate_on(day, patient, made_at=day)
    for day in range(4):
        rate_on(5, forger, made_at=day)
    assert not accounts_with_standing()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(15))
    rebuild()
    assert list(accounts_with_standing()) == [patient]

    import_files(books_file(*[(f"Tale {at}", f"Bo Writer{at}") for at in range(100)]))
    unread = Book.objects.exclude(ratings__reader=patient)[:60]
    Rating.objects.bulk_create(Rating(reader=patient, book=each, is_vote=True) for each in unread)
    assert not with_ordinary_history(Reader.objects.all())


def test_an_upgraded_site_rebuilds_and_its_regulars_have_standing():
    regular, _ = raters(8, 8, of=TITLES, is_invited=False)
    rebuild()
    # The earlier release held nothing back from so few accounts.
    Burst.objects.all().delete()
    Reader.objects.update(joined_at=timezone.now() - timedelta(30))
    for day, entry in enumerate(regular.ratings.all()):
        regular.ratings.filter(id=entry.id).update(changed_at=timezone.now() - timedelta(day))
    MigrationExecutor(connection).migrate(
        [("sync", "0001_offline"), ("recommender", "0004_operating")]
    )
    call_command("migrate", verbosity=0)
    assert list(accounts_with_standing()) == [regular] and schedule.is_due()


@pytest.mark.django_db(transaction=True)
def test_an_upgrade_keeps_the_published_votes_and_gives_them_their_dates(shown):
    lend(*[(reader, EMMA, 8) for reader in range(1, 4)])
    assert shown() == (3, [8, 8, 8])
    lend((4, EMMA, 2))
    Rating.objects.update(finished_on=date(2023, 6, 13))
    MigrationExecutor(connection).migrate([("recommender", "0008_kinds_of_build")])
    call_command("migrate", verbosity=0)
    assert shown() == (3, [8, 8, 8])
    assert take_snapshot().votes.days.tolist() == [date(2023, 6, 15).toordinal()] * 3
