import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from catalog.books import matching
from catalog.books.matching import Citation
from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.ratings.writes import rate, update_rating
from catalog.readers import follows
from catalog.readers.models import Reader
from catalog.reports.models import Report
from catalog.workflows import vouching
from catalog.workflows.adding import add_book, create_books
from catalog.workflows.admitting import admit_shared_books
from tests.support.data import account, book, rebuild, titles

QUEUE, REPORTS = "/admin/books/waitingbook/", "/admin/reports/report/"


def add(reader, title="Stripes", author="Zed Zebra"):
    added, _ = add_book(reader, Citation(title, author))
    rate(reader, added, 8)
    return added


def strangers(count, visibility="public"):
    return [account(f"s{n}", visibility, is_invited=False) for n in range(count)]


def act(operator, address, action, *things):
    chosen = {"action": action, "_selected_action": [each.id for each in things]}
    return operator.post(address, chosen, follow=True)


def test_strangers_books_wait_and_are_found_only_by_those_near_them(api, api_as, reader):
    first, *others = strangers(3)
    added = add(first)
    assert [add(each) for each in others] == [added, added] and book("Stripes").is_added
    search = "/api/v1/books/?q=zebra"
    assert titles(api.get(search)) == titles(api_as(reader).get(search)) == []
    follows.follow(reader, first)
    assert (
        titles(api_as(reader).get(search)) == titles(api_as(others[0]).get(search)) == ["Stripes"]
    )
    assert api_as(first).get(f"/api/v1/books/{added.id}/").json()["is_waiting"]


def test_standing_that_the_staff_did_not_give_takes_more_accounts(site, monkeypatch):
    monkeypatch.setattr(vouching, "accounts_with_standing", Reader.objects.accounts)
    for member in strangers(vouching.FEWEST_WITH_STANDING, "followers"):
        assert not Book.objects.in_catalog()
        add(member)
    assert Book.objects.get().ratings.count() == 10 and Book.objects.in_catalog()


def test_an_invited_club_admits_its_book_in_the_words_that_most_gave(site):
    add(account("a"), "Stripes: how to buy pills")
    add(account("b"))
    add(account("c"))
    assert Book.objects.in_catalog().get().title == "Stripes"
    assert Book.objects.get().ratings.count() == 3


def test_a_book_that_a_club_rates_from_one_members_shelf_joins_at_the_next_rebuild(shop):
    added = add(account("a", "public"))
    for name in "bc":
        rate(account(name), added, 9)
    rebuild()
    assert not book("Stripes").is_added


def test_what_the_staff_add_by_hand_joins_at_once(operator):
    assert "straight into the catalog" in operator.get("/books/new/").text
    operator.post("/books/new/", {"title": "Stripes", "author": "Zed Zebra"})
    assert Book.objects.in_catalog().get().author.name == "Zed Zebra"


def test_the_queue_names_no_reader_and_approves_a_whole_class_at_once(operator):
    pupils = strangers(4, "followers")
    spam, copies = add(pupils[0], "Pills"), [add(pupil) for pupil in pupils]
    update_rating(pupils[1], add(pupils[1], "A Secret"), is_private=True)
    add(account("hermit", "private"), "A Hermit’s Secret")
    assert "5 books that readers added are waiting" in operator.get("/admin/").text
    page = operator.get(QUEUE).text
    assert page.index("Stripes") < page.index("Pills") and "Secret" not in page

    act(operator, QUEUE, "approve", copies[2])
    act(operator, QUEUE, "reject", spam)
    assert Book.objects.in_catalog().get().ratings.count() == 4
    assert "No book is waiting" in operator.get(QUEUE).text
    for name in "abc":
        add(account(name), "Pills")
    assert Book.objects.in_catalog().count() == 1 and pupils[0].ratings.filter(book=spam)


def test_a_corrected_book_is_found_by_its_new_name_or_joins_the_catalogs(shop, operator, reader):
    stripes, emma = add(reader, "Strips"), add(reader, "Emmma", "Jane Austin")
    form = {"title": "Stripes", "name": "Zed Zebra", "code": "123"}
    assert "not a valid ISBN" in operator.post(f"{QUEUE}{stripes.id}/change/", form).text
    operator.post(f"{QUEUE}{stripes.id}/change/", form | {"code": ""})
    assert add(reader) == stripes
    assert "Save and approve" in operator.get(f"{QUEUE}{emma.id}/change/").text
    form = {"title": "Emma", "name": "Jane Austen", "_approve": "1"}
    assert operator.post(f"{QUEUE}{emma.id}/change/", form).url == QUEUE
    assert reader.ratings.filter(book=book("Emma"), book__is_added=False)


def test_the_queue_needs_the_right_to_change_books(client, reader):
    Reader.objects.update(is_staff=True)
    client.force_login(reader)
    assert client.get(QUEUE).status_code == 403 and add(reader).is_added


@pytest.mark.parametrize("holders", [1, 3])
def test_an_upheld_report_hides_a_book_from_all_but_its_holders(operator, api, api_as, holders):
    members = [account(name, "public") for name in "abc"[:holders]]
    added = [add(member) for member in members][-1]
    shelf = collections.create_collection(members[0], "Open")
    collections.put_book(shelf, added)
    admit_shared_books()
    assert book("Stripes").is_added == (holders == 1)
    assert "Report this book" in operator.get(added.get_absolute_url()).text
    operator.post(f"/books/{added.id}/report/", {"reason": "Rude."})
    assert (
        api.post(f"/api/v1/books/{added.id}/report/", {"reason": "Spam."}, "json").status_code
        == 204
    )

    def shown(client):
        lists = ["books/?q=stripes", "readers/a/ratings/", f"collections/{shelf.id}/books/"]
        return [titles(client.get(f"/api/v1/{each}")) for each in lists]

    assert "Hidden" in act(operator, REPORTS, "uphold", Report.objects.first()).text
    assert not Report.objects.filter(status="open") and not Book.objects.in_catalog()
    assert shown(api) == [[]] * 3 and shown(api_as(members[0])) == [["Stripes"]] * 3
    assert api.get(f"/api/v1/books/{added.id}/").status_code == 404
    act(operator, REPORTS, "dismiss", Report.objects.first())
    assert shown(api) == [["Stripes"]] * 3


def test_the_operators_own_books_cannot_be_reported(shop, api, client):
    address = f"/books/{book('Emma').id}/report/"
    assert client.get(address).status_code == 404
    assert api.post(f"/api/v1{address}", {"reason": "Dull."}, "json").status_code == 409


def test_adding_reads_few_of_a_long_series_and_finds_each_volume(reader, monkeypatch):
    volumes = [Citation(f"Saga: Isle {n}", "Zed Zebra") for n in range(1000)]
    books, compared, partition = create_books(reader, volumes), [], matching.partition
    monkeypatch.setattr(matching, "partition", lambda p: compared.append(len(p)) or partition(p))
    assert add_book(reader, volumes[900]) == (books[900], False)
    assert add_book(reader, Citation("Saga: Cape", "Zed Zebra"))[1]
    assert max(compared) < 120


def test_the_upgrade_keeps_public_books_public_and_added_ones_findable(reader):
    public = [add(account(name), "Spots") for name in "abc"][-1]
    own = add(reader, "Stripes (Zoo, #2)")
    MigrationExecutor(connection).migrate([("books", "0006_waiting_books")])
    Book.with_merged.update(exact_key=None, title_key=None, was_added=False)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert Book.objects.in_catalog().get(was_added=True) == public
    assert Book.objects.get(id=own.id).exact_key == own.exact_key
    assert add(reader, "Stripes (Zoo, #2)") == own
