import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.ratings.writes import rate
from tests.support.data import account, book, code, titles


def walk(api, address):
    found = []
    while address:
        response = api.get(address)
        found += titles(response)
        address = response.json()["next"]
    return found


def test_paging_repeats_and_skips_nothing(shop, api_as, reader):
    api = api_as(reader)
    for title in ("Emma", "Dune", "Foundation"):
        rate(reader, book(title), 8)
    similar = f"books/{book('Dune').id}/similar/?"
    for path in ("books/?", "books/?q=herbert&", "popular/?", "me/ratings/?", similar):
        whole = titles(api.get(f"/api/v1/{path}"))
        assert len(whole) > 2
        assert walk(api, f"/api/v1/{path}limit=2") == whole


@pytest.mark.sqlite_only
@pytest.mark.parametrize("path", ["me/ratings/", "me/books/", "readers/{}/ratings/"])
def test_a_page_does_not_sort_the_whole_library(shop, api_as, reader, path):
    api = api_as(reader)
    rate(reader, book("Emma"), 8)
    with CaptureQueriesContext(connection) as queries:
        assert titles(api.get(f"/api/v1/{path.format(reader.username)}")) == ["Emma"]
    [paged] = [each["sql"] for each in queries if 'ORDER BY "ratings_rating"' in each["sql"]]
    plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {paged}").fetchall()
    assert "TEMP B-TREE" not in str(plan)


def test_a_book(shop, api):
    [found] = api.get("/api/v1/books/", {"isbn": code(0)}).json()["results"]
    assert (found["title"], found["author"], found["isbn"]) == ("Dune", "Frank Herbert", code(0))
    detail = api.get(f"/api/v1/books/{found['id']}/").json()
    assert detail.items() >= found.items()
    assert (detail["rating_count"], detail["rating_mean"], detail["histogram"][-1]) == (20, 10, 20)
    assert titles(api.get("/api/v1/books/?isbn=junk")) == []


def test_my_ratings(shop, api_as, reader):
    mine, theirs = api_as(reader), api_as(account("bob"))
    address = f"/api/v1/me/ratings/{book('Emma').id}/"
    for score in (9, 9, None, 4):
        assert mine.put(address, {"score": score}).json()["book"]["my_score"] == score
    assert titles(theirs.get("/api/v1/me/ratings/")) == []
    theirs.delete(address)
    assert [each["score"] for each in mine.get("/api/v1/me/ratings/").json()["results"]] == [4]
    assert [mine.delete(address).status_code for _ in range(2)] == [204, 204]
    assert titles(mine.get("/api/v1/me/ratings/")) == []


def test_bad_requests_get_a_problem(shop, api, api_as, reader):
    mine, address = api_as(reader), f"/api/v1/me/ratings/{book('Emma').id}/"
    cases = [(mine.put(address, {"score": bad}), 400) for bad in (0, 11, 7.5, "x", True, [])]
    cases += [
        (mine.put(address, [1]), 400),
        (mine.put(address, "{", content_type="application/json"), 400),
        (mine.put(address, "[" * 100_000, content_type="application/json"), 413),
        (mine.put(address, {"score": "1" * 3_000_000}), 413),
        (api.put(address, {"score": 5}), 401),
        (mine.put(f"/api/v1/me/ratings/{10**30}/", {"score": 5}), 404),
        (api.get("/api/v1/nothing/"), 404),
        (api.get("/api/v1/popular/?cursor=x"), 400),
        (api.get("/api/v1/books/?q=%00"), 400),
    ]
    assert [(r.status_code, r.json()["status"]) for r, _ in cases] == [(s, s) for _, s in cases]


def test_responses_have_the_fields_of_the_schema(shop, api):
    shapes = api.get("/api/v1/schema/").json()["components"]["schemas"]
    entry = api.get("/api/v1/popular/").json()["results"][0]
    detail = api.get(f"/api/v1/books/{entry['book']['id']}/").json()
    for name, found in {"RankedBook": entry, "Book": entry["book"], "BookDetail": detail}.items():
        assert shapes[name]["properties"].keys() == found.keys()


@pytest.mark.parametrize("path", ["books/", "books/?q=herbert", "popular/"])
def test_lists_take_a_fixed_number_of_queries(shop, api, django_assert_max_num_queries, path):
    with django_assert_max_num_queries(6):
        assert len(titles(api.get(f"/api/v1/{path}"))) > 3
