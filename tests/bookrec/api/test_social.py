from catalog.collections import writes as collection_writes
from catalog.collections.models import Collection
from catalog.reports.models import Report
from tests.support.data import (
    account,
    book,
    books_file,
    import_files,
    ratings_file,
    rebuild,
    titles,
)


def test_a_request_to_follow_is_approved_removed_and_blocked(shop, reader, api_as):
    ann, bob = api_as(reader), api_as(account("bob"))
    ratings = "/api/v1/readers/ann/ratings/"
    ann.put(f"/api/v1/me/ratings/{book('Emma').id}/", {"score": 8})
    assert [bob.put("/api/v1/me/follows/ann/").json()["status"] for _ in range(2)] == [
        "requested"
    ] * 2
    assert bob.get(ratings).status_code == 403
    assert ann.get("/api/v1/me/followers/").json()["results"][0]["status"] == "requested"
    ann.put("/api/v1/me/followers/bob/")
    assert titles(bob.get(ratings)) == ["Emma"]
    ann.delete("/api/v1/me/followers/bob/")
    assert bob.get(ratings).status_code == 403
    ann.put("/api/v1/me/blocks/bob/")
    assert [bob.get(ratings).status_code, bob.put("/api/v1/me/follows/ann/").status_code] == [
        404,
        404,
    ]
    ann.delete("/api/v1/me/blocks/bob/")
    assert bob.put("/api/v1/me/follows/ann/").status_code == 200
    assert ann.put("/api/v1/me/follows/ann/").status_code == 409


def test_shelves_dates_and_reviews(shop, api_as):
    ann, pk = api_as(account("ann", "public")), book("Children of Dune").id
    entry, vote = f"/api/v1/me/books/{pk}/", f"/api/v1/me/ratings/{pk}/"
    assert ann.patch(entry, {"shelf": "to-read"}).json()["book"]["reader_count"] == 0
    assert titles(ann.get("/api/v1/me/books/?shelf=to-read")) == ["Children of Dune"]
    assert titles(ann.get("/api/v1/me/ratings/")) == []
    assert "Children of Dune" not in titles(ann.get("/api/v1/me/recommendations/"))
    ann.patch(entry, {"started_on": "2020-02-02", "review": "Fine.", "note": "Lent to Bob."})
    refused = ann.patch(entry, {"finished_on": "2020-01-01", "review": ""})
    assert list(refused.json()["errors"]) == ["finished_on"]
    assert ann.put(vote, {"score": 7}).json()["shelf"] == "read"
    ann.delete(vote)
    kept = ann.get(entry).json()
    assert (kept["score"], kept["review"], kept["note"]) == (None, "Fine.", "Lent to Bob.")

    assert ann.patch(entry, {"score": 9, "is_private": True}).json()["book"]["rating_count"] == 0
    rebuild()
    assert ann.get(entry).json()["book"]["reader_count"] == 0
    ann.delete(entry)
    assert ann.get(entry).status_code == 404


def test_a_collection_is_made_ordered_rated_saved_and_found(shop, reader, api_as, monkeypatch):
    ann, bob = api_as(reader), api_as(account("bob", "public"))
    made = ann.post("/api/v1/collections/", {"title": "Été"}).json()
    assert made["visibility"] == "followers"
    address = f"/api/v1/collections/{made['id']}/"
    for title, place in [("Dune", {}), ("Emma", {}), ("Dune", {}), ("Foundation", {"position": 1})]:
        ann.put(f"{address}books/{book(title).id}/", place)
    ann.put(f"{address}books/{book('Dune').id}/", {"position": 10**30})
    assert titles(ann.get(f"{address}books/")) == ["Foundation", "Emma", "Dune"]
    monkeypatch.setattr(collection_writes, "MAX_BOOKS", 3)
    assert ann.put(f"{address}books/{book('Persuasion').id}/").status_code == 409

    ann.patch(address, {"visibility": "public"})
    assert bob.put(f"{address}rating/", {"score": 9}).json()["rating_mean"] == 9
    assert bob.patch(address, {"title": "Mine"}).status_code == 403
    bob.put(f"{address}saved/")
    for query in ("q=ETE", "q=foundation", "saved=true", "owner=Ann"):
        assert titles(bob.get(f"/api/v1/collections/?{query}")) == ["Été"]
    assert titles(ann.get("/api/v1/collections/?saved=true")) == []


def test_a_visitor_reports_and_the_staff_hide_and_restore(shop, api, api_as, operator):
    ann, reviews = api_as(account("ann", "public")), f"/api/v1/books/{book('Emma').id}/reviews/"
    ann.patch(f"/api/v1/me/books/{book('Emma').id}/", {"review": "Buy pills."})
    collection = ann.post("/api/v1/collections/", {"title": "Pills"}).json()["id"]
    review = api.get(reviews).json()["results"][0]["id"]
    for path in (f"reviews/{review}", f"reviews/{review}", f"collections/{collection}"):
        assert api.post(f"/api/v1/{path}/report/", {"reason": "Spam."}).status_code == 204
    assert Report.objects.count() == 2
    assert "Buy pills." in operator.get("/admin/reports/report/").text

    def shown_after(action):
        chosen = list(Report.objects.values_list("id", flat=True))
        operator.post("/admin/reports/report/", {"action": action, "_selected_action": chosen})
        paths = [reviews, "/api/v1/readers/ann/ratings/", "/api/v1/collections/"]
        return ["pills" in api.get(path).text.lower() for path in paths]

    assert shown_after("uphold") == [False] * 3
    assert shown_after("dismiss") == [True] * 3
    statuses = {
        api.post(f"/api/v1/reviews/{review}/report/", {"reason": "x"}).status_code
        for _ in range(30)
    }
    assert statuses == {204, 429}


def test_public_imported_readers_have_favourites_while_they_are_public(site, api):
    def favourites():
        return api.get("/api/v1/collections/").json()["results"]

    catalog = books_file(*[(f"Tale {letter}", "Ann Author") for letter in "ABCDEFG"])
    scores = [8, 9, 10, 8, 8, 7]
    keen, cool = ([(who, at, score - who) for at, score in enumerate(scores)] for who in (0, 1))
    import_files(catalog, ratings_file(*keen, *cool))
    import_files(ratings_file(*keen), public=False, options=["--source", "loans"])
    [found] = favourites()
    assert (found["is_favourites"], found["owner"]["origin"], found["book_count"]) == (
        True,
        "imported",
        5,
    )
    assert found["mosaic"][0]["title"] == "Tale C"
    import_files(ratings_file(*keen, (0, 6, 10)))
    assert [(each["id"], each["book_count"]) for each in favourites()] == [(found["id"], 6)]
    import_files(ratings_file((0, 0, 3)), public=False)
    assert favourites() == [] and Collection.objects.count() == 1


def test_clearing_a_score_keeps_privacy_and_shelf_and_a_note_keeps_the_date(shop, reader, api_as):
    ann, pk = api_as(reader), book("Emma").id
    entry = f"/api/v1/me/books/{pk}/"
    for kept in ({"is_private": True}, {"shelf": "did-not-finish"}):
        dated = ann.patch(entry, {"score": 9, **kept}).json()["changed_at"]
        assert ann.patch(entry, {"started_on": None}).json()["changed_at"] == dated
        ann.delete(f"/api/v1/me/ratings/{pk}/")
        assert ann.get(entry).json().items() >= (kept | {"score": None}).items()
        ann.delete(entry)


def test_a_report_outlives_its_subject_and_anyone_can_be_blocked(shop, reader, api_as):
    ann, bob = api_as(reader), api_as(account("bob", "private"))
    made = bob.post("/api/v1/collections/", {"title": "Pills", "visibility": "public"}).json()
    ann.post(f"/api/v1/collections/{made['id']}/report/", {"reason": "Spam."})
    bob.delete(f"/api/v1/collections/{made['id']}/")
    assert Report.objects.values_list("author__username", "text").get() == ("bob", "Pills")
    assert ann.put("/api/v1/me/blocks/bob/").status_code == 204
    assert bob.put("/api/v1/me/blocks/ann/").status_code == 204
