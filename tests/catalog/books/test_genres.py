import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.books.genres import audience_of, genre_names, genres_of, genres_of_tag
from catalog.books.subjects import parse_subject, parse_subjects
from catalog.books.vocabulary import section
from tests.support.data import book, code, import_files, ratings_file, table, titles

CRIME, COMICS = "Crime and mystery", "Comics and graphic novels"


@pytest.mark.parametrize("divider", ["--", " -- ", " / ", " > ", " - "])
def test_a_subject_comes_apart(divider):
    parts = ["Whaling", "Folklore", "Norway", "19th century", "Juvenile fiction."]
    subject = parse_subject(divider.join(parts))
    assert subject.heading == "Whaling"
    assert subject[1:] == (("Folklore",), ("Norway",), ("19th century",), ("Juvenile fiction",))


def test_french_places_periods_and_forms():
    subject = parse_subject("vigne--Sion (Suisse, VS)--18e s. / 20e s.--[Bandes dessinées]")
    assert subject[1:] == ((), ("Sion (Suisse, VS)",), ("18e s. / 20e s.",), ("Bandes dessinées",))


def test_noise_goes():
    text = "[don]; Tides [shelf 4]; tides.; In library; nyt:a=1; * droit; ART / General"
    assert list(map(str, parse_subjects(text))) == ["Tides", "droit", "ART"]


@pytest.mark.parametrize(
    ("subjects", "genres"),
    [
        ("FICTION / Mystery & Detective / Cozy", [CRIME, "Fiction"]),
        ("Physicians -- Fiction; Medicine", ["Fiction"]),
        ("Spain -- History -- Fiction", ["Historical fiction", "Fiction"]),
        ("Espagne--Histoire", ["History"]),
        ("Philosophie--Histoire", ["Philosophy"]),
        ("Science fiction, American -- History and criticism", ["Literature and essays"]),
        ("GAMES & ACTIVITIES / Role Playing / Fantasy", ["Home and hobbies"]),
        ("Books > Cooking", ["Food"]),
        ("Climat; [Bandes dessinées]", [COMICS]),
        ("Romans policiers suédois", [CRIME]),
        ("Roman law", ["Law"]),
        ("Kriminalroman; Jugendbuch", [CRIME, "Young adult"]),
        ("Mietrecht; Schweiz", ["Law"]),
        ("Novela histórica española", ["Historical fiction"]),
        ("Poesía infantil; Poesía", ["Poetry", "Children’s"]),
        ("Juvenile delinquency; Non-fiction", []),
        ("Literary fiction; Philosophy", ["Literary fiction", "Philosophy"]),
        ("", []),
    ],
)
def test_genres_from_subjects(subjects, genres):
    assert genres_of(subjects) == genres


@pytest.mark.parametrize(
    ("numbers", "genres", "audience"),
    [
        ("813/.6", ["Fiction"], ""),
        ("821.914", ["Poetry"], ""),
        ("821.133.1-31", ["Fiction"], ""),
        ("94(494)", ["History"], ""),
        ("741.5973", [COMICS], ""),
        ("j599.5", ["Nature", "Children’s"], "children"),
        ("PZ7.Q55", ["Fiction", "Children’s"], "children"),
        ("QA76.73", ["Technology"], ""),
        ("PR6051.D3352", [], ""),
        ("FIC028000", ["Science fiction"], "adults"),
        ("YAF019000; FIC009000", ["Fantasy", "Young adult"], "teens"),
        ("FFH; 5AQ", [CRIME, "Young adult"], "teens"),
    ],
)
def test_class_numbers(numbers, genres, audience):
    assert (genres_of("", numbers), audience_of("", numbers)) == (genres, audience)


@pytest.mark.parametrize("audience", ["children", "teens", "adults"])
def test_every_term_for_an_audience_gives_it(audience):
    terms = section("audiences")[audience].replace("*", "tales").split(",")
    assert [term for term in terms if audience_of(term) != audience] == []


def test_an_import_infers_only_an_audience_that_is_not_stated(site):
    rows = [(code(0), "Owls", "Ann Author", "Owls--Juvenile fiction", "")]
    rows += [(code(1), "Bats", "Ann Author", "Bats--Juvenile fiction", "teens")]
    import_files(table(["ISBN", "Title", "Author", "Subjects", "Audience"], *rows))
    assert (book("Owls").audience, book("Bats").audience) == ("children", "teens")


def test_a_book_about_children_is_not_for_them():
    about = ["Children", "Enfants--Psychologie", "Children's literature--History and criticism"]
    assert [audience_of(each) for each in about] == ["", "", ""]
    assert audience_of("Loups--Ouvrages pour la jeunesse") == "children"


@pytest.mark.parametrize("language", ["en", "fr", "de", "es"])
def test_each_genre_is_known_by_its_names(language):
    names = genre_names(language)
    assert [genres_of_tag(name)[0] for name in names.values()] == list(names)


@given(st.text(max_size=60) | st.text("0189-.(/[] ;>AFjY", max_size=12))
def test_any_text_gives_genres_of_the_list(text):
    assert set(genres_of(text, text)) <= set(genre_names())


def shop_of(*subjects):
    rows = [
        (code(at), f"Book {'abcdefghij'[at]}", "Ann Author", subjects[at % 2]) for at in range(10)
    ]
    ratings = ratings_file(*[(who, at, 8) for who in range(3) for at in range(10)])
    import_files(table(["ISBN", "Title", "Author", "Subjects"], *rows), ratings, rebuild=True)


def listed(api):
    return [each["name"] for each in api.get("/api/v1/genres/").json()["results"]]


def test_the_site_lists_genres_and_still_takes_a_subject(site, api, client):
    shop_of("Roman policier; Suisse", "Bandes dessinées")
    assert listed(api) == [COMICS, CRIME]
    for name in (CRIME, "crime and mystery", "Krimis", "Roman policier", "Suisse"):
        found = titles(api.get("/api/v1/popular/", {"genre": name}))
        assert sorted(found) == [f"Book {letter}" for letter in "acegi"]
        assert len(client.get("/popular/", {"genre": name}).context["cards"]) == 5


def test_subjects_stand_in_where_none_is_understood(site, api):
    shop_of("Kryminał", "Powieść")
    assert listed(api) == ["Kryminał", "Powieść"]
