import io
import json
import zipfile
from datetime import datetime

import docx
import pytest
import xlsxwriter
from docx.oxml import parse_xml

from starsieve_agents.cli.input_options import read_all
from starsieve_agents.sources.files import office

TITLE, ABSTRACT = "Wheat yields in Zürich", "Yields rose by 5% & more after a mild spring."
RIS = """Provider: A publisher
TY  - JOUR
AU  - Müller, Ada
AU  - Rossi, Bo
TI  - Wheat yields
      in Zürich
AB  - Yields rose by 5% & more
after a mild spring.
JO  - Crops
PY  - 2024
DA  - 2024/03/02/
DO  - 10.1000/Wheat.1
KW  - wheat
ER  -

TY  - BOOK
T1  - Rye
ER  -
"""
MEDLINE = """
PMID- 17
OWN - NLM
DP  - 2024 Mar
TI  - Wheat yields
      in Zürich
LID - S1-2 [pii]
LID - 10.1000/Wheat.1 [doi]
AB  - Yields rose by 5% & more
      after a mild spring.
FAU - Müller, Ada
AU  - Müller A
FAU - Rossi, Bo
DEP - 20240302
JT  - Crops
MH  - wheat

PMID- 18
TI  - Rye
"""
BIBTEX = r"""@article{a,
  Title = {{Wheat} yields
     in Z{\"u}rich},
  author = {M{\"u}ller, Ada and Rossi, Bo},
  abstract = "Yields rose by 5% \& more after a mild spring.",
  journal = crops, date = {2024-03-02}, doi = {10.1000/Wheat.1}, keywords = {wheat},
}
@string{crops = "Crops"}
@comment{exported}
@book{a, title = {Rye}}
"""
BIBLIOGRAPHIES = {
    "a.ris": RIS,
    "windows.ris": "\ufeff" + RIS.replace("\n", "\r\n"),
    "ris.txt": RIS.partition("\n")[2],
    "pasted.ris": RIS.replace("AB  - ", "AB\xa0\xa0–\xa0").replace("DO  -", "DO -"),
    "a.nbib": MEDLINE,
    "pubmed.txt": MEDLINE,
    "a.bib": BIBTEX,
    "bib.txt": BIBTEX,
}


def workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "dd/mm/yy"}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(table):
                sheet.write_row(number, 1, row)
    return file.getvalue()


def pdf(*pages, title=""):
    streams = [f"BT /F 12 Tf 14 TL 72 700 Td {' '.join(f'({line}) Tj T*' for line in page)} ET" for page in pages]
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for stream in streams:
        font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R/Resources{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    objects.append(f"<</Title({title})>>")
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info {len(objects)} 0 R>>\n%%EOF".encode()


def word_file():
    document = docx.Document()
    document.core_properties.title = TITLE
    paragraph = document.add_paragraph("The har")
    paragraph.add_run("vest is ").bold = True
    namespace = f'xmlns:w="{office.WORD_NAMESPACES["w"]}"'
    paragraph._p.append(parse_xml(f"<w:del {namespace}><w:r><w:delText>poor</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {namespace}><w:r><w:t>rich</w:t></w:r></w:ins>"))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("wheat", "rye"), strict=True):
        cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("name", BIBLIOGRAPHIES)
def test_a_reference_is_a_document(read, name):
    (first, second), told = read(name, BIBLIOGRAPHIES[name])
    assert (first.page.title, first.page.text, first.page.time, told) == (TITLE, ABSTRACT, "2024-03-02", [])
    authors = ["Müller, Ada", "Rossi, Bo"]
    meta = {"authors": authors, "journal": "Crops", "year": 2024, "doi": "10.1000/Wheat.1", "keywords": ["wheat"]}
    assert first.page.meta == meta
    assert (first.page.id, first.page.url) in [
        ("doi:10.1000/wheat.1", "https://doi.org/10.1000/Wheat.1"),
        ("pmid:17", "https://pubmed.ncbi.nlm.nih.gov/17/"),
    ]
    assert second.page.title == "Rye"


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.ris", "TY  - JOUR\nPY  - 2024\nER  -\n" + RIS, "a.ris:1: the reference has neither"),
        ("a.ris", b"TY  - JOUR\nTI  - bl\xe9\nER  -\n" + RIS.encode(), "a.ris:1: the text is not in the expected"),
        ("a.bib", "@book{b, title = {never closed\n" + BIBTEX, "a.bib:1: not valid BibTeX"),
    ],
)
def test_a_bad_reference_costs_no_other(read, name, content, problem):
    records, (told,) = read(name, content)
    assert len(records) == 2 and told.startswith(problem)


def test_every_sheet_of_a_workbook_is_a_table(read):
    header, row = (
        ["ID", "Title", "Abstract", "Published", "meta.score"],
        [7, TITLE, "a,\nb", datetime(2024, 3, 2), 1.234],
    )
    content = workbook(Notes=[["Made in March"]], News=[["An export"], [], header, row, [8]], More=[["text"], ["rye"]])
    (first, second), told = read("a.xlsx", content, faults=1)
    assert (first.page.id, first.page.text, first.page.time[:10]) == ("7", "a,\nb", "2024-03-02")
    assert (first.page.meta, second.page.text) == ({"score": 1.234}, "rye")
    assert [line.partition(": ")[0] for line in told] == ["a.xlsx[Notes]", "a.xlsx[News]:5"]


@pytest.mark.parametrize("name", ["a.docx", "no-suffix"])
def test_a_word_file_is_read_with_its_tables_and_its_changes_accepted(read, name):
    (record,), _ = read(name, word_file())
    assert (record.page.title, record.page.text) == (TITLE, "The harvest is rich\nwheat\nrye")


@pytest.mark.parametrize(("title", "kept"), [("Record harvest", "Record harvest"), ("draft3.doc", "")])
def test_a_pdf_is_read_with_its_broken_words_mended(read, title, kept):
    (record,), _ = read("a.pdf", pdf(["Record har-", "vest"], ["of Saxony-", "Anhalt"], title=title))
    assert (record.page.title, record.page.text) == (kept, "Record harvest\nof Saxony-Anhalt")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf([]), "a scan needs text recognition"),
        ("a.pdf", b"wheat", "cannot be read as a PDF"),
        ("a.docx", word_file()[:999], "cannot be read as a Word file"),
        ("a.xlsx", workbook(Sheet=[["a", "b"]]), "--map text=COLUMN"),
        ("a.ris", "title,text\na,b", "not RIS"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, cause):
    records, (told,) = read(name, content)
    assert records == [] and cause in told


def test_an_archive_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(office, "UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 1001)
    assert "unpacks to more than 1,000 bytes" in read("a.docx", file.getvalue())[1][0]


EXPORTS = {
    "scopus.csv": f"Authors,Title,Year,Link,Abstract\nMüller A.,{TITLE},2024,https://example.org/1,{ABSTRACT}",
    "zotero.csv": f'"Key","Title","Abstract Note","Date"\n"K1","{TITLE}","{ABSTRACT}","2024-03"',
    "zotero.json": json.dumps([{"id": "K1", "title": TITLE, "abstract": ABSTRACT, "issued": {"date-parts": [[2024]]}}]),
    "a.ris": RIS,
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_keep_their_abstracts_as_examples(tmp_path, name):
    (tmp_path / name).write_text(EXPORTS[name], encoding="utf-8")
    assert read_all(tmp_path / name)[0].fields["text"] == ABSTRACT
