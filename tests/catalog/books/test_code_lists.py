import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import ean, isbn

from catalog.books.code_lists import DAMAGED, ROUNDED, read_codes
from catalog.books.codes import normalise_code

ONE, TWO = "0486424499", "0140449132"


@st.composite
def spelled_isbns(draw):
    body = f"978{draw(st.integers(10**7, 10**9 - 1)):09}"
    long = body + ean.calc_check_digit(body)
    number = draw(st.sampled_from([long, isbn.to_isbn10(long), isbn.to_isbn10(long).lower()]))
    grouped = "-".join([number[:-9], number[-9:-6], number[-6:-1], number[-1]])
    form = draw(st.sampled_from(["{}", "ISBN {}", "ISBN-13: {}", "{} (v. 2 : pbk.)", '="{}"']))
    return normalise_code(long), form.format(draw(st.sampled_from([number, grouped])))


@settings(derandomize=True, max_examples=300)
@given(st.lists(spelled_isbns(), min_size=1, max_size=5), st.sampled_from([*",;| /\n", " and "]))
def test_every_isbn_is_found_and_none_is_made_up(isbns, separator):
    found = read_codes(separator.join(text for _, text in isbns))
    assert found == (tuple(dict.fromkeys(code for code, _ in isbns)), "")


@pytest.mark.parametrize(
    ("cell", "codes", "problem"),
    [
        (f"['{ONE}', '{TWO}']", (ONE, TWO), ""),
        ("0 486 42449 9 0 14 044913 2", (ONE, TWO), ""),
        ("486424499; 140449132", (ONE, TWO), ""),
        (ONE + TWO, (ONE, TWO), ""),
        (f"{ONE} : $12.95", (ONE,), ""),
        (f"0486424490; {TWO}", (TWO, "0486424490"), ""),
        (f"B00ABC1234, {ONE}", (ONE, "B00ABC1234"), ""),
        (f"978048642449; {TWO}", (TWO,), DAMAGED),
        ("1234567; 7654321", (), DAMAGED),
        (f"9.78049E+12; {TWO}", (TWO,), ROUNDED),
        ("9,78049E+12", (), ROUNDED),
    ],
)
def test_cells(cell, codes, problem):
    assert read_codes(cell) == (codes, problem)
