"""A made-up format that is no table of text: a signature, and then a JSON record on each line."""

import json

from catalog.imports.formats.base import LEFT_OUT, ImportFormat


class IndexCards(ImportFormat):
    name = "cards"
    description = "index cards, with marks out of four"
    suffixes = [".cards"]

    def converts(self, start):
        return start.startswith(b"CARDS\n")

    def convert(self, file):
        file.readline()
        yield ["Card", "Heading", "Writer", "Marker", "Mark", LEFT_OUT]
        for line in file:
            card = json.loads(line)
            cells = [card[key] for key in ("number", "heading", "writer", "by", "mark")]
            yield [*cells, "a film" if card.get("film") else ""]

    def own_headers(self, header):
        if "Marker" not in header:
            return {}
        return {
            "record": ["Card"],
            "title": ["Heading"],
            "author": ["Writer"],
            "reader": ["Marker"],
            "score": ["Mark"],
        }

    def repair(self, tables):
        for table in tables:
            if table.kind == "books":
                table.rows["title"] = [title.removeprefix("* ") for title in table.rows.title]

    def scale_of(self, table):
        return 4
