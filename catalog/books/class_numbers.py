"""The genres and audience that a class number gives: Dewey, UDC, LC, BISAC or Thema."""

import re

# By genre or audience, the beginnings of the numbers. The longest that fits decides.
_DEWEY = {
    "Art and design": "70 71 72 73 74 75 76 77",
    "Biography and memoir": "92",
    "Business": "33 38 65",
    "Comics and graphic novels": "7415",
    "Crime and mystery": "3641",
    "Education": "37",
    "Food": "641 642",
    "Health": "61",
    "History": "90 93 94 95 96 97 98 99",
    "Home and hobbies": "635 64 745 746 793 794 795",
    "Humour": "817 827 837 847 857 867",
    "Language": "4",
    "Law": "34",
    "Literature and essays": "8",
    "Music and film": "78 791 792",
    "Nature": "508 577 58 59 3337",
    "Philosophy": "10 11 12 14 16 17 18 19",
    "Politics": "32 35",
    "Psychology and self-help": "15",
    "Religion": "2 13",
    "Science": "5",
    "Society": "30 36 39",
    "Sport": "796 797 798 799",
    "Technology": "004 005 006 60 62 66 67 68 69",
    "Travel": "91",
}
_LC = {
    "Art and design": "N TR",
    "Biography and memoir": "CT",
    "Business": "HB HC HD HF HG HJ",
    "Education": "L",
    "Fiction": "PZ",
    "Food": "TX",
    "Health": "R",
    "History": "CB CC D E F U V",
    "Home and hobbies": "SB TT",
    "Language": "PE",
    "Law": "K",
    "Music and film": "M",
    "Nature": "GE QH QK QL",
    "Philosophy": "B",
    "Politics": "J HX",
    "Psychology and self-help": "BF",
    "Religion": "BL BM BP BQ BR BS BT BV BX",
    "Science": "Q",
    "Society": "GN HM HN HQ HT HV",
    "Sport": "GV",
    "Technology": "T",
}
_BISAC = {
    "Adventure": "FIC002",
    "Art and design": "ANT ARC ART DES PHO",
    "Biography and memoir": "BIO",
    "Business": "BUS",
    "Classics": "FIC004",
    "Comics and graphic novels": "CGN JUV008 YAF010",
    "Crime and mystery": "FIC022 FIC050 JUV028 TRU",
    "Dystopian": "FIC055",
    "Education": "EDU STU",
    "Fantasy": "FIC009 JUV037 YAF019",
    "Fiction": "FIC JUV YAF",
    "Food": "CKB",
    "Health": "HEA MED",
    "Historical fiction": "FIC014 JUV016",
    "History": "HIS",
    "Home and hobbies": "CRA GAM GAR HOM PET",
    "Horror": "FIC015",
    "Humour": "HUM FIC016",
    "Language": "FOR LAN",
    "Law": "LAW",
    "Literary fiction": "FIC019",
    "Literature and essays": "LCO LIT",
    "Music and film": "MUS PER",
    "Nature": "NAT",
    "Philosophy": "PHI",
    "Plays": "DRA",
    "Poetry": "POE",
    "Politics": "POL",
    "Psychology and self-help": "FAM PSY SEL",
    "Religion": "BIB OCC REL",
    "Romance": "FIC027 YAF052",
    "Science": "MAT SCI",
    "Science fiction": "FIC028 JUV053",
    "Short stories": "FIC029",
    "Society": "SOC",
    "Sport": "SPO",
    "Technology": "COM TEC TRA",
    "Thriller": "FIC030 FIC031",
    "Travel": "TRV",
}
_THEMA = {
    "Adventure": "FJ YFC",
    "Art and design": "A",
    "Biography and memoir": "DNB DNC DND",
    "Business": "K",
    "Classics": "DB FBC",
    "Comics and graphic novels": "X",
    "Crime and mystery": "FF DNXC YFCF",
    "Dystopian": "FDB",
    "Education": "JN",
    "Fantasy": "FM YFH",
    "Fiction": "F YF",
    "Food": "WB",
    "Health": "M VF",
    "Historical fiction": "FV YFT",
    "History": "N",
    "Home and hobbies": "WD WF WJ WK WM",
    "Horror": "FK YFD",
    "Humour": "FU WH",
    "Language": "C",
    "Law": "L",
    "Literature and essays": "DNL DS",
    "Music and film": "AT AV",
    "Nature": "RN WN",
    "Philosophy": "QD",
    "Plays": "DD",
    "Poetry": "DC",
    "Politics": "JP",
    "Psychology and self-help": "JM VS",
    "Religion": "QR VX",
    "Romance": "FR YFM",
    "Science": "P RB",
    "Science fiction": "FL YFG",
    "Short stories": "FYB",
    "Society": "JB JH JK",
    "Sport": "S",
    "Technology": "T U",
    "Thriller": "FH",
    "Travel": "WT",
}
_LITERARY_FORMS = {"1": "Poetry", "2": "Plays", "3": "Fiction"}
_BISAC_AUDIENCES = {"JUV": "children", "JNF": "children", "YAF": "teens", "YAN": "teens"}


def _by_beginning(table: dict[str, str]) -> dict[str, str]:
    return {start: genre for genre, starts in table.items() for start in starts.split()}


_DEWEY, _LC, _BISAC, _THEMA = map(_by_beginning, (_DEWEY, _LC, _BISAC, _THEMA))


def read_class_number(number: str) -> tuple[str, str]:
    """Its genre and its audience. Either may be ""."""
    number = number.strip()
    if re.fullmatch(r"[A-Z]{3}\d{6}", number):
        # BISAC keeps all that is for the young in sections of their own.
        return _longest(_BISAC, number), _BISAC_AUDIENCES.get(number[:3], "adults")
    if re.fullmatch(r"5A[B-U]", number):
        # Thema's interest ages: 5AM is from 12 years.
        return "", "children" if number < "5AM" else "teens"
    # Dewey's marks for children's stories, and the shelf marks of public libraries.
    if number in ("[E]", "[Fic]", "E"):
        return "Fiction", "children"
    if number.upper() in ("FIC", "B"):
        return "Biography and memoir" if number.upper() == "B" else "Fiction", ""
    if found := re.match(r"(j ?|J |YA ?)?(\d{3}|\d\d(?=[-(]))([\d./']*)", number):
        audience = "" if not found[1] else "teens" if "YA" in found[1] else "children"
        return _decimal_genre(number[found.start(2) :], found[2] + found[3]), audience
    if re.fullmatch(r"[A-Z]{1,6}|[A-Z]{4,6}\d{1,2}", number):
        # Thema's Y is for children and teenagers alike, apart from picture books.
        return _longest(_THEMA, number), "children" if number.startswith("YB") else ""
    if found := re.match(r"([A-Z]{1,3}) ?(\d{1,4})(?!\d)", number):
        return _lc_class(found[1], int(found[2]))
    return "", ""


def _decimal_genre(number: str, main: str) -> str:
    """Dewey and UDC agree in their main classes, but not on literature."""
    if found := re.match(r"8[\d.()]*-(\d)", number):
        return _LITERARY_FORMS.get(found[1], "")
    if main.startswith("821.1"):
        # In UDC a literature, whatever the form.
        return ""
    digits = re.sub(r"\D", "", main)
    if found := re.match(r"8[1-8]([123])|89[15]\d([123])|839[3-8]\d?([123])", digits):
        return _LITERARY_FORMS[found[found.lastindex or 0]]
    return _longest(_DEWEY, digits)


def _lc_class(letters: str, number: int) -> tuple[str, str]:
    if letters == "PZ" and number >= 5:
        return "Fiction", "children"
    if letters == "PN" and 6700 <= number <= 6790:
        return "Comics and graphic novels", ""
    if letters == "PN" and 1560 <= number <= 3307:
        return "Music and film", ""
    if letters == "QA" and number == 76:
        return "Technology", ""
    return _longest(_LC, letters), ""


def _longest(table: dict[str, str], number: str) -> str:
    starts = (number[:length] for length in range(min(len(number), 6), 0, -1))
    return next((table[start] for start in starts if start in table), "")
