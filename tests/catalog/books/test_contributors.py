import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.books.contributors import parse_contributors
from catalog.books.models import Role
from catalog.books.names import parse_name
from catalog.books.titles import display_title


def credited(text):
    return "; ".join(
        each.name.display + ("" if each.role == Role.AUTHOR else f" [{each.role}]")
        for each in parse_contributors(text)
    )


@pytest.mark.parametrize(
    "text",
    [
        "Quill, Nora.",
        "Quill, Nora, 1961-",
        "Quill, Nora 19..-....",
        "Quill, Nora (1961-2020)",
        "Quill, Nora, 1961-...., author.",
        "Quill, Nora, b. 1961",
        "Quill, Nora, ca. 427- ca. 348 av. J.-C",
        "Quill, Nora historienne et sociologue 1961-....",
        "Quill, Nora, Physicienne",
        "Quill, Nora Auteur",
        "Quill, Nora, VerfasserIn",
        "Quill, Nora (1961-....). Auteur du texte",
        "Quill\u200f, Nora\u200f 1961-",
        "Nora 1961-.... Quill",
        "Nora romancière 1961-.... Quill",
        "Nora Quill (Goodreads Author)",
        "by Nora Quill",
        "By Nora Quill",
        "By (author) Nora Quill",
        "Nora Quill et al.",
        "Nora Quill ... [et al.]",
        "[Nora Quill]",
        "['Nora Quill']",
        "Nora Quill; Quill, Nora",
    ],
)
def test_the_forms_of_one_name(text):
    assert credited(text) == "Nora Quill"
    assert parse_name(text).key == "nora quill"


@pytest.mark.parametrize(
    "text",
    [
        *(f"Nora Quill{between}Ivo Marsh" for between in ("/", "; ", ", ", "|", " & ", " and ")),
        *(f"Nora Quill {between} Ivo Marsh" for between in ("with", "et", "und", "y")),
        "Quill, Nora; Marsh, Ivo",
        "Quill, Nora & Marsh, Ivo",
        "Quill, Nora and Marsh, Ivo",
        "Quill, Nora, Marsh, Ivo",
        "Quill, Nora, 1961-, Marsh, Ivo, 1970-",
        "['Nora Quill', 'Ivo Marsh']",
        '["Quill, Nora","Marsh, Ivo"]',
    ],
)
def test_the_forms_of_a_list(text):
    assert credited(text) == "Nora Quill; Ivo Marsh"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lowe, Tom, 1950- [Editor]", "Tom Lowe [editor]"),
        ("Lowe, Tom, ed.", "Tom Lowe [editor]"),
        ("Lowe, Ed", "Ed Lowe"),
        ("Tom Lowe (Hrsg.)", "Tom Lowe [editor]"),
        ("sous la direction de Tom Lowe", "Tom Lowe [editor]"),
        ("Lowe, Tom illustrateur 1950-....", "Tom Lowe [illustrator]"),
        ("Lowe, Tom, author of introduction", "Tom Lowe [contributor]"),
        ("Ivo Marsh (Translator), Nora Quill", "Nora Quill; Ivo Marsh [translator]"),
        ("by Nora Quill ; read by Ivo Marsh.", "Nora Quill; Ivo Marsh [narrator]"),
        ("Nora Quill, illustrated by Ivo Marsh", "Nora Quill; Ivo Marsh [illustrator]"),
        ("Ruiz Ortega, Ana María", "Ana María Ruiz Ortega"),
        ("Marsh-Lowe, Ivo Penn", "Ivo Penn Marsh-Lowe"),
        ("Libera, Alain de", "Alain de Libera"),
        ("Gerbert, de Montreuil", "Gerbert de Montreuil"),
        ("Augustinus, saint", "Augustinus"),
        ("Theron, Ivo Marsh, Ada Fenn", "Theron; Ivo Marsh; Ada Fenn"),
        ("José Ortega y Gasset", "José Ortega y Gasset"),
        ("Mary-Kate & Ashley Olsen", "Mary-Kate & Ashley Olsen"),
        ("Office of Tides and Coastal Affairs", "Office of Tides and Coastal Affairs"),
        ("Art Lowe", "Art Lowe"),
        ("Ada Story", "Ada Story"),
        ("Story Lowe", "Story Lowe"),
        ("50 Cent", "50 Cent"),
        ("N/A", ""),
    ],
)
def test_roles_and_harder_names(text, expected):
    assert credited(text) == expected


@pytest.mark.parametrize(
    ("text", "author", "expected"),
    [
        ("Salt /", "", "Salt"),
        ("Salt / Nora Quill.", "", "Salt"),
        ("Salt / Uwe Brandt", "Brandt, Uwe", "Salt"),
        (
            "Salt [sound recording] : a life / by Nora Quill ; read by Ivo Marsh.",
            "",
            "Salt : a life",
        ),
        ("Sel [Texte imprimé] / trad. par Ada Fenn", "", "Sel"),
        ("<<Le>> sel /", "", "Le sel"),
        ("Salt / Pepper : two spices /", "", "Salt / Pepper : two spices"),
        ("Jane Eyre / Agnes Grey", "Charlotte Brontë", "Jane Eyre / Agnes Grey"),
        ("The Hobbit / The Two Towers", "", "The Hobbit / The Two Towers"),
        ("Salt / Stand by Me", "Nora Quill", "Salt / Stand by Me"),
        ("Salt [graphic novel]", "", "Salt [graphic novel]"),
    ],
)
def test_a_title_loses_only_what_the_catalog_added(text, author, expected):
    assert display_title(text, author) == expected


PIECES = [*["Ann", "de", "ed.", "by", "1950-", "é", "and", "Jr.", "author"], *" ,;/()[]'.-&"]


@given(st.lists(st.sampled_from([*PIECES, " ", ", "]), max_size=12).map("".join))
def test_any_cell_gives_named_people_with_known_roles(text):
    assert all(each.name.display and each.role in Role.values for each in parse_contributors(text))
