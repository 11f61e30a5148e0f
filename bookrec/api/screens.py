"""Whole screens in one call."""

from typing import Annotated, ClassVar

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from msgspec.structs import asdict
from rest_framework import exceptions
from rest_framework.request import Request

from bookrec.api.core.base import PublicView
from bookrec.api.core.fields import IdListField, Serializer, parsed
from bookrec.api.core.structs import Url, doc, one_of
from bookrec.api.ratings import EntryResponse
from bookrec.api.responses import AuthorName, BookResponse, Isbn, RankedBookResponse, Title, Year
from bookrec.presenters import lookups, screens
from bookrec.presenters.covers import cover_links
from bookrec.presenters.lookups import site_of
from catalog.books.links import link_to
from catalog.books.models import Book, Format, Role
from catalog.books.queries import editions_of
from catalog.collections.queries import ids_holding
from catalog.collections.visible_books import books_with_isbn
from catalog.lookup.credit import credit_for

TAG = "screens"
CREDIT = "{title} by {author}, under {licence}"


class HomeQuery(Serializer):
    books = IdListField("What a visitor has looked at, the latest first", required=False)


class HomeRowResponse(Struct):
    component_name: ClassVar[str] = "Row"

    kind: Annotated[str, one_of(screens.ROW_KINDS)]
    title: Annotated[str, doc(example="For you")]
    explanation: str
    results: list[RankedBookResponse]


class HomeResponse(Struct):
    site_name: Annotated[str, doc(example="bookrec")]
    credit: Annotated[str | None, doc("For the data. Show it if present.", example=None)]
    rows: list[HomeRowResponse]
    genres: Annotated[list[str], doc("For `popular/`.", example=["Fantasy", "Poetry"])]
    decades: Annotated[list[int], doc("For `popular/`.", example=[1980, 1990])]


class EditionResponse(Struct):
    isbn: Isbn
    title: Title
    year: Year | None
    publisher: Annotated[str, doc(example="Ace")]


class ContributorResponse(Struct):
    author_id: Annotated[int | None, doc("For `authors/{id}/books/`.")]
    name: AuthorName
    role: Annotated[str, one_of(Role.choices)]


class BookDetailResponse(BookResponse):
    contributors: Annotated[list[ContributorResponse], doc("In order, with the authors.")]
    other_titles: Annotated[list[str], doc(example=["Der Wüstenplanet"])]
    format: Annotated[str, one_of(Format.choices)] | None
    call_number: Annotated[str | None, doc(example="SF HER")]
    class_numbers: Annotated[list[str], doc("Dewey, LC, UDC, BISAC or Thema.", example=["813.54"])]
    is_withdrawn: Annotated[bool, doc("It has left search and lists, and stays on shelves.")]
    description: str
    genres: Annotated[
        list[str], doc("From its subjects and class numbers.", example=["Science fiction"])
    ]
    subjects: Annotated[list[str], doc(example=["Science fiction"])]
    histogram: Annotated[
        list[int],
        doc("How many gave each score from 1 to 10.", example=[0, 0, 1, 0, 2, 3, 9, 14, 11, 8]),
    ]
    editions: list[EditionResponse]
    my_entry: EntryResponse | None
    my_collections: Annotated[list[int], doc("Those of mine that hold it.")]
    is_dismissed: bool
    predicted_score: Annotated[
        float | None, doc("Mine, from 1 to 10. Null if I gave one, or evidence is thin.", example=8)
    ]
    prediction: Annotated[
        str | None,
        doc("The same, as a sentence.", example="You would probably give this four stars."),
    ]
    similar: list[RankedBookResponse]
    in_series: list[BookResponse]
    by_author: list[BookResponse]
    is_added: Annotated[bool, doc("By a reader. It is in no recommendations.")]
    is_waiting: Annotated[bool, doc("It is added, and the staff have not turned it down.")]
    is_reportable: Annotated[bool, doc("A reader added it, though it may be in the catalog now.")]
    library_url: Annotated[Url | None, doc("At the operator's library or shop.")]
    open_library_url: Annotated[
        Url | None, doc("If some of its facts come from Open Library. Credit it, with this link.")
    ]


class HomeRows(PublicView):
    @extend_schema(parameters=[HomeQuery])
    def get(self, request: Request) -> HomeResponse:
        """Every row of the home screen."""
        site, looked_at = site_of(request), parsed(HomeQuery, request.query_params).get("books", [])
        home = screens.home(request.user, looked_at)
        covers = cover_links(request)
        rows = [
            HomeRowResponse(
                kind=row.kind,
                title=row.title,
                explanation=row.explanation,
                results=[RankedBookResponse.of(card, covers) for card in row.cards],
            )
            for row in home.rows
        ]
        credit = " ".join(
            f"{use} {CREDIT.format(**each) if 'licence' in each else each['title']}."
            for use, each in site.shown_credits
        )
        return HomeResponse(site.name, credit or None, rows, home.genres, home.decades)


class BookDetail(PublicView):
    def get(self, request: Request, book_id: int) -> BookDetailResponse:
        """A book, with my entry and its similar books. A merged book's id gives its heir."""
        return _book_screen(request, lookups.book(request.user, book_id))


class Barcode(PublicView):
    def get(self, request: Request, isbn: str) -> BookDetailResponse:
        """The same for a scanned or typed ISBN-10 or ISBN-13, with or without its price code."""
        books = books_with_isbn(isbn, request.user)
        if not books:
            raise exceptions.NotFound("No book here has that ISBN.")
        return _book_screen(request, books[0])


def _book_screen(request: Request, book: Book) -> BookDetailResponse:
    screen, site = screens.book_screen(request.user, book), site_of(request)
    covers = cover_links(request)
    return BookDetailResponse(
        **asdict(BookResponse.of(screen.card, covers)),
        contributors=[ContributorResponse(*person) for person in screen.card.byline.people],
        other_titles=book.other_title_list,
        format=book.format or None,
        call_number=book.call_number or None,
        class_numbers=book.class_number_list,
        is_withdrawn=book.is_withdrawn,
        description=book.description,
        genres=screen.genres,
        subjects=book.subject_list,
        histogram=screen.card.tally.histogram[1:],
        editions=[
            EditionResponse(each.code, each.title, each.year, each.publisher)
            for each in editions_of(book)
        ],
        my_entry=EntryResponse.of(screen.own) if screen.own else None,
        my_collections=ids_holding(request.user.pk or 0, book),
        is_dismissed=screen.is_dismissed,
        predicted_score=screen.predicted_score and round(screen.predicted_score, 2),
        prediction=screen.prediction,
        similar=[RankedBookResponse.of(card, covers) for card in screen.similar],
        in_series=[BookResponse.of(card, covers) for card in screen.in_series],
        by_author=[BookResponse.of(card, covers) for card in screen.by_author],
        is_added=book.is_added,
        is_waiting=book.is_added and not book.is_removed,
        is_reportable=book.is_reportable,
        library_url=link_to(book, site.library_link),
        open_library_url=credit.url if (credit := credit_for(book)) else None,
    )
