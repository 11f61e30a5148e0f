import re
from pathlib import Path

from django.conf import settings

from tests.support.data import book, books_file, import_files


def test_the_page_that_confirms_a_deletion_leads_back(operator):
    import_files(books_file(("Emma", "Jane Austen")))
    address = f"/admin/books/book/{book('Emma').id}"
    page = operator.get(f"{address}/delete/").text
    [trail] = re.findall(r'<ol class="breadcrumbs">(.*?)</ol>', page, re.S)
    links = re.findall(r'href="(.*?)"', trail)
    assert links == ["/admin/", "/admin/books/", "/admin/books/book/", f"{address}/change/"]


def test_every_trail_is_the_list_that_djangos_styles_expect():
    files = Path(settings.ASSETS, "templates/admin").rglob("*.html")
    tags = {
        tag for file in files for tag in re.findall(r'<(\w+) class="breadcrumbs', file.read_text())
    }
    assert tags == {"ol"}
