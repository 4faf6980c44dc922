import gzip
import json
import os

import pytest

from starsieve.messages import limits
from starsieve_agents.cli.output.problems import REMEDIES, ToldProblems
from starsieve_agents.sources.files.reader import Reader

EXPECTED = [("1", "Wheat", 'Corn, "big" café\nand more'), ("2", "Oil", "Crude rose")]
RECORDS = [dict(zip(("id", "title", "text"), row, strict=True)) for row in EXPECTED]
CSV = 'id,title,text\n1,Wheat,"Corn, ""big"" café\nand more"\n2,Oil,Crude rose\n'
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def separated(separator):
    return CSV.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


def texts(records):
    return [record.page.text for record in records]


SAME_DOCUMENTS = {
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "capitals.JSONL": LINES.replace('"title"', '"Title"').replace('"text"', '"TEXT"'),
    "windows.jsonl": "\ufeff" + LINES.replace("\n", "\r\n  \r\n"),
    "array.json": json.dumps(RECORDS),
    "array.jsonl": json.dumps(RECORDS, indent=2),
    "fenced.json": f"```json\n// export\n{json.dumps(RECORDS, indent=2)}\n```",
    "as-jq-prints.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"total": 2, "tags": ["a"], "articles": RECORDS}, indent=1),
    "titled-list.json": json.dumps({"title": "News", "items": RECORDS}),
    "usual-names.jsonl": LINES.replace('"title"', '"headline"').replace('"text"', '"body"'),
    "usual-names.csv": "Description,An export\n" + CSV.replace("id,title,text", "ID,Title,Abstract Note"),
    "events.jsonl": "\n".join(json.dumps({"specversion": "1.0", "id": "e", "data": one}) for one in RECORDS),
    "json-without-suffix": LINES,
    "table-without-suffix": CSV,
    "plain.csv": CSV,
    "fenced.csv": f"```csv\n{CSV}```\n",
    "excel.csv": "\ufeffsep=;\r\n" + separated(";").replace("\n", "\r\n") + ";;\r\n",
    "old-mac.csv": CSV.replace("\n", "\r"),
    "tabs.tsv": separated("\t"),
    "tabs.csv": separated("\t"),
    "spaced.csv": separated(", ").replace("id, title, text", "ID , Title , TEXT "),
    "titled.csv": "Stories of the week\nTitle,An export\n\n" + CSV,
    "joined.csv": CSV.replace("2,Oil", "id,title,text\n\n2,Oil"),
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", SAME_DOCUMENTS)
def test_every_way_of_saving_gives_the_same_documents(read, name, zipped):
    content = SAME_DOCUMENTS[name].encode()
    records, problems = read(name + ".gz", gzip.compress(content)) if zipped else read(name, content)
    assert [(one.page.id, one.page.title, one.page.text) for one in records] == EXPECTED
    assert problems == []


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "b"}', "a.jsonl:2: the record is not valid JSON"),
        ("a.jsonl", '{"text": "cut",\n{"text": "a"}\n{"text": "b"}', "a.jsonl:1: the record is not valid JSON"),
        ("piped", 'the end of a record"}\n{"text": "a"}\n{"text": "b"}', "piped:1: the record is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": 7}\n{"text": "b"}', "a.jsonl:3: not a valid document"),
        ("a.jsonl", b'{"text": "a"}\n{"text": "caf\xe9"}\n{"text": "b"}', "a.jsonl:2: the text is not in the expected"),
        ("a.json", '[\n{"text": "a"},\n{"text": NaN},\n{"text": "b"}]', "a.json:3: the record holds NaN"),
        ("a.json", '[\n{"text": "a"},\n7,\n{"text": "b"}]', "a.json:3: a record must be a JSON object"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"},\n{"te', "a.json:4: not valid JSON, so the rest"),
        ("a.json", '[{"text": "a"}, {"text": "b"}', "a.json:1: the array is never closed"),
        ("a.json", '[{"text": "a"}, {"text": "b"}, ' + "[" * 100_000, "a.json:1: not valid JSON"),
        ("a.csv", "id,text\n1,a\n2,one, two\n3,b", "a.csv:3: the row has 3 cells and the header 2"),
        ("a.csv", 'id,text\n1,"never closed\n2,a\n3,"b"', "a.csv:2: the row's quotes do not pair up"),
        ("a.csv", b"id,text\n1,a\n2,caf\xe9\n3,b", "a.csv:3: the text is not in the expected encoding"),
        ("a.csv", "id,text\n1,a\n2,b\nTotal,", "a.csv:4: a document needs"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "a"}\n{"text": "b"}\n')[:-4], "a.jsonl.gz: Compressed file ended"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_record_is_named_and_the_rest_go_on(read, name, content, problem):
    records, problems = read(name, content)
    assert texts(records) == ["a", "b"]
    assert len(problems) == 1 and problems[0].startswith(problem)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,story\n1,a", "--map text=COLUMN"),
        ("a.csv", "text,Text\na,b", "two columns are named text"),
        ("a.csv", "id,text\n1,a".encode("utf-16"), "--encoding"),
        ("a.xlsx", b"PK\x03\x04\xff", "cannot be read as a workbook"),
        ("a.html", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("a.txt", b"GIF87a\1\0\1\0\0\0\0", "not text"),
        ("a.html", "<script>draw()</script>", "has no text"),
        ("a.xml", "<rss/>", "--format feed"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, cause):
    records, (problem,) = read(name, content)
    assert records == [] and cause in problem


@pytest.mark.parametrize("format", ["jsonl", "lines", "csv"])
def test_a_line_past_the_limit_costs_one_record(read, monkeypatch, format):
    monkeypatch.setattr(limits, "RECORD_BYTES", 100)
    lines = [json.dumps({"text": text}) if format == "jsonl" else text for text in ("a", "x" * 350, "b")]
    records, problems = read("a", "text\n" * (format == "csv") + "\n".join(lines), format=format)
    assert texts(records) == ["a", "b"] and len(problems) == 1


def test_long_cells_single_columns_and_unquoted_tabs(read):
    assert texts(read("a.csv", "id,text\n1," + "word " * 100_000)[0]) == [("word " * 100_000).strip()]
    assert texts(read("a.csv", 'text\none, two; three\n"four"')[0]) == ["one, two; three", "four"]
    assert texts(read("a.tsv", 'id\ttext\n1\t"Yes" she said\n2\t"open\n3\tend')[0]) == [
        '"Yes" she said',
        '"open',
        "end",
    ]
    assert texts(read("a.csv", "text\ncafé".encode("cp1252"), encoding="cp1252")[0]) == ["café"]


def test_an_unmapped_body_is_pointed_out_once(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("title,tag,Full story\n" + "Wheat,a b,The crop is the largest in years.\n" * 2)
    assert len(list(Reader([tmp_path / "a.csv"], problems=ToldProblems(REMEDIES)).pages())) == 2
    assert capsys.readouterr().err.count("add --map 'text=Full story'") == 1


@pytest.mark.parametrize(
    ("name", "content", "notice"),
    [
        ("a.txt", " \n", "a.txt: the file holds no documents"),
        ("a.csv", "text,Published\na,2024\nb,45353", "a.csv:3: the time 45353 may count days or seconds, so it is"),
        ("a.csv", "", "a.csv: the file holds no documents"),
        ("a.csv", "id,text\n", "a.csv: the file holds no documents"),
        ("a.csv", "title,\nWheat,The crop is large", "a.csv: the text in `column 2` is not read"),
        (
            "a.csv",
            "text,date\na,02/03/2024\nb,04/05/2024",
            "a.csv:2: the time '02/03/2024' is ambiguous, so it is left",
        ),
    ],
)
def test_what_is_not_read_is_noticed_once(read, name, content, notice):
    _, (told,) = read(name, content, faults=0)
    assert told.startswith(notice)


def test_usual_names_yield_to_the_mapping(read):
    table = "headline,body,summary,Published\nWheat,Long.,Short.,31.01.2024"
    for rules, expected in [
        ((), ("Wheat", "Short.\nLong.", "2024-01-31T00:00:00")),
        (("text=body", "time="), ("Wheat", "Long.", None)),
        (("meta.teaser=summary", "title="), ("", "Long.", "2024-01-31T00:00:00")),
        (("text=",), ("Wheat", "", "2024-01-31T00:00:00")),
    ]:
        (record,), told = read("a.csv", table, *rules)
        assert ((record.page.title, record.page.text, record.page.time), told) == (expected, [])


def test_a_page_that_names_no_encoding_is_read_as_a_browser_reads_it(read):
    assert texts(read("a.html", "<p>Récolte de blé".encode("cp1252"))[0]) == ["Récolte de blé"]


def test_a_feed_is_read_in_the_given_encoding(read):
    feed = "<rss version='2.0'><channel><item><title>Нефть</title></item></channel></rss>".encode("koi8-r")
    assert read("a.rss", feed, encoding="koi8-r")[0][0].page.title == "Нефть"


def test_a_pipe_is_answered_before_it_ends_even_after_half_a_line(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading, encoding="utf-8") as piped, os.fdopen(writing, "wb", buffering=0) as writer:
        monkeypatch.setattr("sys.stdin", piped)
        batches = iter(Reader([]).batches())
        writer.write(b'{"text": "a"}\n\n{"text": ')
        assert texts(next(batches)) == ["a"]
        writer.write(b'"b"}\n')
        writer.close()
        assert list(map(texts, batches)) == [["b"]]


def test_the_mapping_works_on_keys_and_columns(read):
    (record,), _ = read("a.jsonl", '{"key": 7, "body": {"content": "wheat"}}', "id=key", "text=body.content")
    assert (record.page.id, record.page.text) == (7, "wheat")
    table = 'No;Article Body;Lang;meta.zip;views.tags;anchors\n7;wheat;no;01234;a|b;"[""x, y""]"'
    (record,), _ = read("a.csv", table, "id=no", "text=article body", "meta.lang=lang")
    assert (record.page.id, record.page.text, record.page.anchors) == ("7", "wheat", ["x, y"])
    assert (record.page.meta, record.page.views) == ({"lang": "no", "zip": "01234"}, {"tags": ["a", "b"]})


@pytest.mark.parametrize(
    ("separator", "cell", "value"),
    [
        (",", "1234.5", 1234.5),
        (",", '"1,234.5"', 1234.5),
        (",", '"12,000"', 12000),
        (";", "1.234,5", 1234.5),
        (";", "1\u00a0234,5", 1234.5),
        (";", "12,000", 12.0),
        (",", "TRUE", True),
        (",", "12345678901234567890", "12345678901234567890"),
        (";", "12.000", None),
    ],
)
def test_numbers_in_cells(read, separator, cell, value):
    records, problems = read("a.csv", f"text{separator}meta.n\na{separator}{cell}")
    assert [record.page.meta["n"] for record in records] == ([] if value is None else [value])
    assert ["ambiguous" in problem for problem in problems] == [True] * (value is None)


@pytest.mark.parametrize(
    ("written", "style", "time"),
    [
        ("2024-03-02 09:30:00", None, "2024-03-02T09:30:00"),
        ("2024/03/02", None, "2024-03-02T00:00:00"),
        ("02.03.2024", None, "2024-03-02T00:00:00"),
        ("2 Mar 2024", None, "2024-03-02T00:00:00"),
        ("Sat, 02 Mar 2024 09:30:00 EST", None, "2024-03-02T09:30:00-05:00"),
        ("Sat, 02 Mar 2024 08:57:00 CEST", None, "2024-03-02T08:57:00+02:00"),
        ("Sat Mar 02 2024 09:30:00 GMT+0200", None, "2024-03-02T09:30:00+02:00"),
        ("31/01/2024 9:30 PM", None, "2024-01-31T21:30:00"),
        ("02/03/2024", "day-first", "2024-03-02T00:00:00"),
        ("02/03/2024", "month-first", "2024-02-03T00:00:00"),
        ("45353.5", "spreadsheet", "2024-03-02T12:00:00"),
        ("1701011200000", None, 1701011200000),
        ("17", "epoch", 17),
    ],
)
def test_dates(read, written, style, time):
    (record,), _ = read("a.tsv", f"text\ttime\na\t{written}", dates=style)
    assert record.page.time == time


@pytest.mark.parametrize("written", ["02/03/2024", "45353", "March 2024", "9:30", "2 Mar 2024 9:30 IST", "soon"])
def test_a_date_is_never_guessed(read, written):
    records, (problem,) = read("a.tsv", f"text\ttime\na\t{written}")
    assert records == [] and written in problem


def test_a_clear_date_shows_the_order_of_later_ones(read):
    records, (problem,) = read("a.csv", "text,time\na,31/01/2024\nb,02/03/2024\nc,1/31/2024")
    assert [record.page.time[:10] for record in records] == ["2024-01-31", "2024-03-02"]
    assert "this file's dates are day-first" in problem


@pytest.mark.parametrize("cell", ["a;b", "a | b", '"a, b"', '"[""a"", ""b""]"', "\"['a', 'b']\""])
def test_labels(read, cell):
    (record,), _ = read("a.csv", f"text,Topics\nx,{cell}")
    assert record.labels("topics") == ["a", "b"] and record.labels("other") == []


def test_a_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {
        "site/farm/a.TXT": b"wheat\r\n",
        "site/oil/b.html": '<meta charset="windows-1251"><title>Нефть</title><script>x</script>oil'.encode("cp1251"),
        "site/oil/c.md.gz": gzip.compress(b"crude"),
        "site/logo.png": b"\x89PNG",
        "site/.git/d.txt": b"hidden",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    records = list(Reader([(tmp_path / "site").relative_to(tmp_path)], problems=ToldProblems()).records())
    assert [(one.page.id, one.page.title, one.page.text, one.labels("folder")) for one in records] == [
        ("site/farm/a.TXT", "", "wheat", ["farm"]),
        ("site/oil/b.html", "Нефть", "oil", ["oil"]),
        ("site/oil/c.md.gz", "", "crude", ["oil"]),
    ]
    assert "skipped 1 file of unknown type, such as site/logo.png" in capsys.readouterr().err
