import re
from datetime import UTC, datetime

import pytest
from django.test import Client
from django.urls import reverse

from catalog.collections.writes import create_collection, put_book
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate, update_rating
from catalog.readers.models import Reader, Source
from catalog.site.models import Site
from catalog.workflows.setup import issue_setup_token
from tests.support.data import BOOKS, PASSWORD, book, code, import_files, table, upload_library

HOSTILE = '<script>alert("x")</script>'


def test_every_page_shows_its_books(shop, reader_client):
    dune = book("Dune")
    reader_client.post(f"/books/{dune.id}/rate/", {"score": "9"})
    pages = ["/", "/popular/", "/popular/?order=read&decade=1960", "/popular/?page=x&decade=²²²²"]
    pages += ["/search/?q=dune", "/search/suggest/?q=dun", "/my-books/", "/my-books/?order=title"]
    for address in [*pages, dune.author.get_absolute_url(), book("Foundation").get_absolute_url()]:
        assert f'href="{dune.get_absolute_url()}"' in reader_client.get(address).text, address


@pytest.mark.parametrize("number", [2**63 - 1, 2**63, 10**30])
def test_an_id_too_large_for_the_database_does_not_exist(
    shop, reader_client, reader, api_as, number
):
    for address in (f"/books/{number}/", f"/collections/{number}/", f"/authors/{number}/"):
        assert reader_client.get(address).status_code == 404
    api = api_as(reader)
    for response in (
        api.get(f"/api/v1/collections/{number}/"),
        api.delete(reverse("api:collection_rating", args=[number])),
    ):
        assert (response.status_code, response["Content-Type"]) == (404, "application/problem+json")
    upload_library(reader, "Title,Author,My Rating\nEmma,Jane Austen,4")
    match = reader.matches.get()
    assert reader_client.post(f"/library/matches/{match.id}/", {"book": number}).status_code == 404
    correction = api.put(reverse("api:my_match", args=[match.id]), {"book_id": number})
    assert correction.status_code == 404


def test_empty_states_say_what_to_do(reader_client):
    advice = {
        "/": "import your books",
        "/popular/?decade=1990": "Try another decade",
        "/search/?q=x": "browse the popular books",
        "/my-books/": "click its stars",
    }
    for address, words in advice.items():
        assert words in reader_client.get(address).text


def test_rating_without_javascript_returns_to_the_page(shop, reader_client, reader):
    def rate(score, back):
        return reader_client.post(f"/books/{emma.id}/rate/", {"score": score, "next": back})

    emma = book("Emma")
    assert rate("7", "/popular/?page=2").url == "/popular/?page=2"
    assert rate("11", "/").status_code == 400
    assert Rating.objects.of(reader).get().score == 7
    assert rate("clear", "//elsewhere.example/").url == emma.get_absolute_url()
    assert not Rating.objects.of(reader).exists()


def test_steering_recommendations_without_javascript(shop, reader_client, reader):
    dune, sequel = book("Dune"), book("Dune Messiah")
    rate(reader, dune, 10)
    assert "Because you gave Dune five stars" in reader_client.get("/for-you/").text
    reader_client.post("/for-you/", {"authors": "new"})
    assert "Dune Messiah" not in reader_client.get("/for-you/").text
    assert "Use it again" in reader_client.post(f"/books/{dune.id}/ignore/", follow=True).text
    assert "Because you" not in reader_client.get("/for-you/").text
    assert "Undo" in reader_client.post(f"/books/{sequel.id}/dismiss/", follow=True).text
    assert reader_client.get("/for-you/?cursor=old").url == "/for-you/"


def test_a_visitor_is_sent_to_log_in(shop, client):
    for response in (client.post(f"/books/{book('Emma').id}/rate/"), client.get("/my-books/")):
        assert response.url.startswith("/accounts/login/?next=")
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/accounts/login/"


def test_sign_up_asks_about_visibility_and_the_account_page_changes_it(site, client):
    client.post(
        "/accounts/signup/", {"username": "Bo", "password1": PASSWORD, "visibility": "private"}
    )
    assert Reader.objects.get(username="bo").visibility == "private"
    client.post("/account/", {"visibility": "public"})
    assert Reader.objects.get().visibility == "public"
    assert client.get("/admin/", follow=True).status_code == 403


def test_text_stays_text_and_covers_are_opt_in(operator):
    row = (code(0), f"Emma {HOSTILE}", HOSTILE, 2000, HOSTILE, 'http://covers.example/"a.jpg')
    import_files(table([*BOOKS, "Image-URL-L"], row), rebuild=True)
    emma = operator.get("/api/v1/books/").json()["results"][0]
    pages = ["/", f"/books/{emma['id']}/", f"/search/?q=emma {HOSTILE}", "/search/suggest/?q=emma"]
    for address in pages:
        html = operator.get(address).text
        assert "&lt;script&gt;" in html and HOSTILE not in html and "covers.example" not in html
    assert emma["cover_url"] is None
    Site.objects.update_or_create(id=1, defaults={"show_publisher_covers": True})
    html = operator.get(pages[1]).text
    assert f'src="/covers/{emma["id"]}/' in html and "covers.example" not in html


def test_the_setup_link_works_once(site, client):
    old, link = (f"/setup/{issue_setup_token()}/" for _ in range(2))
    form = {"username": "Boss", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post(old, form).status_code == 404
    assert "too common" in client.post(link, form | dict.fromkeys(form, "password")).text
    assert client.post(link, form).url == "/admin/imports/import/add/"
    assert client.post(link, form | {"username": "other"}).status_code == 404
    assert [each.username for each in Reader.objects.administrators()] == ["boss"]
    assert issue_setup_token() is None


@pytest.mark.parametrize(
    "path",
    [
        "",
        "books/book/?q=dune",
        "books/book/add/",
        "books/author/",
        "imports/import/",
        "readers/reader/",
        "readers/reader/add/",
        "site/site/",
        "recommender/tuning/",
    ],
)
def test_admin_pages_open(shop, operator, path):
    assert operator.get(f"/admin/{path}").status_code == 200


def test_the_operator_edits_a_book_and_adds_an_account(shop, operator):
    emma = book("Emma")
    form = {"title": "Emma", "author": emma.author_id, "description": "A matchmaker errs."}
    form |= {"editions-TOTAL_FORMS": 0, "editions-INITIAL_FORMS": 0}
    assert operator.post(f"/admin/books/book/{emma.id}/change/", form).status_code == 302
    assert "A matchmaker errs." in operator.get(emma.get_absolute_url()).text
    form = {"username": "Cy", "password1": PASSWORD, "password2": PASSWORD}
    added = operator.post("/admin/readers/reader/add/", form, follow=True)
    assert added.status_code == 200
    assert Reader.objects.get(username="cy").check_password(PASSWORD)


def test_the_admin_ranks_its_search_and_refuses_an_impossible_year(shop, operator):
    assert operator.get("/admin/books/book/?q=dune").context["cl"].result_list[0].title == "Dune"
    form = {"title": "Emma", "year": 20040, "editions-TOTAL_FORMS": 0, "editions-INITIAL_FORMS": 0}
    assert "That is not a year" in operator.post("/admin/books/book/add/", form).text


def test_deleting_an_account_shows_the_staff_nothing_of_its_contents(shop, operator, reader):
    rate(reader, book("Emma"), 8)
    rating = Rating.objects.of(reader).get()
    create_collection(reader, "Secret shelf", "", "private")
    chosen = {"action": "delete_selected", "_selected_action": reader.id}
    for page in (
        operator.get(f"/admin/readers/reader/{reader.id}/delete/"),
        operator.post("/admin/readers/reader/", chosen),
    ):
        assert "Secret shelf" not in page.text and str(rating) not in page.text
        assert "<li>ann</li>" in page.text and "Yes, delete" in page.text


def test_staff_can_hide_a_source(shop, operator):
    assert Rating.objects.public().exists()
    chosen = {"action": "make_private", "_selected_action": Source.objects.get().id}
    operator.post("/admin/readers/source/", chosen)
    assert not Rating.objects.public().exists()


def test_link_previews_and_a_sitemap_of_public_pages(shop, reader, client):
    shown, kept = (
        create_collection(reader, '"A" <list>', "", each) for each in ("public", "followers")
    )
    for collection in (shown, kept):
        put_book(collection, book("Emma"))
    paths = re.findall(r"<loc>http://testserver(.*?)</loc>", client.get("/sitemap.xml").text)
    assert shown.get_absolute_url() in paths and kept.get_absolute_url() not in paths
    assert len(paths) == 11 and {client.get(path).status_code for path in paths} == {200}
    assert "Sitemap: http://testserver/sitemap.xml" in client.get("/robots.txt").text
    page = client.get(shown.get_absolute_url()).text
    assert 'og:title" content="&#34;A&#34; &lt;list&gt;, by ann"' in page
    assert 'og:description" content="A collection of 1 book."' in page


def test_the_sitemap_uses_the_sites_own_address(site, client, settings):
    settings.SITE_URL = "https://books.example.org"
    assert "<loc>https://books.example.org/popular/</loc>" in client.get("/sitemap.xml").text


def test_counts_are_singular_or_plural(shop, reader_client, reader):
    rate(reader, book("Emma"), 2)
    page = reader_client.get("/my-books/").text
    assert "<p>1 book. " in page and ">1 star<" in page
    rate(reader, book("Dune"), 3)
    page = reader_client.get("/my-books/").text
    assert "<p>2 books. " in page and ">1½ stars<" in page


def test_dates_are_in_the_sites_time_zone(shop, reader_client, reader, settings):
    settings.TIME_ZONE = "Pacific/Auckland"
    update_rating(reader, book("Emma"), score=8, review="Witty.")
    Rating.objects.of(reader).update(reviewed_at=datetime(2024, 3, 1, 23, tzinfo=UTC))
    assert "2 March 2024" in reader_client.get(book("Emma").get_absolute_url()).text


@pytest.mark.parametrize("address", ["/account/email/", "/account/delete/"])
def test_guessing_a_password_from_inside_an_account_is_limited(reader_client, address):
    answers = [reader_client.post(address, {"password": "a guess"}) for _ in range(6)]
    assert [each.status_code for each in answers] == [200, 200, 200, 200, 200, 429]
    assert "Too many attempts" in answers[-1].text


def test_refused_requests_get_pages_that_say_what_to_do(site):
    assert "reload the page" in Client(enforce_csrf_checks=True).post("/accounts/login/").text
    assert "BOOKREC_URL" in Client().get("/", headers={"Host": "elsewhere.example"}).text
