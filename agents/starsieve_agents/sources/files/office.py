"""Workbooks, Word files and PDFs."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import Any
from zipfile import ZipFile, is_zipfile

from starsieve.errors import InvalidInput
from starsieve_agents.sources.files.lines import Line

FILE_BYTES = 256 * 2**20
UNPACKED_BYTES = 2**30
# PDFium's marks for a hyphen at a line's end. Only between small letters is it taken for a broken word.
LINE_END_HYPHEN = re.compile("(?<=(.))[\x02\xad\ufffe](?=(.))")
WORD_TEXT = ".//w:t[not(ancestor::mc:Fallback)] | .//w:p | .//w:r/w:tab | .//w:br | .//w:cr | .//w:noBreakHyphen"
WORD_NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
}
WORD_MARKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def is_word_file(content: bytes) -> bool:
    return b"word/document" in content


def sheets(content: bytes) -> list[tuple[str, Iterator[Line]]]:
    """The name of each visible sheet, and its rows as CSV, so that they are read like any other table's."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with _reading("workbook", content):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        return [
            (name, _as_csv(book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)))
            for name in shown
        ]


def word_document(content: bytes) -> dict[str, Any]:
    """With its tables, text boxes and notes, and with tracked changes accepted."""
    import docx
    from docx.oxml import parse_xml

    with _reading("Word file", content):
        document = docx.Document(io.BytesIO(content))
        notes = [link.target_part.blob for link in document.part.rels.values() if link.reltype.endswith("notes")]
        nodes = [
            node
            for part in (document.element, *map(parse_xml, notes))
            for node in part.getroottree().xpath(WORD_TEXT, namespaces=WORD_NAMESPACES)
        ]
        text = "".join(WORD_MARKS.get(node.tag.rpartition("}")[2], node.text or "") for node in nodes)
        return {"title": document.core_properties.title or None, "text": text.strip()}


def pdf_document(content: bytes) -> dict[str, Any]:
    """Not for several threads at once."""
    import pypdfium2  # type: ignore[import-untyped]

    with _reading("PDF", content), closing(pypdfium2.PdfDocument(content)) as pdf:
        text = "\n".join(page.get_textpage().get_text_range() for page in pdf)
        title = pdf.get_metadata_value("Title").strip()
    if not text.strip():
        raise InvalidInput("the PDF has no text; a scan needs text recognition first")
    text = "\n".join(LINE_END_HYPHEN.sub(_hyphen, text).splitlines()).strip()
    # Programs fill the title with the name of a file or a template, so it counts only if the text has it too.
    return {"title": title if title and _bare(title) in _bare(text[:5000]) else None, "text": text}


@contextmanager
def _reading(kind: str, content: bytes) -> Iterator[None]:
    try:
        if is_zipfile(packed := io.BytesIO(content)):
            with ZipFile(packed) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > UNPACKED_BYTES:
                    raise ValueError(f"it unpacks to more than {UNPACKED_BYTES:,} bytes")
        yield
    except MemoryError:
        raise
    except Exception as error:  # each library has errors of its own, and lets others through for a damaged file
        raise InvalidInput(f"this cannot be read as a {kind}: {error}") from None


def _as_csv(rows: list[list[Any]]) -> Iterator[Line]:
    for number, row in enumerate(rows, 1):
        if row.count("") < len(row):
            csv.writer(line := io.StringIO()).writerow(map(_cell, row))
            yield number, line.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.isoformat() if isinstance(value, date) else value


def _hyphen(found: re.Match[str]) -> str:
    return "" if found[1].islower() and found[2].islower() else "-"


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
