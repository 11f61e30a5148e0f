from catalog.reader_imports.formats import FORMATS, ExportFormat
from tests.support.data import upload_library

NIGHTSTAND = ExportFormat(
    site="Nightstand",
    telltale="Penned By",
    # Goodreads' "My Rating" must give way to this site's own header.
    headers={"author": ["Penned By"], "stars": ["Moons"], "shelf": ["Pile"]},
)


def test_another_sites_export_needs_only_its_headers(site, reader):
    export = "Title,Penned By,My Rating,Moons,Pile,Review\nEmma,Jane Austen,1,4.5,Abandoned,Long"
    FORMATS.append(NIGHTSTAND)
    try:
        assert upload_library(reader, export).report["created"] == 1
    finally:
        FORMATS.remove(NIGHTSTAND)
    rating = reader.ratings.get()
    assert (rating.book.author_name, rating.score) == ("Jane Austen", 9)
    assert rating.shelf == "did-not-finish"
    assert reader.matches.get().service == "nightstand"
