"""What a MARC record says of its book."""

import pytest

from catalog.imports.formats.book_rows import DELETED, MAP, MUSIC, OBJECT, SOFTWARE, VIDEO, BookRow
from tests.support.converting import converted
from tests.support.marc import as_binary, as_xml, fixed_field, numbered, record

WHOLE = record(
    "001 ocm0001",
    fixed_field("2019", audience="d"),
    "020    $a978-0-306-40615-7 (hardback) :$c20.00$z9781111111113",
    "020    $a080442957X$qpaperback",
    "020    $a9780140449136 (set)",
    "050 00 $aPT8951.2$b.Q5 2019",
    "082 04 $a839.82/38$223",
    "082 04 $a[Fic]",
    "100 1  $aQuill, Nora,$d1961-$eauthor,$eillustrator.",
    "240 10 $aSaltveien.$lEnglish",
    "245 14 $aThe salt road :$ba novel /$cNora Quill ; translated by Ivo Marsh.",
    "246 1  $iCover title:$aSalt way",
    "246 30 $aNovel",
    "264  4 $c©2018",
    "264  1 $aLeeds :$bHeron Press,$c[2019]",
    "300    $axii, 312 pages, 8 pages of plates ;$c22 cm",
    "490 1  $aTides ;$vbook 2",
    "520    $aA ferry stops running.",
    "650  0 $aFerries$zNorway$y20th century$vJuvenile fiction.",
    "650  6 $aTraversiers$vRomans.",
    "655  7 $aSea stories.$2lcgft$0http://example.org/1",
    "700 1  $aMarsh, Ivo.",
    "700 1  $aFenn, A. B.,$ewriter of foreword.",
    "700 1  $aLowe, Tom.$4ill",
    "700 12 $aPike, Una.$tAnother tale.",
    "710 2  $aHeron Press.",
    "800 1  $aQuill, Nora,$d1961-$tTides (Series) ;$v2.",
    "856 42 $3Cover image$uhttps://example.org/salt.jpg",
    "952    $00$10$40$70$oYA QUI$p3001",
    "952    $00$10$40$70$oYA QUI$p3002$q2027-02-01",
    "999    $c77$d77",
)


def row_of(*lines, kind="nam"):
    [row] = converted(as_binary(record(*lines, kind=kind)))
    return row


@pytest.mark.parametrize("write", [as_binary, as_xml])
def test_a_whole_record(write):
    assert converted(write(WHOLE)) == [
        BookRow(
            record="77",
            title="The salt road: a novel",
            author="Nora Quill",
            code="9780306406157; 080442957X",
            contributors="Ivo Marsh [translator]; A. B. Fenn [contributor]; Tom Lowe [illustrator]",
            other_titles="Saltveien; Salt way",
            year="2019",
            publisher="Heron Press",
            series="Tides",
            volume="2",
            subjects="Ferries -- Norway -- 20th century -- Juvenile fiction; Sea stories",
            description="A ferry stops running.",
            pages="312",
            language="eng",
            audience="teens",
            format="print",
            call_number="YA QUI",
            class_numbers="839.8238; PT8951.2",
            barcode="3001; 3002",
            available="1",
            cover_url="https://example.org/salt.jpg",
        )
    ]


@pytest.mark.parametrize(
    ("lines", "title", "others"),
    [
        (["245 10 $aTides$h[sound recording] :$ba life /$cby N."], "Tides: a life", ""),
        (["245 10 $aTides$ba life$cby N."], "Tides: a life", ""),
        (["245 10 $aTides.$nBook 2,$pEbb.", "240 10 $aTidevann."], "Tides. Book 2, Ebb", ""),
        (["245 10 $aTides.$pEbb.", "246 3  $aTides"], "Tides. Ebb", ""),
        (["245 10 $aTides =$bMarées."], "Tides", "Marées"),
        (["245 10 $aE = mc2 :$ba life."], "E = mc2: a life", ""),
        (["245 10 $aEbb.", "240 10 $aPoems.$kSelections"], "Ebb", ""),
        (["245 10 $aMade in the U.S.A."], "Made in the U.S.A.", ""),
        (["245 10 $6880-01$aShio /", "880 10 $6245-01$a潮 /$c某"], "Shio", "潮"),
        (["880 10 $6245-00$a\u200fגאות :\u200f$bרומן /\u200f"], "גאות: רומן", ""),
    ],
)
def test_titles(lines, title, others):
    row = row_of(*lines)
    assert (row.title, row.other_titles) == (title, others)


@pytest.mark.parametrize(
    ("lines", "author", "others"),
    [
        (["245 00 $aX /$cedited by A. Fenn.", "700 1  $aFenn, A."], "A. Fenn [editor]", ""),
        (["245 00 $aX /$cA. Fenn, editor.", "700 1  $aFenn, A."], "A. Fenn [editor]", ""),
        (
            ["100 1  $aLowe, T.", "245 10 $aX /$cT. Lowe and A. Fenn.", "700 1  $aFenn, A."],
            "T. Lowe",
            "A. Fenn",
        ),
        (
            ["100 1  $aLowe, T.,$eillustrator.", "700 1  $aFenn, A.,$eauthor."],
            "A. Fenn",
            "T. Lowe [illustrator]",
        ),
        (["100 1  $aAbū Saʻd, Nūr al-Dīn."], "Nūr al-Dīn Abū Saʻd", ""),
        (["110 2  $aHarbour Trust."], "Harbour Trust", ""),
        (["100 1  $aLowe, T.", "700 1  $aFenn, A.,$eformer owner."], "T. Lowe", ""),
    ],
)
def test_people(lines, author, others):
    row = row_of(*lines)
    assert (row.author, row.contributors) == (author, others)


@pytest.mark.parametrize(
    ("kind", "line", "cause"),
    [
        ("ngm", "500    $aX", VIDEO),
        ("nam", "300    $a1 videodisc (90 min.)", VIDEO),
        ("nam", "336    $atwo-dimensional moving image", VIDEO),
        ("njm", "500    $aX", MUSIC),
        ("ncm", "500    $aX", MUSIC),
        ("nem", "500    $aX", MAP),
        ("nmm", "500    $aX", SOFTWARE),
        ("nrm", "500    $aX", OBJECT),
        ("nas", "500    $aX", "a serial, not a book"),
        ("dam", "500    $aX", DELETED),
        ("nam", "942    $n1", "the record is hidden from the public catalog"),
        ("nam", "300    $a200 p. +$e1 videodisc", ""),
    ],
)
def test_what_is_left_out(kind, line, cause):
    [row] = converted(as_binary(numbered(1, line, kind=kind)))
    assert (row.record, row.title, row.left_out) == ("1", "Tale 1", cause)


@pytest.mark.parametrize(
    ("kind", "line", "expected"),
    [
        ("nim", "300    $a8 audio discs", "audio"),
        ("nmm", "336    $atext", "ebook"),
        ("nam", fixed_field(form="o"), "ebook"),
        ("nam", fixed_field(form="d"), "large-print"),
        ("nam", "250    $aLarge print ed.", "large-print"),
        ("nam", fixed_field(contents="6   "), "comic"),
        ("nam", "650  0 $aFerries$vComic books, strips, etc.", "comic"),
        ("nam", "655  7 $aGraphic novels.$2lcgft", "comic"),
        ("nam", "650  0 $aComic books, strips, etc.$xHistory and criticism.", "print"),
        ("nam", "650  0 $aManganese.", "print"),
    ],
)
def test_formats(kind, line, expected):
    row = row_of(line, kind=kind)
    assert (row.left_out, row.format) == ("", expected)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["952    $11$p1$oA", "952    $7-1$p2", "999    $c5"], ("5", "1; 2", "A", "0")),
        (
            ["852 4  $bBR1$kJ$jQUI$p1$sChecked out", "852 4  $p2$sReshelving", "901    $ax$c6"],
            ("6", "1; 2", "J QUI", "1"),
        ),
        (["852 4  $p1$sAvailable$xnoncirculating"], ("9", "1", "", "0")),
        (["852 0  $hPT1$i.Q5$p1"], ("9", "1", "PT1 .Q5", "")),
        (["999    $aQUI$wDEWEY$c1$i1$kCHECKEDOUT$lSTACKS"], ("9", "1", "QUI", "0")),
        (["907    $a.b12x", "945    $y.i3$i1$s-$aQUI"], ("b12x", "1", "QUI", "")),
        (["092    $aFIC$bQUI"], ("9", "", "FIC QUI", "")),
    ],
)
def test_copies(lines, expected):
    row = row_of("001 9", *lines)
    assert (row.record, row.barcode, row.call_number, row.available) == expected


@pytest.mark.parametrize("note", ["521 1  $a008-012.", "521 8  $aAges 8-12."])
def test_an_audience_by_age(note):
    assert row_of(fixed_field(), note).audience == "8+"


@pytest.mark.parametrize(
    ("line", "expected"),
    [("490 0  $aTides ; 3", ("Tides", "3")), ("490 0  $aHeron pockets ;$v12", ("", ""))],
)
def test_a_publishers_line_is_no_series(line, expected):
    row = row_of("260    $bHeron Press,", line)
    assert (row.series, row.volume) == expected


def test_unimarc():
    row = row_of(
        "001 12",
        "010    $a0-306-40615-2$bbr.",
        "100    $a20200101d2019    e  y0frey50      ba",
        "101 1  $afre",
        "200 1  $a\x98La \x9croute du sel$bTexte imprimé$eroman$fNora Quill",
        "210    $aLyon$cHéron$dDL 2019",
        "215    $a1 vol. (312 p.)",
        "606    $aBacs$yNorvège$jRomans",
        "700  1 $aQuill$bNora$f1961-....$4070",
        "702  1 $aMarsh$bIvo$4730",
        "995    $f3001$kR QUI$o0",
    )
    assert (row.title, row.author) == ("La route du sel: roman", "Nora Quill")
    assert (row.contributors, row.code) == ("Ivo Marsh [translator]", "0306406152")
    assert (row.year, row.publisher, row.pages, row.language) == ("2019", "Héron", "312", "fre")
    assert (row.subjects, row.audience) == ("Bacs -- Norvège -- Romans", "teens")
    assert (row.barcode, row.call_number, row.available) == ("3001", "R QUI", "1")
