"""Readers and an operator act at random. No text may be lost, and nothing private may show.

Every review and note is a word of its own, so it can be followed wherever it goes. A word may
vanish only when its reader replaces or removes it, having seen it.
"""

import itertools
import random
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from catalog.books.models import Book, Merge
from catalog.collections.writes import create_collection
from tests.support.data import account, books_file, import_files, rebuild, run_jobs, table
from tests.support.forms import Tab

BOOKS = [("Emma", "Jane Austen"), ("Dune", "Frank Herbert"), ("Ubik", "Philip Dick")]
GOODREADS = ["Title", "Author", "My Rating", "Date Added", "Exclusive Shelf", "My Review"]
STEPS = 90


def words_in(text):
    return set(re.findall(r"(?:review|note)\d+", text))


class Person:
    """One reader, and what they are entitled to expect."""

    def __init__(self, name, api_as):
        self.name, self.reader = name, account(name, "public", is_invited=False)
        self.api, self.browser = api_as(self.reader), Client()
        self.browser.force_login(self.reader)
        self.collection = create_collection(self.reader, "Open", "", "public").id
        self.visibility, self.approved = "public", set()
        self.written, self.secret, self.tabs, self.exports = set(), set(), [], []

    def entry(self, book):
        answer = self.api.get(f"/api/v1/me/books/{book.id}/")
        return answer.json() if answer.status_code == 200 else {}

    def export(self):
        return self.api.get("/api/v1/me/export/bookrec/")

    def upload(self, name, content):
        file = SimpleUploadedFile(name, content)
        self.api.post("/api/v1/me/imports/", {"file": file}, format="multipart")
        run_jobs()

    def wrote(self, before, sent, is_private):
        """`before` is the entry as they saw it."""
        for name in sent.keys() & {"review", "note"}:
            self.written -= words_in(before.get(name, ""))
            self.written.add(sent[name])
        review = words_in(sent.get("review", before.get("review", "")))
        if is_private:
            self.secret |= review
        elif "is_private" in sent:
            self.secret -= review

    def is_open_to(self, other):
        if self.visibility == "followers":
            return other is not None and other.name in self.approved
        return self.visibility == "public"


class World:
    def __init__(self, seed, api_as, api, operator):
        self.random, self.numbers = random.Random(seed), itertools.count(1)
        self.people = [Person(name, api_as) for name in ("ann", "bob", "cy")]
        self.visitor, self.operator = api, operator

    def changes(self):
        possible = {
            "review": f"review{next(self.numbers)}",
            "note": f"note{next(self.numbers)}",
            "is_private": self.random.random() < 0.6,
            "shelf": self.random.choice(["to-read", "reading", "read"]),
        }
        return dict(self.random.sample(sorted(possible.items()), self.random.randint(1, 4)))

    def edit(self, person, book):
        before, sent = person.entry(book), self.changes()
        assert person.api.patch(f"/api/v1/me/books/{book.id}/", sent).status_code == 200
        person.wrote(before, sent, sent.get("is_private", before.get("is_private")))

    def star(self, person, book):
        score = self.random.choice(["clear", "clear", "read", "3", "10"])
        person.browser.post(f"/books/{book.id}/rate/", {"score": score})

    def remove(self, person, book):
        person.written -= words_in(str(person.entry(book)))
        person.api.delete(f"/api/v1/me/books/{book.id}/")

    def open_tab(self, person, book):
        person.tabs.append((Tab(person.browser, f"/books/{book.id}/shelve/"), person.entry(book)))

    def save_tab(self, person, book):
        if person.tabs:
            (tab, shown), sent = person.tabs.pop(0), self.changes()
            is_private = sent.get("is_private", shown.get("is_private", False))
            if is_private == shown.get("is_private", False):
                sent.pop("is_private", None)
            box = {"is_private": "on" if is_private else None}
            if tab.save(**sent | box).status_code == 302:
                person.wrote(shown, sent, is_private)

    def collect(self, person, book):
        person.api.put(f"/api/v1/collections/{person.collection}/books/{book.id}/")

    def import_goodreads(self, person, book):
        year = self.random.choice([2001, 2100])
        row = (book.title, book.author_name, 4, f"{year}/01/01", "read", "From elsewhere.")
        person.upload("goodreads.csv", table(GOODREADS, row).encode())

    def import_an_old_export(self, person, book):
        person.exports.append(person.export().content)
        person.upload("mine.json", self.random.choice(person.exports))
        person.visibility = person.api.get("/api/v1/me/").json()["visibility"]

    def change_visibility(self, person, book):
        person.visibility = self.random.choice(["public", "followers", "private"])
        Tab(person.browser, "/account/").save(visibility=person.visibility)

    def follow(self, person, book):
        other = self.random.choice([each for each in self.people if each is not person])
        asked = person.api.put(f"/api/v1/me/follows/{other.name}/")
        if asked.status_code == 200 and self.random.random() < 0.5:
            other.api.put(f"/api/v1/me/followers/{person.name}/")
            other.approved.add(person.name)

    def merge_or_undo(self, person, book):
        if merge := Merge.objects.last():
            self.operator.post(
                "/admin/books/merge/", {"action": "undo", "_selected_action": merge.id}
            )
            return
        heir = self.random.choice(Book.objects.exclude(id=book.id).order_by("id"))
        chosen = {"action": "merge", "_selected_action": [book.id, heir.id], "heir": heir.id}
        self.operator.post("/admin/books/book/", chosen)

    def rebuild(self, person, book):
        rebuild()

    def step(self):
        often = [self.edit, self.open_tab, self.save_tab]
        others = [self.star, self.remove, self.collect, self.change_visibility, self.follow]
        others += [self.import_goodreads, self.import_an_old_export]
        action = self.random.choice([*often * 3, *others, *[self.merge_or_undo] * 2, self.rebuild])
        person = self.random.choice(self.people)
        book = self.random.choice(Book.objects.order_by("id"))
        print(person.name, action.__name__, book.title)
        action(person, book)

    def check(self):
        entries = {each: each.export().json()["entries"] for each in self.people}
        for person in self.people:
            assert person.written <= words_in(str(entries[person]))
        viewer = self.random.choice([None, *self.people])
        api = viewer.api if viewer else self.visitor
        for person in self.people:
            if person is not viewer:
                self.check_what_is_shown(api, viewer, person, entries[person])
        self.check_counts(entries)

    def check_what_is_shown(self, api, viewer, person, entries):
        paths = [f"readers/{person.name}/ratings/", f"collections/{person.collection}/books/"]
        theirs = [each for path in paths for each in self.results(api, path)]
        shared = theirs + [
            each
            for path in ["me/feed/", *(f"books/{b.id}/reviews/" for b in Book.objects.all())]
            for each in self.results(api, path)
            if each["reader"]["username"] == person.name
        ]
        shown = words_in(str(shared))
        assert not any(word.startswith("note") for word in shown)
        assert not shown & person.secret
        assert not shown or person.is_open_to(viewer)
        private = {entry["book"] for entry in entries if entry["is_private"]}
        assert not private & {(each.get("book") or each)["id"] for each in shared}

    def check_counts(self, entries):
        """These accounts are new, so however many they are, only their public votes count."""
        for book in self.results(self.visitor, "books/"):
            scores = [
                entry["score"]
                for person in self.people
                for entry in entries[person]
                if entry["book"] == book["id"] and entry["score"]
                if person.visibility == "public" and not entry["is_private"]
            ]
            assert book["rating_count"] == len(scores)

    def results(self, api, path):
        return api.get(f"/api/v1/{path}").json().get("results", [])


@pytest.mark.parametrize("seed", range(6))
def test_no_text_is_lost_and_nothing_private_shows(site, api_as, api, operator, seed):
    import_files(books_file(*BOOKS))
    world = World(seed, api_as, api, operator)
    steps_with_secrets = 0
    for _ in range(STEPS):
        world.step()
        world.check()
        steps_with_secrets += any(person.written & person.secret for person in world.people)
    assert steps_with_secrets, "this seed tests nothing"
