from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from bookrec.cards import deal
from bookrec.web import visit
from bookrec.web.requests import PAGE_SIZE, page_of
from catalog.books.models import Author, Book
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from recommender.serving.current import Serving
from recommender.serving.similar import MOST_PER_AUTHOR, more_by_author, similar_books

ROW = 12


def book(request: HttpRequest, book_id: int) -> HttpResponse:
    book = get_object_or_404(Book.objects.for_lists(), id=book_id)
    serving = Serving.now()
    similar = similar_books(serving, book, ROW)
    shown = {entry.book.id for entry in similar}
    by_author = more_by_author(serving, book, ROW + MOST_PER_AUTHOR)
    by_author = [other for other in by_author if other.id not in shown][:ROW]
    [card], similar_cards, author_cards = deal(serving, request.user, [book], similar, by_author)
    entries = Rating.objects.votes().filter(book=book).select_related("reader__source")
    reviews = entries.reviews().visible_to(request.user).order_by("-reviewed_at", "-id")
    context = {
        "page": page_of(request, reviews),
        "card": card,
        "book": book,
        "similar": similar_cards,
        "by_author": author_cards,
        "editions": book.editions.order_by(F("year").asc(nulls_last=True), "code"),
        "bars": _bars(card.tally.histogram[1:]),
    }
    if isinstance(request.user, Reader):
        context["is_dismissed"] = request.user.dismissals.filter(book=book).exists()
        context["own"] = Rating.objects.of(request.user).filter(book=book).first()
        context["friends"] = entries.from_followed(request.user).order_by(
            F("score").desc(nulls_last=True), "id"
        )[:PAGE_SIZE]
    return visit.remember(request, render(request, "pages/book.html", context), "books", book.id)


def author(request: HttpRequest, author_id: int) -> HttpResponse:
    author = get_object_or_404(Author, id=author_id)
    serving = Serving.now()
    ids = list(author.books.order_by("id").values_list("id", flat=True))
    page = page_of(request, serving.most_read_first(ids))
    [cards] = deal(serving, request.user, Book.objects.in_order(list(page)))
    return render(request, "pages/author.html", {"author": author, "page": page, "cards": cards})


def _bars(counts: list[int]) -> list[dict[str, int]]:
    """The histogram's rectangles, in the units of its SVG."""
    heights = [max(1, round(60 * count / max(*counts, 1))) for count in counts]
    return [
        {"score": at + 1, "count": count, "x": 20 * at, "y": 60 - height, "height": height}
        for at, (count, height) in enumerate(zip(counts, heights, strict=True))
    ]
