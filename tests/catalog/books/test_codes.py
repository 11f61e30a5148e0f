import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import isbn

from catalog.books.codes import code_or_none, normalise_code


@given(st.integers(100_000, 999_999_999))
def test_every_spelling_of_an_isbn_gives_one_code(number):
    body = f"{number:09}"
    check = sum(place * int(digit) for place, digit in enumerate(body, 1)) % 11
    ten = body + "0123456789X"[check]
    thirteen = isbn.to_isbn13(ten)
    spellings = [ten, ten.lower(), ten.lstrip("0"), f" {ten[:3]}-{ten[3:]} ", f'="{ten}"']
    spellings += [thirteen, f"{thirteen}.0", f"ISBN {thirteen}", f"ISBN-13: 978-{thirteen[3:]}"]
    assert set(map(normalise_code, spellings)) == {ten}


@given(st.text(max_size=20) | st.text("0123456789Xx-. ", max_size=16))
def test_normalising_twice_changes_nothing(text):
    if code := code_or_none(text):
        assert normalise_code(code) == code


@pytest.mark.parametrize(
    ("text", "cause"),
    [("9.78049E+12", "spreadsheet"), ("9,78e+12", "spreadsheet"), (" ", "no ISBN"), ("N/A", "not")],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        normalise_code(text)
