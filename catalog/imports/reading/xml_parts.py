"""Reading the XML inside a workbook piece by piece, in little memory and for a bounded time."""

from collections.abc import Collection, Iterator
from typing import IO, NamedTuple
from xml.parsers import expat

BLOCK_BYTES = 2**16
# Reading this many bytes takes about as long as reading one tag.
BYTES_A_TAG = 50
# Far above what any spreadsheet writes. The parser would hold each of these in memory.
MOST_DEPTH, MOST_NAMES, MOST_BYTES_WITHOUT_A_TAG = 40, 2000, 2**20


class Element(NamedTuple):
    # Names have no prefix, so that the strict and the usual form of the format read alike.
    name: str
    parent: str
    attributes: dict[str, str]
    # Empty unless it has no children.
    text: str


class XmlPart:
    """Raises ValueError with `excess` after `most_tags`, which may be changed while it is read."""

    def __init__(self, stream: IO[bytes], most_tags: int, excess: str) -> None:
        self._stream, self.most_tags, self._excess = stream, most_tags, excess

    def check_size(self) -> None:
        """Refuses at once a part that could not be read to its end. Counting is far quicker."""
        tags = 0
        while block := self._stream.read(BLOCK_BYTES):
            tags += block.count(b"<") - block.count(b"</")
            if tags > self.most_tags:
                raise ValueError(self._excess)
        self._stream.seek(0)

    def elements(self, wanted: Collection[str]) -> Iterator[Element]:
        """Each as it ends, and so children before their parent."""
        found: list[Element] = []
        unclosed: list[tuple[str, dict[str, str]]] = [("", {})]
        text: list[str] = []
        names: dict[str, str] = {}
        tags = size = size_at_last_tag = 0

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal tags, size_at_last_tag
            tags, size_at_last_tag = tags + 1, size
            unclosed.append((name.rpartition(":")[2], attributes))
            text.clear()

        def end(_: str) -> None:
            name, attributes = unclosed.pop()
            if name in wanted:
                found.append(Element(name, unclosed[-1][0], attributes, "".join(text)))
            text.clear()

        parser = expat.ParserCreate(intern=names)
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = text.append
        parser.StartDoctypeDeclHandler = _refuse_doctype
        with self._stream:
            while True:
                block = self._stream.read(BLOCK_BYTES)
                size += len(block)
                parser.Parse(block, not block)
                yield from found
                found.clear()
                if not block:
                    return
                if tags + size // BYTES_A_TAG > self.most_tags:
                    raise ValueError(self._excess)
                if size - size_at_last_tag > MOST_BYTES_WITHOUT_A_TAG:
                    raise ValueError("it has a text of more than 1 MB")
                if len(unclosed) > MOST_DEPTH or len(names) > MOST_NAMES:
                    raise ValueError("its XML is not a spreadsheet's")


def _refuse_doctype(*_: object) -> None:
    """Its entities could multiply a text many times over."""
    raise ValueError("its XML has a DOCTYPE")
