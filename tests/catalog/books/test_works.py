import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.books.names import parse_name
from catalog.books.printings import PrintingReader
from catalog.books.works import group_works


def works(*editions):
    """Each edition is "title / author", or only a title."""
    parts = [(*edition.split(" / "), "Ann Author")[:2] for edition in editions]
    read = PrintingReader().read
    printings = [read(title, author, f"{title}{author}") for title, author in parts]
    return list(group_works(printings))


SAME = [
    ("Into Thin Air", "Into Thin Air: An Account of the Everest Disaster"),
    ("Thin Air: A Year on Mt. Everest", "Thin Air: A Year on Mount Everest", "Thin Air"),
    ("Far Off: Home After 20 Years at Sea", "Far Off: Home After Twenty Years at Sea"),
    ("Tides: How the Moon Moves the Great Oceans", "Tides: How the Moon Moves the Gre"),
    ("Kim", "Kim: The Corrected Text", "Kim (Penguin Classics)", "Kim: Signet Classics"),
    ("Circé", "Circé : roman /", "Circé : [récit] /", "Circé [Texte imprimé] /"),
    ("Lasher (Bay Witches Series)", "Lasher: The Bay Witches"),
    ("Orn (Orn, #1)", "Orn: The Last Empire (Orn, #1)"),
    ("Сад (Книга первая)", "Сад (Книга 1)"),
    ("Garten (Zweiter Band)", "Garten (Band 2)", "Garten (Bd. II)"),
    ("Mort: The Graphic Novel", "Mort (Graphic Novel)", "Mort: A Graphic Adaptation"),
    (
        "Tidings / Nora Quill & Ivo Marsh",
        "Tidings / Marsh, Ivo; Quill, Nora",
        "Tidings / Nora Quill",
    ),
    ("Voyage / Theron/Ivo Marsh", "Voyage / Theron/Ada Fenn", "Voyage / Theron"),
    ("Utopia / Sir Thomas More", "Utopia / More, Thomas, Saint, 1478-1535"),
    ("Beowulf / Anonymous", "Beowulf (Penguin Classics) / Anonymous"),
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
    ("Iron Rivers", "Iron Rivers: The Finale"),
    ("Tokyo Nights", "Tokyo Nights : Re"),
    ("Watchman: Embers", "Watchman: Glass House - A Tale for a Long Winter"),
    ("Port: The Complete Guide to Ships & Engines", "Port: The Complete Guide to Moons & Docks"),
    ("Birds: A Guide to the Eastern States", "Birds: A Guide to the Western States"),
    ("Cooking: The Basics", "Cooking: The Classics"),
    ("Wars: The Clone Fleet", "Wars: The Clone Fleet Gambit"),
    ("Algèbre : cours pour la première année", "Algèbre : cours pour la première année : corrigés"),
    ("Bat: Hush, Vol. 1", "Bat: Nightfall, Vol. 1"),
    ("Orn", "Orn (Orn, #2)"),
    ("Jardin", "Jardin (Tome 2)", "Jardin (Troisième partie)", "Jardin : t. 4"),
    ("Ogród (Tom pierwszy)", "Ogród (Tom drugi)"),
    ("Лес (Часть первая)", "Лес (Часть вторая)", "Лес (Том 3)"),
    ("Kert (Első kötet)", "Kert (Második kötet)"),
    ("حديقة (الجزء الأول)", "حديقة (الجزء الثاني)", "حديقة (الجزء ٣)"),
    (
        "庭（上）",
        "庭（下）",
        "家 (第1巻)",
        "家（第２巻）",
        "家 (第三巻)",
        "정원 (1권)",
        "정원 (2권)",
    ),
    ("Kindred", "Kindred: A Graphic Novel Adaptation", "Kindred (Manga)"),
    ("Dusk Falls", "Dusk Falls [graphic novel]"),
    ("Odes / Nora Quill, Ivo Marsh", "Odes / Ada Fenn, Ivo Marsh", "Odes / Ivo Marsh"),
    ("Poems / Anonymous", "Poems. / Anonymous", "Venise / Collectif", "Venise. / Collectif"),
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


def test_a_graphic_edition_is_not_the_prose_book():
    read = PrintingReader().read
    forms = [True, False, None, True]
    found = group_works(
        [read("Kindred", "Ann Author")._replace(is_comic=is_comic) for is_comic in forms]
    )
    assert sorted(work.members for work in found) == [[0, 3], [1, 2]]


def test_a_statement_supplies_a_missing_author_and_nothing_else_joins_such_records():
    read = PrintingReader().read
    titles = ["The salt road / by Nora Quill.", "Poems /", "Poems /"]
    printings = [read(title, "", str(at)) for at, title in enumerate(titles)]
    found = group_works([*printings, read("The Salt Road", "Quill, Nora")])
    assert [(work.title, work.author.display) for work in found] == [
        ("The Salt Road", "Nora Quill"),
        ("Poems", ""),
        ("Poems", ""),
    ]


@pytest.mark.parametrize(
    "title",
    [
        "Genève : les élites (1814-1914)",
        "Сад (Книга первая)",
        "庭 (上)",
        "Salt (and how to get it)",
    ],
)
def test_brackets_that_belong_to_the_title_are_shown(title):
    assert [work.title for work in works(title)] == [title]
    assert [work.title for work in works(title, f"{title} /")] == [title]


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


@given(st.lists(st.text("ab1 ():,.#[]-é/=上", min_size=1).filter(str.strip), max_size=6))
def test_any_title_gives_a_work_with_a_title(titles):
    assert all(work.title for work in works(*titles))
