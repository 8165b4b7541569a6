"""Writes minimal .xlsx files, for fuzzing, the limits and the tests."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from xml.sax.saxutils import escape

_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_STYLES = f'<styleSheet {_MAIN}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'  # 1 is a date


def worksheet(rows: Sequence[Sequence[object]], after: str = "") -> str:
    """Up to 26 columns. A cell that is bytes is the XML after its address, as in b'><f>1+1</f>'."""
    lines = (
        f'<row r="{n}">{"".join(_cell(f"{chr(65 + i)}{n}", value) for i, value in enumerate(row))}</row>'
        for n, row in enumerate(rows, 1)
    )
    return f"<worksheet {_MAIN}><sheetData>{''.join(lines)}</sheetData>{after}</worksheet>"


def workbook(sheets: Mapping[str, str], after: str = "") -> bytes:
    """A sheet whose name begins with a dot is hidden."""
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" state="{"hidden" if name[0] == "." else "visible"}" r:id="r{n}"/>'
        for n, name in enumerate(sheets, 1)
    )
    links = [(f"r{n}", "worksheet", f"worksheets/sheet{n}.xml") for n in range(1, len(sheets) + 1)]
    parts = {
        "_rels/.rels": _relations([("r", "officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": _relations(links),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}"><sheets>{listed}</sheets>{after}</workbook>',
        "xl/styles.xml": _STYLES,
    }
    parts |= {f"xl/{target}": xml for (_, _, target), xml in zip(links, sheets.values(), strict=True)}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def _cell(address: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bytes):
        return f'<c r="{address}"{value.decode()}</c>'
    if isinstance(value, str):
        return f'<c r="{address}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    if isinstance(value, bool):
        return f'<c r="{address}" t="b"><v>{value:d}</v></c>'
    return f'<c r="{address}"><v>{value}</v></c>'


def _relations(links: Sequence[tuple[str, str, str]]) -> str:
    listed = "".join(f'<Relationship Id="{key}" Type="{_RELATION}/{kind}" Target="{to}"/>' for key, kind, to in links)
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'
    )
