"""Files saved in the encodings that came before UTF-8."""

import pytest

from catalog.books.models import Book
from tests.support.data import account, import_files, table, upload_library

SAVED_IN = {
    "cp1250": ("Źródło pod wzgórzem", "Małgorzata Łęcka"),
    "cp1251": ("Тихая пристань", "Мария Соколова"),
    "cp1252": ("L’été à Besançon", "Hélène Noël"),
    "cp1253": ("Το σπίτι στο λιμάνι", "Ελένη Μαρίνου"),
    "cp1254": ("Yağmurlu Şehir", "Çağrı Işık"),
    "cp874": ("บ้านริมแม่น้ำ", "สมชาย ใจดี"),
    "cp932": ("海辺のちいさな町", "高橋さくら"),
    "iso2022_jp": ("海辺のちいさな町", "高橋さくら"),
    "euc_kr": ("바닷가의 작은 마을", "김하늘"),
    "utf-16": ("Тихая пристань", "高橋さくら"),
}


@pytest.mark.parametrize("encoding", SAVED_IN)
def test_an_operators_file_is_read_in_its_own_encoding(site, encoding):
    import_files(table(["Title", "Author"], SAVED_IN[encoding]).encode(encoding))
    assert Book.objects.values_list("title", "author__name").get() == SAVED_IN[encoding]


def test_so_is_a_readers(site):
    header = ["Title", "Author", "My Rating", "Exclusive Shelf"]
    reader = account("ann")
    upload_library(reader, table(header, (*SAVED_IN["cp1251"], 4, "read")).encode("cp1251"))
    assert reader.ratings.get().book.title == "Тихая пристань"
