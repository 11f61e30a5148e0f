import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st
from stdnum.ean import calc_check_digit
from stdnum.isbn import to_isbn10

from catalog.books.models import Book, Edition
from catalog.imports.formats.markup import plain_text
from tests.support.data import book, import_files, outcomes, run_jobs, table

ADD = "/admin/imports/import/add/"
OLD = (
    "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,"
    "Variant Inventory Tracker,Variant Inventory Qty,Variant Barcode,Image Src,Status,"
    "Autor (product.metafields.custom.author),Genre (product.metafields.shopify.genre)"
)
NEW = (
    "URL handle,Title,Description,Vendor,Type,Tags,Published on online store,Option1 name,"
    "Option1 value,SKU,Inventory tracker,Inventory quantity,Barcode,Product image URL,Status,"
    "Book Authors (product.metafields.app.authors),Genre (product.metafields.shopify.genre)"
)


def code(number):
    return to_isbn10(isbn(number))


def isbn(number):
    return f"97819000000{number}" + calc_check_digit(f"97819000000{number}")


PRODUCTS = f"""
reeds,Reeds,"<style>p {{}}</style><p>Mud &amp;
water.</p><p>More.</p>",Fen Press,Book,"Marshes, Pages: 212",true,Format,Hardcover,R1,shopify,0,\
'{isbn(1)},https://example.org/r.jpg,active,Una Moss,science-fiction
reeds,,,,,,,,Paperback,R2,shopify,3,'{isbn(2)},,,,
reeds,,,,,,,,,,,,,https://example.org/back.jpg,,,
kelp,Kelp,,Sea Books,,Author: Al Roe,true,Title,Default Title,{isbn(3)},shopify,(1),,,active,,
dunes,Dunes,<p>By Bo Lund</p>,Sea Books,Novels,,true,Volume,1,,,0,,,active,,
dunes,,,,,,,,2,,,0,,,,,
soon,Secret,,Fen Press,Book,,true,Title,Default Title,,shopify,1,{isbn(4)},,draft,Una Moss,
mug,Reeds Mug,,Fen Press,Mugs,,true,Title,Default Title,M1,shopify,9,036000291452,,active,,
year,Fen Year,,Fen Press,Calendars,,true,Title,Default Title,,shopify,9,{isbn(5)},,active,,
"""


def authors():
    return {each.title: each.author_name for each in Book.objects.all()}


@pytest.mark.parametrize("header", [OLD, NEW, OLD.upper()], ids=["old", "new", "capitals"])
def test_shopify(site, header):
    [report] = import_files(header + PRODUCTS)
    assert (report["rows"], report["rejected"]) == (9, 3)
    assert sorted(each.author_name for each in Book.objects.all()) == [
        "Al Roe",
        "Bo Lund",
        "Bo Lund",
        "Una Moss",
    ]
    reeds, kelp = book("Reeds"), book("Kelp")
    assert {code(1), code(2)} <= set(reeds.editions.values_list("code", flat=True))
    assert (reeds.description, reeds.pages) == ("Mud & water.\nMore.", 212)
    assert (reeds.subjects, reeds.editions.get(code=code(1)).publisher) == (
        "Science fiction; Marshes",
        "Fen Press",
    )
    assert (reeds.is_available, kelp.is_available, kelp.isbn) == (True, False, code(3))
    assert Book.objects.get(volume=2).is_available
    assert outcomes(import_files(header + PRODUCTS)[0]) == (0, 0, 6, 3)


def test_a_complete_import_withdraws_a_book_that_has_become_a_draft(site):
    import_files((OLD + PRODUCTS).replace("draft", "active"))
    import_files(OLD + PRODUCTS, options=["--complete"])
    assert Book.objects.get(is_withdrawn=True).title == "Secret"


@pytest.mark.parametrize(
    ("products", "expected"),
    [
        (
            [("Reeds", "Anne Moss"), ("Kelp", "Roe, Alan")],
            {"Reeds": "Anne Moss", "Kelp": "Alan Roe"},
        ),
        (
            [("Reeds by Una Moss (Paperback)", "Ink"), ("Stand by Me by Al Roe", "Ink")],
            {"Reeds": "Una Moss", "Stand by Me": "Al Roe"},
        ),
        (
            [("Death by Plum Cake", "Alfred Knopf"), ("Kelp", "Fen Press"), ("Fens", "Puffin")],
            {"Death by Plum Cake": "", "Kelp": "", "Fens": ""},
        ),
    ],
    ids=["vendor", "title", "neither"],
)
def test_the_author_is_where_the_shop_keeps_authors(site, products, expected):
    rows = [(at, title, vendor, "Books") for at, (title, vendor) in enumerate(products)]
    import_files(table(["Handle", "Title", "Vendor", "Type"], *rows))
    assert authors() == expected


def test_the_operator_can_name_the_authors_column(site):
    export = f"Handle,Title,Vendor,Variant Barcode\nr,Reeds,Homer,{isbn(1)}"
    import_files(export, options=["--column", "Vendor=Author"])
    assert authors() == {"Reeds": "Homer"}


WOO = f"""\
ID,Type,SKU,"GTIN, UPC, EAN, or ISBN",Name,Published,Short description,Description,In stock?,\
Categories,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s),\
Meta: _book_pages
1.0,variable,reeds,,Reeds,1,Short.,Mud.\\nWater.,1,"Books, Books > Fiction, Books > Fiction > Sea, \
Mind\\, Body",,Author,"Una Moss, Al Roe",Format,"Paperback, Hardcover",212
2,variation,,{isbn(1)},Reeds - Paperback,1,,,0,,reeds,Format,Paperback,,,
3,variation,,{isbn(2)},Reeds - Hardcover,1,,,backorder,,id:1,Format,Hardcover,,,
4,"simple, virtual",,,Kelp,1,Short.,,1,Authors > Bo Lund,,ISBN,{isbn(3)},Translator,Al Roe,
5,simple,,{isbn(4)},Secret,'-1,,,1,Books,,,,,,
6,simple,,,Reeds Tote,1,,,1,Books > Accessories,,,,,,
7,variation,,{isbn(5)},Lost - Paperback,1,,,1,,id:99,,,,,
8,grouped,,,The Set,1,,,1,Books,,,,,,
"""


def test_woocommerce(site):
    [report] = import_files(WOO)
    assert (report["rows"], report["rejected"]) == (8, 4)
    assert authors() == {"Reeds": "Una Moss", "Kelp": "Bo Lund"}
    reeds, kelp = book("Reeds"), book("Kelp")
    assert Edition.objects.filter(code__in=[code(1), code(2)], book=reeds).count() == 2
    assert (reeds.description, reeds.pages, reeds.is_available) == ("Mud.\nWater.", 212, False)
    assert (reeds.subjects, reeds.contributions.count()) == ("Fiction -- Sea; Mind, Body", 2)
    assert (kelp.isbn, kelp.description, kelp.is_available) == (code(3), "Short.", True)
    assert kelp.contributions.get(role="translator").author.name == "Al Roe"


def test_the_admins_preview_keeps_the_columns_that_only_the_format_reads(operator):
    preview = operator.post(ADD, {"tables": SimpleUploadedFile("shop.csv", WOO.encode())}).url
    fields = operator.get(preview).context["form"].fields
    operator.post(preview, {name: field.initial or "" for name, field in fields.items()})
    run_jobs()
    assert authors() == {"Reeds": "Una Moss", "Kelp": "Bo Lund"}


@given(st.lists(st.sampled_from(["<p>", "</p>", "<b", ">", "<![", "<!--", "&#", "a", " ", "\n"])))
def test_any_markup_gives_trimmed_lines(parts):
    assert all(line and line == line.strip() for line in plain_text("".join(parts)).splitlines())
