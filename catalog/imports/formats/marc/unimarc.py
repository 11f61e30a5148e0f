"""UNIMARC, which shares MARC 21's files but not its tags, read by moving its fields to theirs."""

from catalog.imports.formats.marc.record import SUBFIELD, Record, subfield

_SUBJECT = {"a": "a", "b": "b", "j": "v", "x": "x", "y": "z", "z": "y"}
_PUBLICATION = {"c": "b", "d": "c"}
# For each UNIMARC tag, MARC 21's, and the code that each subfield has there.
_FIELDS = {
    "010": ("020", {"a": "a"}),
    "101": ("041", {"a": "a"}),
    "200": ("245", {"a": "a", "e": "b", "h": "n", "i": "p", "b": "h"}),
    "205": ("250", {"a": "a"}),
    "210": ("260", _PUBLICATION),
    "214": ("260", _PUBLICATION),
    "215": ("300", {"a": "a"}),
    "225": ("490", {"a": "a", "v": "v"}),
    "330": ("520", {"a": "a"}),
    "454": ("765", {"t": "t"}),
    "500": ("240", {"a": "a", "h": "n", "i": "p"}),
    "510": ("246", {"a": "a"}),
    "517": ("246", {"a": "a"}),
    "600": ("600", _SUBJECT),
    "601": ("610", _SUBJECT),
    "606": ("650", _SUBJECT),
    "607": ("651", _SUBJECT),
    "608": ("655", _SUBJECT),
    "610": ("653", {"a": "a"}),
    "675": ("080", {"a": "a"}),
    "676": ("082", {"a": "a"}),
    "680": ("050", {"a": "a"}),
    "710": ("110", {"a": "a", "b": "b"}),
    # Koha's copies.
    "995": ("952", {"f": "p", "k": "o", "0": "0", "2": "1", "o": "7", "n": "q"}),
}
_RELATORS = {"070": "aut", "340": "edt", "440": "ill", "550": "nrt", "730": "trl"}
# The types of record whose letters differ: manuscripts, electronic resources and kits.
_TYPES = {"b": "t", "l": "m", "m": "o"}


def is_unimarc(record: Record) -> bool:
    return "200" in record.fields and "245" not in record.fields


def as_marc21(record: Record) -> Record:
    fields = {"001": [record.first("001")]}
    for tag, (new_tag, codes) in _FIELDS.items():
        for field in record.all(tag):
            parts = field.split(SUBFIELD)[1:]
            moved = [codes[part[0]] + part[1:] for part in parts if part[:1] in codes]
            fields.setdefault(new_tag, []).append(SUBFIELD.join(["  ", *moved]))
    for tag, new_tag, usual in [
        ("700", "100", "aut"),
        ("701", "700", "aut"),
        ("702", "700", "ctb"),
    ]:
        for field in record.all(tag):
            name = ", ".join(filter(None, [subfield(field, code).strip(",") for code in "ab"]))
            relator = _RELATORS.get(subfield(field, "4"), usual)
            fields.setdefault(new_tag, []).append(f"1 {SUBFIELD}a{name}{SUBFIELD}4{relator}")
    # Field 100 codes the audience with the letters of MARC 21's 008, but for these.
    coded = subfield(record.first("100"), "a")[17:18]
    fields["008"] = [" " * 22 + {"d": "c", "e": "d", "k": "e", "m": "e"}.get(coded, coded)]
    leader = record.leader
    return Record(leader[:6] + _TYPES.get(leader[6], leader[6]) + leader[7:], fields)
