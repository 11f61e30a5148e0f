import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.books.names import parse_name
from catalog.books.printings import Printing
from catalog.books.titles import parse_title
from catalog.books.works import group_works


def works(*editions):
    """Each edition is "title / author", or only a title."""
    parts = [(edition + " / Ann Author").split(" / ")[:2] for edition in editions]
    printings = [Printing(parse_title(t), parse_name(a), f"{t}{a}") for t, a in parts]
    return list(group_works(printings))


SAME = [
    ("Into Thin Air", "Into Thin Air: Everest Disaster"),
    ("Typing School (No. 1 Ladies' Agency)", "Typing School (No. 1 Ladies' Agency, 4)"),
    ("Hernani / Victor Hugo", "Hernani / Hugo, Victor, 1802-1885"),
    ("Omens / Neil Gaiman", "Omens / Neil Gaiman & Terry Pratchett"),
    ("Beloved", "Beloved : Gift Edition", "BELOVED: A Novel (Plume Contemporary Fiction)"),
    ("The Hobbit", "Hobbit, or There and Back Again", "The Hobbit : The Enchanting Prelude to It"),
    ("Dune", "Dune (Dune Chronicles, Book 1)", "Dune (Dune Chronicles (Berkley Paperback))"),
    ("Pride & Prejudice", "Pride and Prejudice."),
    ("Kim (Penguin Classics, 12)", "Kim (Everyman, No. 31)"),
    ("The Great Hunt", "The Great Hunt : Book Two of 'The Wheel of Time'"),
    ("The Two Towers", "The Lord of the Rings: The Two Towers"),
    ("Emma / Jane Austen", "Emma / AUSTEN, JANE", "Emma / J. Austen"),
    ("Jane Eyre / Charlotte Bronte", "Jane Eyre / CHARLOTTE BRONTË"),
    ("Leaf / J.R.R. Tolkien", "Leaf / JRR Tolkien", "Leaf / John Ronald Reuel Tolkien"),
    (
        "Bluebeard / Kurt, Jr. Vonnegut",
        "Bluebeard / Kurt Vonnegut Jr.",
        "Bluebeard / Kurt Vonnegut",
    ),
    ("Tehanu / Ursula K. Le Guin", "Tehanu / Ursula LeGuin", "Tehanu / Le Guin, Ursula K."),
]
DIFFERENT = [
    ("Moon: Night Goddess - Book #1", "Moon: Night Shade - Book #3"),
    ("Diary (1931-1934)", "Diary (1934-1939)", "Foo (I)", "Foo (II)"),
    ("Sandman: A Game of You", "Sandman: The Wake"),
    ("History: Roman Britain", "History: Roman Gaul"),
    ("Selected Poems / James Wright", "Selected Poems / Judith Wright", "Selected Poems / A Poet"),
    ("Ladder (Volume 1)", "Ladder (Vol. 4)", "Ladder (Ladder, #2)", "Ladder [3]"),
    ("Almanac (1999)", "Almanac (2000)"),
    ("Maus", "Maus: Volume II"),
    ("Mort", "Mort: The Play", "Mort: The Graphic Novel (Discworld, #4)"),
    ("Dusk", "Dusk: The Graphic Novel, Vol. 1", "Dusk: The Graphic Novel, Vol. 2"),
    ("Blood: Volumes One to Three (Blood #1-3)", "Blood: Volume One (Blood #1)"),
    ("Sandhills", "Sandhills: House Atreides", "Sandhills: House Harkonnen"),
    ("Mistborn: The Final Empire", "Mistborn: The Well of Ascension"),
    ("Programming in C", "Programming in C++", "Programming in C#"),
    ("Война и мир", "Анна Каренина", "???", "!!!"),
]


@pytest.mark.parametrize("editions", SAME)
def test_editions_of_one_work_merge(editions):
    assert len(works(*editions)) == 1


@pytest.mark.parametrize("editions", DIFFERENT)
def test_different_works_stay_apart(editions):
    assert len(works(*editions)) == len(editions)


def test_a_work_takes_its_plain_title_its_series_and_a_proper_name():
    [work] = works(
        "DUNE MESSIAH / FRANK HERBERT",
        "Dune Messiah (Dune Chronicles, Book 2) / Frank Herbert",
        "Dune Messiah: A Novel / FRANK HERBERT",
    )
    assert (work.title, work.author.display) == ("Dune Messiah", "Frank Herbert")
    assert (work.series, work.volume) == ("Dune Chronicles", 2)


def test_volumes_show_their_number_once():
    found = works("Ladder (Volume 1)", "Ladder (Volume 4)", "Ladder: Book 5")
    assert [work.title for work in found] == [
        "Ladder (Volume 1)",
        "Ladder (Volume 4)",
        "Ladder: Book 5",
    ]


def test_a_shared_work_shows_two_names_to_be_one_author():
    long, short = "Patricia Daniels Cornwell", "Patricia Cornwell"
    found = works(
        f"Body / {long}",
        f"Body / {short}",
        f"Cause / {long}",
        f"Trace / {short}",
        f"Blow / {short}",
    )
    assert {work.author.display for work in found} == {short}
    found = works(
        "Ode / James Wright",
        "Ode / J. Wright",
        "Lay / Judith Wright",
        "Lay / J. Wright",
        "Air / Judith Wright",
    )
    assert len({work.author.key for work in found if work.title != "Lay"}) == 2


def test_middle_names_tell_authors_apart_and_middle_initials_do_not():
    assert parse_name("Mary Higgins Clark").key != parse_name("Mary Jane Clark").key
    assert parse_name("Dean R. Koontz").key == parse_name("DEAN KOONTZ").key


@given(st.lists(st.sampled_from(sum(SAME + DIFFERENT, ())), unique=True), st.randoms())
def test_the_order_of_editions_does_not_change_the_works(editions, random):
    def partition():
        return {frozenset(editions[at] for at in work.members) for work in works(*editions)}

    before = partition()
    random.shuffle(editions)
    assert partition() == before
    assert sorted(each for work in before for each in work) == sorted(editions)


@given(st.lists(st.text("ab1 ():,.#[]-é", min_size=1).filter(str.strip), max_size=6))
def test_any_title_gives_a_work_with_a_title(titles):
    assert all(work.title for work in works(*titles))
