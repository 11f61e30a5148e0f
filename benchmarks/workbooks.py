"""Workbooks written as raw XML, so that they can hold what no library would write."""

import io
import zipfile

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def text_row(*texts: str) -> str:
    cells = "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
    return f"<row>{cells}</row>"


EXPORT = text_row("Title", "Author", "My Rating") + text_row("Emma", "Jane Austen", "5")


def raw_workbook(rows: str = EXPORT, styles: str = "", texts: str = "", options: str = "") -> bytes:
    """Each argument is the XML inside its part."""
    parts = {
        "worksheet": ("worksheets/sheet1.xml", "worksheet", f"<sheetData>{rows}</sheetData>"),
        "styles": ("styles.xml", "styleSheet", styles),
        "sharedStrings": ("sharedStrings.xml", "sst", texts),
    }
    sheets = (
        f'<sheets><sheet name="Books" sheetId="1" r:id="worksheet" xmlns:r="{_OFFICE}"/></sheets>'
    )
    links, types = (
        "",
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>',
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for kind, (path, root, content) in parts.items():
            archive.writestr(f"xl/{path}", f"<{root} {_MAIN}>{content}</{root}>")
            links += f'<Relationship Id="{kind}" Type="{_OFFICE}/{kind}" Target="{path}"/>'
            types += f'<Override PartName="/xl/{path}" ContentType="{_TYPE}.{kind}+xml"/>'
        archive.writestr("xl/workbook.xml", f"<workbook {_MAIN}>{options}{sheets}</workbook>")
        archive.writestr(
            "xl/_rels/workbook.xml.rels",
            f'<Relationships xmlns="{_PACKAGE}/relationships">{links}</Relationships>',
        )
        archive.writestr(
            "[Content_Types].xml", f'<Types xmlns="{_PACKAGE}/content-types">{types}</Types>'
        )
    return file.getvalue()


def many_styles(count: int = 1_000_000) -> bytes:
    return raw_workbook(styles="<cellXfs>" + '<xf numFmtId="0" fontId="0"/>' * count + "</cellXfs>")


def many_texts(count: int = 9_000_000) -> bytes:
    """Its one book's title is the last of them."""
    row = f'<row><c t="s"><v>{count}</v></c></row>'
    return raw_workbook(EXPORT + row, texts="<si/>" * count + "<si><t>Dune</t></si>")
