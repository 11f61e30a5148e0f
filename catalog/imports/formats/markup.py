"""Descriptions as plain text."""

import re
from html.parser import HTMLParser

# Whole web pages get pasted in. A description that ends early is better than a rejected book.
LONGEST_MARKUP, LONGEST_TEXT = 200_000, 15_000
_BLOCKS = {"p", "div", "br", "li", "tr", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = {"script", "style", "title"}
_TAG = re.compile(r"(?i)</[a-z]\w*>|<(?:br|p|img)\b")


class _Text(HTMLParser):
    def __init__(self, keeps_lines: bool) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._keeps_lines, self._is_seen = keeps_lines, True

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._is_seen = tag not in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._is_seen = True
        if tag in _BLOCKS:
            self.parts.append("\n")
        elif tag in ("td", "th"):
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        if self._is_seen:
            self.parts.append(data if self._keeps_lines else data.replace("\n", " "))


def plain_text(markup: str) -> str:
    """Of HTML, or of a text that is plain already. Each paragraph gets a line."""
    text = markup[:LONGEST_MARKUP]
    if _TAG.search(text):
        parser = _Text(keeps_lines="</p>" not in text.lower())
        parser.feed(text)
        parser.close()
        text = "".join(parser.parts)
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(filter(None, lines))[:LONGEST_TEXT]
