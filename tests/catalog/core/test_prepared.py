import gc
import threading
import weakref

import pytest
from django.db import connections
from hypothesis import given
from hypothesis import strategies as st

from catalog.books.models import Book
from catalog.core.prepared import NotPreparable, prepared


def query(ids, barred, text, least, span):
    books = Book.objects.filter(id__in=ids, year__gte=least).exclude(id__in=barred)
    return books.exclude(title=text).exclude(title__contains="%s").for_lists().order_by("id")[span]


def test_it_gives_what_the_queryset_would(shop):
    compiled, ids = (
        prepared(query),
        st.sampled_from([*Book.objects.values_list("id", flat=True), 0]),
    )
    texts = st.sampled_from(["Dune", "", "%s", "' OR 1=1 --", "31419"])

    @given(st.lists(ids), st.sets(ids), texts, st.integers(0, 2000), st.slices(5))
    def check(ids, barred, text, least, span):
        arguments = ids, barred, text, least, slice(abs(span.start or 0), 6)
        found, expected = compiled(*arguments), list(query(*arguments))
        assert [(b, b.author_name) for b in found] == [(b, b.author_name) for b in expected]

    check()


@pytest.mark.parametrize(
    ("build", "argument"),
    [
        (lambda text: Book.objects.filter(title__icontains=text), "dune"),
        (lambda text: Book.objects.filter(title=text.lower()), "Dune"),
        (lambda text: Book.objects.filter(title=text.strip()), " Dune"),
        (lambda year: Book.objects.filter(year__lt=year + 1), 1965),
        (lambda year: Book.objects.filter(year=year // 10 * 10), 1965),
        (lambda count: Book.objects.all()[:count], 2),
        (lambda ids: Book.objects.filter(id__in=[each + 1 for each in ids]), [1]),
    ],
)
def test_computing_with_an_argument_fails_loudly(site, build, argument):
    with pytest.raises(NotPreparable):
        prepared(build)(argument)


def test_the_tests_notice_a_query_that_branches_on_an_argument(shop):
    def latest(year):
        return (
            Book.objects.order_by("year")[:1] if year < 2000 else Book.objects.order_by("-year")[:1]
        )

    with pytest.raises(AssertionError):
        prepared(latest)(1965)


def test_it_does_not_keep_the_connection_of_the_thread_that_compiled_it(shop):
    compiled, used = prepared(query), []

    def request():
        assert compiled(list(Book.objects.values_list("id", flat=True)), [], "", 0, slice(3))
        used.append(weakref.ref(connections["default"]))
        connections["default"].close()

    thread = threading.Thread(target=request)
    thread.start()
    thread.join()
    gc.collect()
    assert used[0]() is None
