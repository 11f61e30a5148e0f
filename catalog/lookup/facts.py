"""What Open Library says of a book, read from its search results and its records.

Anyone can edit those, and over the years a field has come in several shapes. So nothing here
assumes a type: what does not fit is left out.
"""

import re
from typing import Any, NamedTuple

from catalog.books.codes import code_or_none, long_form
from catalog.books.languages import language_code
from catalog.books.matching import Citation
from catalog.books.models import MAX_NAME, MAX_PAGES, MAX_TITLE
from catalog.books.titles import display_title

COVERS_URL = "https://covers.openlibrary.org"
MOST_AUTHORS, MOST_SUBJECTS = 6, 12
LONGEST_SUBJECT, LONGEST_DESCRIPTION = 80, 5000

type Record = dict[str, Any]

_ID = re.compile(r"(?:/\w+/)?(OL[0-9]{1,15}[MW])")
_YEAR = re.compile(r"\b(1[0-9]|20)[0-9]{2}\b")
_DEWEY = re.compile(r"[0-9]{3}(\.[0-9]+)?")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
# Tags for Open Library's own use, such as "nyt:hardcover-fiction=2019-01-06".
_NO_SUBJECT = re.compile(
    r"(?i)^\w+:\S|=|accessible book|protected daisy|in library|lending library|overdrive"
    r"|open.library|internet archive|long now manual|reading level|large type|new york times"
)
# In a description's Markdown: all below a rule, a note of its source, and the targets of links.
_NO_DESCRIPTION = re.compile(r"(?ms)^\s*-{4,}.*|\(\[[^\]\n]*\]\[\d+\]\)|^ *\[\d+\]: [^\n]*|^> ?")
_LINK = re.compile(r"\[([^\]\n]*)\](\([^)\n]*\)|\[\d+\])")
_EMPHASIS = re.compile(r"(\*{1,3})(\S[^*\n]*)\1")


class Facts(NamedTuple):
    work_id: str
    edition_id: str = ""
    title: str = ""
    authors: tuple[str, ...] = ()
    isbn: str = ""
    # These have the names of a book's fields.
    other_titles: str = ""
    year: int | None = None
    pages: int | None = None
    language: str = ""
    subjects: str = ""
    class_numbers: str = ""
    description: str = ""
    cover_url: str = ""

    @property
    def author_name(self) -> str:
        return self.authors[0] if self.authors else ""

    @property
    def citation(self) -> Citation:
        return Citation(self.title, self.author_name, (self.isbn,) if self.isbn else (), self.year)


def from_search(work: Record, isbn: str = "") -> Facts | None:
    """A result is a work, with the edition that fits the query best. `isbn` was asked for."""
    editions = work.get("editions")
    edition = _first_record(editions.get("docs")) if isinstance(editions, dict) else {}
    if isbn and isbn not in isbns_in(edition):
        edition = {}
    work_id, work_title = id_in(work), _title(work)
    title = _title(edition) or work_title
    if not work_id or not title:
        return None
    isbns, languages = isbns_in(edition), _texts(edition.get("language") or work.get("language"))
    if not edition and len(isbns_in(work)) == 1:
        isbns = isbns_in(work)
    # A volume's title often holds that of the whole, which is no other title for it.
    shorter, longer = sorted((title.casefold(), work_title.casefold()), key=len)
    authors = dict.fromkeys(name[:MAX_NAME] for name in _texts(work.get("author_name")))
    return Facts(
        work_id=work_id,
        edition_id=id_in(edition),
        title=title,
        authors=tuple(authors)[:MOST_AUTHORS],
        isbn=isbn or next(iter(isbns), ""),
        other_titles="" if shorter in longer else work_title,
        year=_year(work.get("first_publish_year")),
        pages=_pages(work.get("number_of_pages_median")),
        language=language_code(languages[0]) if len(languages) == 1 else "",
        subjects=_subjects(work.get("subject")),
        class_numbers=_dewey(work.get("ddc")),
        description=_description(edition) or _description(work),
        cover_url=_cover_url([edition.get("cover_i"), work.get("cover_i")]),
    )


def from_work(work: Record) -> Facts:
    return _from_record(work)._replace(
        work_id=id_in(work),
        year=_year(work.get("first_publish_date")),
        class_numbers=_dewey(work.get("dewey_number")),
    )


def from_edition(edition: Record) -> Facts:
    language = _line(_first_record(edition.get("languages")).get("key"))
    return _from_record(edition)._replace(
        work_id=id_in(_first_record(edition.get("works"))) or id_in(edition),
        pages=_pages(edition.get("number_of_pages")),
        language=language_code(language.removeprefix("/languages/")),
        class_numbers=_dewey(edition.get("dewey_decimal_class")),
    )


def id_in(record: Record) -> str:
    found = _ID.fullmatch(_line(record.get("key")))
    return found[1] if found else ""


def isbns_in(record: Record) -> list[str]:
    """The valid ones, as the catalog spells them."""
    texts = [text for name in ("isbn", "isbn_10", "isbn_13") for text in _texts(record.get(name))]
    codes = dict.fromkeys(map(code_or_none, texts))
    return [code for code in codes if code and long_form(code)]


def records_in(value: object) -> list[Record]:
    return [each for each in _items(value) if isinstance(each, dict)]


def _from_record(record: Record) -> Facts:
    return Facts(
        work_id="",
        title=_title(record),
        subjects=_subjects(record.get("subjects")),
        description=_description(record),
        cover_url=_cover_url(record.get("covers")),
    )


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _first_record(value: object) -> Record:
    return next(iter(records_in(value)), {})


def _text(value: object) -> str:
    """A long text may come as {"type": "/type/text", "value": ...}."""
    if isinstance(value, dict):
        value = value.get("value")
    return _CONTROLS.sub("", value).strip() if isinstance(value, str) else ""


def _line(value: object) -> str:
    return " ".join(_text(value).split())


def _texts(value: object) -> list[str]:
    return list(filter(None, map(_line, _items(value))))


def _title(record: Record) -> str:
    title, subtitle = _line(record.get("title")), _line(record.get("subtitle"))
    if title and subtitle and subtitle.casefold().strip(".") != "a novel":
        title = f"{title.rstrip(' :')}: {subtitle}"
    return display_title(title[:MAX_TITLE])


def _year(value: object) -> int | None:
    found = _YEAR.search(str(value))
    return int(found[0]) if found else None


def _pages(value: object) -> int | None:
    return value if isinstance(value, int) and 1 < value < MAX_PAGES else None


def _dewey(value: object) -> str:
    numbers = (text.replace("/", "") for text in _texts(value))
    return next(filter(_DEWEY.fullmatch, numbers), "")


def _subjects(value: object) -> str:
    subjects: dict[str, str] = {}
    for text in _texts(value):
        subject = text.replace(";", ",").rstrip(". ")
        if 0 < len(subject) <= LONGEST_SUBJECT and not _NO_SUBJECT.search(subject):
            subjects.setdefault(subject.casefold(), subject)
    return "; ".join(list(subjects.values())[:MOST_SUBJECTS])


def _description(record: Record) -> str:
    text = _NO_DESCRIPTION.sub("", _text(record.get("description"))[:LONGEST_DESCRIPTION])
    text = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", text))
    return re.sub(r"</?(p|br|i|b|em|strong) ?/?>", "", text).strip()


def _cover_url(ids: object) -> str:
    # A cover that was removed leaves -1.
    found = (each for each in _items(ids) if isinstance(each, int) and each > 0)
    return f"{COVERS_URL}/b/id/{cover_id}-L.jpg" if (cover_id := next(found, None)) else ""
