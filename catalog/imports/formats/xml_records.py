"""Reading a long XML file record by record, so that a damaged record loses no other.

Each record is cut out and parsed alone. The parser never sees a DTD, so it can fetch nothing,
and no entity can expand to others.
"""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from html.entities import html5
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax.saxutils import escape

import webencodings

BLOCK_BYTES = 2**18
# A MARCXML record with five thousand copies is smaller.
MOST_RECORD_BYTES = 2**23

_ENDS = {b"<!--": b"-->", b"<![CDATA[": b"]]>"}
_ENCODING = re.compile(rb"<\?xml[^>]{0,100}encoding\s*=\s*[\"']([\w.:-]+)")
_OWN_ENTITY = re.compile(rb"<!ENTITY\s+(\w+)\s+([\"'])((?:[^&<\"]|&#\w{1,7};){0,200}?)\2")
_REFERENCE = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(?:(#?\w{1,32});)?", re.DOTALL
)
_CONTROL_REFERENCE = re.compile(r"#0*(?:[0-8]|1[124-9]|2\d|3[01])|#x0*(?:[0-8bcef]|1[\da-f])", re.I)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


def has_tag(start: bytes, names: str) -> bool:
    """Whether these first bytes are XML with such an element. `names` is a pattern."""
    # Without its zeros, UTF-16 can be searched as ASCII.
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    pattern = rf"<(?:!DOCTYPE\s+)?(?:[\w.-]+:)?(?:{names})[\s>]".encode()
    return text.startswith(b"<") and bool(re.search(pattern, text))


def record_texts(file: IO[bytes], names: str) -> Iterator[str]:
    """The XML of each element with one of these names, without a prefix or a DTD's entities.

    One that is never closed ends where the next starts. A file cut between two ends with "".
    """
    blocks = _blocks(file)
    start = next(blocks, b"")
    declared = _ENCODING.search(start)
    encoding = declared[1].decode() if declared else "utf-8"
    entities = {
        name.decode(): _decode(value, encoding) for name, _, value in _OWN_ENTITY.findall(start)
    }
    replace = partial(_replace_reference, entities)
    for prefix, data in _cut_out(start, blocks, names):
        if prefix:
            data = data.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
        text = _decode(data.translate(None, _CONTROLS), encoding)
        yield _REFERENCE.sub(replace, text) if "&" in text else text


def parse(text: str) -> Element | None:
    """None if it is not well formed."""
    # ElementTree's own parser would refuse a prefix that was declared outside the record.
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text, True)
    except expat.ExpatError:
        return None
    return builder.close()


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    file.seek(0)
    blocks = iter(partial(file.read, BLOCK_BYTES), b"")
    if is_utf16:
        return (text.encode() for text in codecs.iterdecode(blocks, "utf-16", "replace"))
    return blocks


def _cut_out(data: bytes, blocks: Iterator[bytes], names: str) -> Iterator[tuple[bytes, bytes]]:
    """Each element's prefix and bytes."""
    marks = re.compile(
        rf"<(?:!--|!\[CDATA\[|(/?)([\w.-]{{1,30}}:)?(?:{names})(?:\s[^<>]{{0,2000}})?>)".encode()
    )
    # `data` has been dealt with as far as `begins`, and searched as far as `at`.
    begins = at = 0
    prefix, is_open, is_wrapped = b"", False, None
    while True:
        mark = marks.search(data, at)
        if mark and mark[0] in _ENDS and (end := data.find(_ENDS[mark[0]], mark.end())) >= 0:
            at = end
        elif mark and mark[0] not in _ENDS:
            if is_wrapped is None:
                is_wrapped = bool(re.search(rb"<\w", data[: mark.start()]))
            is_closing, at = bool(mark[1]), mark.end()
            if is_open or is_closing:
                yield prefix, data[begins : at if is_closing else mark.start()]
            begins = at if is_closing else mark.start()
            is_open, prefix = not is_closing, mark[2] or b""
        elif block := next(blocks, b""):
            at = (mark.start() if mark else max(at, data.rfind(b"<"))) - begins
            data, begins = data[begins:] + block, 0
            if len(data) > MOST_RECORD_BYTES:
                raise ValueError(f"it has a record of more than {MOST_RECORD_BYTES // 2**20} MB")
        else:
            break
    if is_open:
        yield prefix, data[begins:]
    elif mark or (is_wrapped and b"</" not in data[begins:]):
        yield b"", b""


def _decode(data: bytes, declared: str) -> str:
    """Files often declare the wrong encoding, and no other passes for UTF-8 by chance."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        encoding = webencodings.lookup(declared)
        is_believed = encoding and not encoding.name.startswith("utf")
        return str(webencodings.decode(data, encoding if is_believed else "windows-1252")[0])


def _replace_reference(entities: dict[str, str], found: re.Match[str]) -> str:
    """ONIX 2's DTD names characters as HTML does. An unknown name stays as text."""
    name = found[1] or ""
    if found[0].startswith("<"):
        return found[0]
    if name.startswith("#"):
        return "" if _CONTROL_REFERENCE.fullmatch(name) else found[0]
    return entities.get(name) or escape(html5.get(f"{name};", found[0]))
