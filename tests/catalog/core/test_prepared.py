from hypothesis import given
from hypothesis import strategies as st

from catalog.books.models import Book
from catalog.core.prepared import prepared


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
