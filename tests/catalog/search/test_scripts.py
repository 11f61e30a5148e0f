"""Search in every script, by every name that a book has."""

import unicodedata

import pytest

from catalog.books import writes
from catalog.books.models import Book, Contribution
from catalog.collections.writes import create_collection
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.search.authors import search_authors
from catalog.search.collections import find_collections
from catalog.search.indexing import reindex
from catalog.search.models import SearchIndex
from catalog.search.tasks import reindex_if_stale
from tests.catalog.search.test_books import search
from tests.support.data import book, books_file, import_files

FOUND_BY = {
    "きつねのおつかいにっき": ["おつかい", "オツカイ", "にっき", "きつねおつかい"],
    "ぼくとあおいギターのうた": ["ギター", "ｷﾞﾀｰ", "ぎたー"],
    "Pythonではじめる料理": ["はじめる", "料理", "python"],
    "山中的图书馆": ["图书馆", "图书"],
    "할머니의여름바다": ["여름", "바다", "여름 바다", "바다의"],
    "작은 별의 노래": ["별", "작은별"],
    "แมวน้อยกับทะเลสีคราม": ["ทะเล", "สีคราม"],
    "مَدِينَةُ الرِّيَاحِ": ["مدينة", "رياح", "الرِّيَاحِ", "المدينه"],
    "الإنسان والقمر": ["انسان", "قَمَر"],
    "שִׁיר הַמִּדְבָּר": ["שיר", "מדבר", "הַמִּדְבָּר"],
    "L’Âne d'Ys": ["ane", "ys", "l'âne", "l ane", "lʼane"],
    "Storia dell'oro": ["oro", "dell’oro"],
}


@pytest.fixture
def world(site):
    import_files(books_file(*[(title, "") for title in [*FOUND_BY, "书的地图", "Anne", "Ore"]]))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_word_inside_a_title_finds_it_first(world, api, form):
    meant = {text: [title] for title, texts in FOUND_BY.items() for text in texts}
    assert {text: search(api, unicodedata.normalize(form, text))[:1] for text in meant} == meant
    assert search(api, "いかつお") == search(api, "겨울") == []


def test_it_finds_collections_and_authors_too(site, reader):
    made = {title: create_collection(reader, title) for title in FOUND_BY}
    authors = {name: writes.author_named(name) for name in FOUND_BY}
    for title, (first, second, *_) in FOUND_BY.items():
        for text in (first, second):
            assert find_collections(reader, slice(5), text) == [made[title]]
            assert search_authors(text) == [authors[title].id]


def test_an_author_in_any_script_finds_their_book(site, api):
    import_files(books_file(("One", "さとうはなこ"), ("Two", "نَجِيب الحَدَّاد"), ("Six", "Eva d'Arc")))
    assert [search(api, text) for text in ("はなこ", "حداد", "arc")] == [["One"], ["Two"], ["Six"]]


def test_other_titles_and_contributors_find_a_book(site, api):
    titles = ["Die Salzstraße", "Salt Road Recipes", "The Salt Road"]
    import_files(books_file(*zip(titles, ["Nora Quill", "Ada Fenn", "Tom Lowe"], strict=True)))
    Book.objects.filter(title=titles[0]).update(other_titles="The Salt Road\nしおのみち")
    translator = writes.author_named("Ivo Marsh")
    Contribution.objects.create(book=book(titles[0]), author=translator, role="translator")
    reindex()
    assert search(api, "ivo marsh") == search(api, "marsh salz") == [titles[0]]
    assert search(api, "みち") == search(api, "salt road quill") == [titles[0]]
    assert search(api, "the salt road")[0] == "The Salt Road"


def test_an_index_of_an_earlier_format_is_written_again(world, api):
    SearchIndex.objects.update(format=1)
    assert search(api, "ทะเล")
    reindex_if_stale()
    queue.run(Job.objects.unfinished().get().id)
    reindex_if_stale()
    assert not Job.objects.unfinished().exists() and search(api, "ทะเล")


def test_the_cases(site, api, shared):
    import_files((shared / "cases/scripts.csv").read_bytes())
    for text in ["ぼうけん", "ランプ", "겨울", "ฤดูหนาว", "أمير"]:
        assert text in search(api, text)[0]
    firsts = [search(api, text)[0] for text in ("كتاب", "חלום", "ile", "eau", "été")]
    assert [title[0] for title in firsts] == ["ك", "ח", "L", "L", "L"]
