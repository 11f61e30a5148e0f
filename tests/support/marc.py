"""MARC records, written from lines such as `245 10 $aEmma /$cJane Austen.`."""

import io

import pymarc


def fixed_field(year="2001", audience=" ", form=" ", contents="    ", language="eng"):
    return f"008 010101s{year}    xxu    {audience}{form}{contents} 000 1 {language} d"


def record(*lines, kind="nam"):
    """`kind` is the leader's status, type and level."""
    made = pymarc.Record(leader=f"00000{kind} a2200000 a 4500")
    for line in lines:
        if line < "010":
            made.add_field(pymarc.Field(line[:3], data=line[4:]))
        else:
            parts = [pymarc.Subfield(part[0], part[1:]) for part in line.split("$")[1:]]
            made.add_field(pymarc.Field(line[:3], pymarc.Indicators(*line[4:6]), parts))
    return made


def numbered(number, *lines, kind="nam"):
    title = f"245 10 $aTale {number}."
    return record(f"001 {number}", "100 1  $aQuill, Nora.", title, *lines, kind=kind)


def as_binary(*records):
    return b"".join(each.as_marc() for each in records)


def as_xml(*records):
    file = io.BytesIO()
    writer = pymarc.XMLWriter(file)
    for each in records:
        writer.write(each)
    writer.close(close_fh=False)
    return file.getvalue()
