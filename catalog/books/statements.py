"""What libraries add to a title: the medium, and the statement of who is responsible."""

import re

from catalog.books.credits import read_credits
from catalog.books.given_names import is_given_name
from catalog.books.roles import is_role, role_in
from catalog.core.text import words

_MEDIUM = re.compile(
    r"(?i) ?\[(?:(?:sound|video) ?recording|electronic resource|text(?: \(large print\))?"
    r"|(?:e-?|audio ?|talking |board )?book(?: on (?:cd|tape))?|large (?:print|type)|braille"
    r"|microform|kit|cd"
    r"|texte imprimé|enregistrement sonore|(?:ressource|document) électronique|livre audio"
    r"|gros caractères|ensemble multi-?supports?|multimédia multisupport|tonträger|hörbuch"
    r"|elektronische ressource|medienkombination|texto impreso|recurso electrónico"
    r"|grabación sonora|risorsa elettronica|текст|электронный ресурс|звукозапись)\]"
)
# Marks of writing direction, and those round an article that sorting skips.
_MARKS = re.compile("[\x88\x89\x98\x9c\u200e\u200f\u202a-\u202e]")
_ARTICLE = re.compile(r"^<<(.{1,5})>>")
_SLASH = re.compile(r" / ?(?![^(]*\))")
_DONE_BY = re.compile(r"(?:\S+ ){1,4}(?:by|par) ")
_BY = re.compile(r"\[?(?:[Bb]y|par|por|von|door|a cura di|sous la dir\w*\.?)\]? ")


def without_medium(text: str) -> str:
    if not text.isascii():
        text = _MARKS.sub("", text) or text
    if "<<" in text:
        text = _ARTICLE.sub(r"\1", text)
    return (_MEDIUM.sub("", text).strip() or text) if "[" in text else text


def split_statement(text: str, author: str = "") -> tuple[str, str]:
    """The title, and what follows its " / " if that credits people and is no second title."""
    for slash in _SLASH.finditer(text):
        title, rest = text[: slash.start()], text[slash.end() :].strip()
        if title.strip() and rest and _is_statement(rest, author):
            return title, rest.rstrip(" /")
    return text, ""


def _is_statement(text: str, author: str) -> bool:
    if _BY.match(text) or (text[0].islower() and is_role(text.split()[0])):
        return True
    if (found := _DONE_BY.match(text)) and (text[0].islower() or role_in(found[0])):
        return True
    first = text.partition(";")[0]
    credited = read_credits(first)
    if not credited or text.endswith("/"):
        return False
    name = credited[0].name
    people = [set(words(each.name)) for each in read_credits(author)]
    if any(person >= set(words(name)) or person <= set(words(name)) for person in people):
        return True
    parts = name.split()
    if (
        _DONE_BY.match(text)
        or not 2 <= len(parts) <= 4
        or parts[0] in ("The", "A", "An")
        or not parts[-1].istitle()
    ):
        return False
    is_punctuated = text.endswith(".") or " ; " in text
    return is_punctuated or (not author and is_given_name(parts[0]))
