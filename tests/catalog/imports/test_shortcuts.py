"""The quick ways of cleaning a cell agree with the libraries that they spare."""

from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import isbn

from catalog.books.codes import is_valid_isbn, normalise_code
from catalog.imports.reading import cells


@settings(derandomize=True)
@given(st.sampled_from(["", "978", "979", "977"]), st.integers(0, 10**9 - 1))
def test_isbns_are_checked_and_shortened_as_by_stdnum(prefix, number):
    for code in [f"{prefix}{number:09}{check}" for check in "0123456789X"]:
        assert is_valid_isbn(code) == isbn.is_valid(code)
        if isbn.is_valid(code):
            assert normalise_code(code) == (code if prefix == "979" else isbn.to_isbn10(code))


def test_text_that_passes_for_sound_is_not_changed_by_ftfy():
    for letter in map(chr, [*range(0x20, 0x250), *range(0x2010, 0x2030)]):
        for shape in ["{0}", "a{0} b", "A{0}B", "{0} {0}? {0}", "{0}amp;", "x {0}  {0}??", "{0}©"]:
            if cells._SOUND.fullmatch(text := shape.format(letter)):
                assert cells._fixed(text) == text
