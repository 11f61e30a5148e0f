"""MARC and MARCXML files as they come: in any encoding, and damaged."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.imports.formats import xml_records
from catalog.imports.formats.book_rows import DAMAGED
from tests.catalog.imports.test_marc_records import WHOLE
from tests.support.converting import converted
from tests.support.marc import as_binary, as_xml, numbered, record

ONE, TWO, THREE = (as_binary(numbered(number)) for number in (1, 2, 3))
XML = as_xml(*map(numbered, (1, 2, 3)))
ALL, SECOND_LOST = ["Tale 1", "Tale 2", "Tale 3"], ["Tale 1", DAMAGED, "Tale 3"]


def titles(data):
    return [row.left_out or row.title for row in converted(data)]


@pytest.mark.parametrize("leader_says", [b" ", b"a"])
@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Été à Łódź".encode(), "Été à Łódź"),
        ("Cafe\u0301".encode(), "Café"),
        (b"\xe2Et\xe2e \xe1a \xa1\xe2od\xe2z", "Été à Łódź"),
        (b"Dvo\xe9r\xe2ak", "Dvořák"),
        (b"\xe9Capek", "Čapek"),
        (b"\x1b(NMORE\x1b(B", "море"),
        ("Été à Genève".encode("latin-1"), "Été à Genève"),
        ("Été à Łód".encode() + b"\xc5", "Été à Łód\ufffd"),
    ],
)
def test_the_bytes_tell_the_encoding(written, title, leader_says):
    blank = "#" * len(written)
    data = as_binary(record(f"245 10 $a{blank}$cby N.")).replace(blank.encode(), written)
    assert titles(data[:9] + leader_says + data[10:]) == [title]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"\xef\xbb\xbf" + b"\r\n".join([ONE, TWO, THREE, b"\x1a"]), ALL),
        (ONE + b"00007" + TWO[5:] + THREE, ALL),
        (ONE + TWO[:-1] + THREE[:-1], ALL),
        (ONE + TWO[:40] + THREE, SECOND_LOST),
        (ONE + TWO[:-9] + THREE, SECOND_LOST),
        (ONE + TWO[:30] + TWO[35:] + THREE, SECOND_LOST),
        (ONE + b"rubbish\x1d" + THREE, SECOND_LOST),
        (ONE[10:] + TWO + THREE, [DAMAGED, "Tale 2", "Tale 3"]),
        (ONE + TWO + THREE[:-9], ["Tale 1", "Tale 2", DAMAGED]),
        (ONE + TWO[:24] + TWO[36:48] + TWO[24:36] + TWO[48:] + THREE, ALL),
    ],
)
def test_a_damaged_record_loses_no_other(data, expected):
    assert titles(data) == expected


def test_a_record_with_more_copies_than_the_format_can_count():
    copies = [f"952    $p{number}$x{'note ' * 20}" for number in range(1, 1001)]
    first, second = converted(as_binary(numbered(1, *copies, "999    $c8")) + TWO)
    assert (first.record, first.available, second.title) == ("8", "1000", "Tale 2")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from([as_binary(WHOLE), as_xml(WHOLE)]), st.data())
def test_any_damage_inside_a_record_spares_its_neighbours(whole, data):
    before, middle, after = ONE, whole, THREE
    if whole.startswith(b"<"):
        before, _, after = re.split(rb"(<record>(?:(?!<record>).)*Tale 2.*?</record>)", XML)
        middle = re.search(rb"<record>.*</record>", whole)[0]
    start = data.draw(st.integers(0, len(middle)))
    end = start + data.draw(st.integers(0, 50))
    found = titles(
        before + middle[:start] + data.draw(st.binary(max_size=8)) + middle[end:] + after
    )
    assert (found[0], found[-1]) == ("Tale 1", "Tale 3") and len(found) >= 3


def in_oai(data):
    data = data.replace(b"<record>", b"<record><header/><metadata><record>")
    return data.replace(b"</record>", b"</record></metadata></record>")


def with_prefix(data):
    return re.sub(rb"<(/?)(?=\w)", rb"<\1marc:", data)


@pytest.mark.parametrize("block", [97, 2**18])
@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (with_prefix(XML), ALL),
        (in_oai(XML), ALL),
        (XML + XML, ALL + ALL),
        (XML.decode().replace("UTF-8", "UTF-16").encode("utf-16"), ALL),
        (XML.replace(b"<record>", b"<!-- <record> --><record>"), ALL),
        (XML.replace(b"Tale 2", b"Tale\x1b&#x1f; 2"), ALL),
        (
            XML.replace(b"Tale 2", b"<![CDATA[A & </record>]]>"),
            ["Tale 1", "A & </record>", "Tale 3"],
        ),
        (XML.replace(b"Tale 2", b"Caf\xe9 & bar"), ["Tale 1", "Café & bar", "Tale 3"]),
        (XML.replace(b"Tale 2", b"Tale <2"), SECOND_LOST),
        (XML[:-40], ["Tale 1", "Tale 2", DAMAGED]),
        (XML.removesuffix(b"</collection>"), [*ALL, DAMAGED]),
        (re.search(rb"<record>.*?</record>", XML)[0], ["Tale 1"]),
        (as_xml(), []),
    ],
)
def test_marcxml_as_it_comes(data, expected, block, monkeypatch):
    monkeypatch.setattr(xml_records, "BLOCK_BYTES", block)
    assert titles(data) == expected


def test_entities_neither_multiply_nor_read_files(tmp_path):
    (tmp_path / "note.txt").write_text("private")
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    dtd = f'<!DOCTYPE c [<!ENTITY e0 "ha">{nested}<!ENTITY f SYSTEM "{tmp_path}/note.txt">]>'
    data = XML.replace(b"?>", b"?>" + dtd.encode()).replace(b"Tale 2", b"&e0; &e9; &f; end")
    assert titles(data) == ["Tale 1", "ha &e9; &f; end", "Tale 3"]


@pytest.mark.parametrize("start", [ONE, XML[:-40]])
def test_an_endless_record_is_refused(start):
    with pytest.raises(ValueError, match="a record of more than 8 MB"):
        converted(start + b"x" * 9_000_000)
