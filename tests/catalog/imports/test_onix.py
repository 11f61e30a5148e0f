import re

import pytest

from catalog.imports.formats.book_rows import DAMAGED, DELETED, MAP, MUSIC, OBJECT, VIDEO, BookRow
from tests.support.converting import converted


def tag(name, *inside, **children):
    elements = "".join(f"<{key}>{text}</{key}>" for key, text in children.items())
    return f"<{name}>{elements}{''.join(inside)}</{name}>"


def message(*products):
    root = '<ONIXMessage release="3.0" xmlns="http://ns.editeur.org/onix/3.0/reference">'
    return f'<?xml version="1.0"?>{root}<Header/>{"".join(products)}</ONIXMessage>'.encode()


def title(kind="01", level="01", **parts):
    return tag("TitleDetail", tag("TitleElement", TitleElementLevel=level, **parts), TitleType=kind)


def product(*more, form="BC", notification="03", isbn="9780306406157", name="Ebb"):
    return tag(
        "Product",
        tag("ProductIdentifier", ProductIDType="15", IDValue=isbn),
        tag("DescriptiveDetail", title(TitleText=name), ProductForm=form),
        *more,
        RecordReference="heron.1",
        NotificationType=notification,
    )


def supply(code, *counts):
    stock = [tag("Stock", OnHand=count) for count in counts]
    return tag("ProductSupply", tag("SupplyDetail", *stock, ProductAvailability=code))


PEOPLE = tag("Contributor", SequenceNumber=2, ContributorRole="B06", PersonName="Ivo Marsh") + tag(
    "Contributor", SequenceNumber=1, ContributorRole="A01", NamesBeforeKey="Nora", KeyNames="Quill"
)
SUBJECTS = tag("Subject", SubjectSchemeIdentifier="10", SubjectCode="FIC047000") + tag(
    "Subject", SubjectSchemeIdentifier="20", SubjectHeadingText="ferries; salt"
)
RELATED = tag("RelatedProduct", tag("ProductIdentifier", ProductIDType="02", IDValue="080442957X"))
RELEASE_3 = message(
    tag(
        "Product",
        tag("ProductIdentifier", ProductIDType="03", IDValue="9780306406157"),
        tag(
            "DescriptiveDetail",
            tag("Collection", title(level="02", TitleText="Pocket Heron"), CollectionType="11"),
            tag(
                "Collection", title("01", "02", PartNumber=2, TitleText="Tides"), CollectionType=10
            ),
            title(TitlePrefix="The", TitleWithoutPrefix="Salt Road", Subtitle="A Novel"),
            title("03", TitleText="Saltveien"),
            title("10", TitleText="SALT RD PB"),
            PEOPLE,
            tag("Language", LanguageRole="02", LanguageCode="nor"),
            tag("Language", LanguageRole="01", LanguageCode="eng"),
            tag("Extent", ExtentType="00", ExtentValue=312, ExtentUnit="03"),
            SUBJECTS,
            tag("Audience", AudienceCodeType="01", AudienceCodeValue="03"),
            ProductForm="BC",
        ),
        tag(
            "CollateralDetail",
            tag("TextContent", TextType="06", Text="Superb!"),
            tag("TextContent", TextType="03", Text="<p>A <em>café</em>\n shuts.</p><p>Why?</p>"),
            tag(
                "SupportingResource",
                tag("ResourceVersion", ResourceLink="https://example.org/salt.jpg"),
                ResourceContentType="01",
            ),
        ),
        tag(
            "PublishingDetail",
            tag("Publisher", PublisherName="Heron Press"),
            tag("PublishingDate", PublishingDateRole="01", Date="20190304"),
        ),
        tag("RelatedMaterial", RELATED),
        supply("21", 3, 4),
        RecordReference="heron.1",
    )
)
RELEASE_2 = (
    '<?xml version="1.0" encoding="ISO-8859-1"?>'
    '<!DOCTYPE ONIXMessage SYSTEM "onix-international.dtd">'
    + tag(
        "ONIXMessage",
        tag("Header", DefaultLanguageOfText="eng"),
        tag(
            "Product",
            tag("Series", TitleOfSeries="Tides", NumberWithinSeries="No. 2"),
            tag("Title", TitleType="01", TitleText="The Salt Road", Subtitle="A Novel"),
            PEOPLE,
            SUBJECTS,
            tag(
                "OtherText",
                TextTypeCode="01",
                Text="&lt;p>A &lt;i>caf&eacute;&lt;/i>&nbsp;shuts.&lt;br>Why?",
            ),
            tag("MediaFile", MediaFileTypeCode="04", MediaFileLink="https://example.org/salt.jpg"),
            RELATED,
            tag("SupplyDetail", tag("Stock", OnHand=7), AvailabilityCode="IP"),
            RecordReference="heron.1",
            EAN13="9780306406157",
            ProductForm="BC",
            TranslationOfTitle="Saltveien",
            NumberOfPages=312,
            AudienceCode="03",
            PublisherName="Heron Press",
            PublicationDate="201903",
        ),
    )
).encode("latin-1")
SALT_ROAD = BookRow(
    title="The Salt Road: A Novel",
    author="Nora Quill",
    code="9780306406157",
    contributors="Ivo Marsh [translator]",
    other_titles="Saltveien",
    year="2019",
    publisher="Heron Press",
    series="Tides",
    volume="2",
    subjects="ferries; salt",
    description="A café shuts.\nWhy?",
    pages="312",
    language="eng",
    audience="teens",
    format="print",
    class_numbers="FIC047000",
    available="7",
    cover_url="https://example.org/salt.jpg",
)


@pytest.mark.parametrize(
    "data",
    [
        RELEASE_3,
        RELEASE_2,
        re.sub(rb"<(/?)(?=[A-Z])", rb"<\1onix:", RELEASE_3),
        RELEASE_3.replace(b"</p><p>", b"<br>"),
        RELEASE_2.replace(b"&eacute;", b"\xe9"),
        RELEASE_2.replace(b"&eacute;", "é".encode()),
        RELEASE_2.replace(b"?>", b"?><!--" + b" long" * 1000 + b"-->", 1),
    ],
)
def test_a_whole_product(data):
    assert converted(data) == [SALT_ROAD]


def test_short_tags():
    named = tag("titledetail", tag("titleelement", x409="01", b203="Ebb"), b202="01")
    person = tag("contributor", b035="A01", b037="Quill, Nora")
    short = tag(
        "product",
        tag("productidentifier", b221="15", b244="9780306406157"),
        tag("descriptivedetail", named, person, b012="AJ"),
        tag("productsupply", tag("supplydetail", j396="20")),
        a001="heron.1",
    )
    assert converted(tag("ONIXmessage", short).encode()) == [
        BookRow("", "Ebb", "Nora Quill", "9780306406157", format="audio", available="yes")
    ]


@pytest.mark.parametrize(
    ("given", "cause", "book_format"),
    [
        (product(form="VI"), VIDEO, ""),
        (product(form="CB"), MAP, ""),
        (product(form="ZK"), OBJECT, ""),
        (product(tag("PrimaryContentType", "03"), form="AC"), MUSIC, ""),
        (product(tag("ProductPart", ProductForm="VI"), form="SA"), VIDEO, ""),
        (product(notification="05"), DELETED, ""),
        (product(notification="04", name=""), "an update to part of a record, with no title", ""),
        (product(name="<Ebb"), DAMAGED, ""),
        (product(form="AC"), "", "audio"),
        (product(form="ED"), "", "ebook"),
        (product(form="DG"), "", "ebook"),
        (product(tag("EditionType", "LTE")), "", "large-print"),
        (product(tag("BASICMainSubject", "CGN004050")), "", "comic"),
    ],
)
def test_kinds_of_product(given, cause, book_format):
    row, after = converted(message(given, product()))
    assert (row.left_out, row.format, after.title) == (cause, book_format, "Ebb")


@pytest.mark.parametrize(
    ("given", "available"),
    [
        (supply("21"), "yes"),
        (supply("21", 0), "0"),
        (supply("23", 0), "yes"),
        (supply("10", 50), "0"),
        (supply("31") + supply("21", 2), "2"),
        (supply("99"), ""),
        (tag("PublishingDetail", PublishingStatus="07"), "no"),
    ],
)
def test_availability(given, available):
    assert converted(message(product(given)))[0].available == available


def test_a_volume_with_no_title_of_its_own():
    whole = tag("TitleElement", TitleElementLevel="02", TitleText="Tides")
    part = tag("TitleElement", TitleElementLevel="01", PartNumber=3)
    [row] = converted(message(product(tag("TitleDetail", whole, part, TitleType="01"), name="")))
    assert (row.title, row.series, row.volume) == ("Tides, Volume 3", "Tides", "3")
