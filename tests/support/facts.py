"""A small library whose books have every kind of fact."""

from tests.support.data import import_files, table

TIDE, TIDE_AGAIN, MAREE, SPARE = "0441172717", "0486424499", "2070360024", "0140449132"
HEADER = [
    *("Record", "ISBN", "Title", "Author", "Year", "Other titles", "Pages", "Language"),
    *("Audience", "Format", "Call number", "Subjects", "Barcode", "Available"),
]
# fmt: off
ROWS = [
    (1, f"{TIDE}; {TIDE_AGAIN}", "The Salt Tide", "Quill, Nora; Fenn, Ada; Marsh, Ivo [translator]",
     1999, "Salzflut", 1312, "eng", "teens", "large print", "F QUI",
     "Fantasy fiction; Lighthouses -- Norway -- History", "B100", 0),
    (2, MAREE, "Marée amère", "Nora Quil; Yves Roux [illustrator]",
     1990, "", 280, "fre", "", "", "R QUI", "Phares", "B200", 2),
    (3, "", "Harbour Voices", "Marsh, Ivo [editor]", 2004, "", "", "", "", "", "", "", "", ""),
]
# fmt: on
CATALOG = table(HEADER, *ROWS)


def import_library(*others, options=()):
    return import_files(CATALOG, *others, options=["--source", "town", *options])


def facts(client, book):
    return client.get(f"/api/v1/books/{book.id}/").json()


def credits(client, book):
    return [(each["name"], each["role"]) for each in facts(client, book)["contributors"]]
