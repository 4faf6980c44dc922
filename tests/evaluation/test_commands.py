import csv
import json

import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from mfrc.made_up import pages_on, word
from starsieve.evaluation.names import FILTERING_METHODS
from starsieve_agents.cli import main

HOSTILE = "=1+1 <script>alert(1)</script>"
TOPICS = ["grain", "crude", "<b>gold</b>"]


@pytest.fixture
def stories(tmp_path):
    pages, classes = pages_on(TOPICS, each=40, topical=0.6)
    rows = [page | {"labels": [TOPICS[number]]} for page, number in zip(pages, classes, strict=True)]
    rows[0] |= {"title": HOSTILE, "url": "javascript:alert(1)"}
    rows[1] |= {"url": 'https://example.org/"><img src=x>'}
    (tmp_path / "stories.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "stories.jsonl"


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def inert_page(path):
    page = LexborHTMLParser(path.read_text())
    assert not page.css("script, img, link, [src]")
    assert all(link.attrs["href"].startswith(("#", "https://")) for link in page.css("a"))
    return page


def test_cluster_prints_topics_and_writes_assignments_and_a_report(stories, tmp_path):
    output = run("cluster", stories, "--assignments", tmp_path / "out.csv", "--report", tmp_path / "out.html")
    topics = lines(output.stdout)
    assert [(topic["cluster"], topic["size"]) for topic in topics] == [(0, 40), (1, 40), (2, 40)]
    assigned = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    given = lines(stories.read_text())
    assert [row["id"] for row in assigned] == [row["id"] for row in given]
    assert len({(row["cluster"], page["labels"][0]) for row, page in zip(assigned, given, strict=True)}) == 3
    assert assigned[0]["title"] == f"'{HOSTILE}"
    assert topics[0]["keywords"][0] in {word(given[0]["labels"][0], n) for n in range(30)}
    page = inert_page(tmp_path / "out.html")
    assert len(page.css("li")) == 120
    assert HOSTILE in page.text()


def test_assignments_as_json_lines(stories, tmp_path):
    run("cluster", stories, "-k", 2, "--method", "fc", "--assignments", tmp_path / "out.jsonl")
    printed = run("cluster", stories, "-k", 2, "--method", "fc", "--assignments", "-").stdout
    assert printed == (tmp_path / "out.jsonl").read_text()
    assert {row["cluster"] for row in lines(printed)} == {0, 1}


def test_evaluate_reports_each_profile_the_means_and_learning_curves(stories, tmp_path):
    rows = lines(run("evaluate", stories, "--report", tmp_path / "out.html").stdout)
    assert {(row["profile"], row["method"]) for row in rows} == {
        (profile, method) for profile in [*TOPICS, None] for method in FILTERING_METHODS
    }
    *each, mean = [row for row in rows if row["method"] == "default"]
    assert mean["t11su"] == pytest.approx(sum(row["t11su"] for row in each) / 3)
    assert sum(row["relevant"] for row in each) == 102
    page = inert_page(tmp_path / "out.html")
    assert len(page.css("polyline")) == 4 * 2 * len(FILTERING_METHODS)
    assert "<b>gold</b>" in page.text()


def test_a_file_sorted_by_label_scores_like_a_stream(stories):
    rows = sorted(lines(stories.read_text()), key=lambda row: row["labels"])
    stories.write_text("".join(json.dumps(row) + "\n" for row in rows))
    result = run("evaluate", stories, "--method", "moving-cent")
    assert "shuffled" in result.stderr
    assert all(row["f"] > 0.9 for row in lines(result.stdout))


def test_evaluate_clustering_from_a_spreadsheet(stories, tmp_path):
    table = tmp_path / "stories.csv"
    table.write_text("Text;Section\n" + "".join(f"{r['text']};{r['labels'][0]}\n" for r in lines(stories.read_text())))
    options = "--task", "clustering", "--labels", "section", "--seeds", 2, "--report", tmp_path / "out.html"
    scores = {row["method"]: row for row in lines(run("evaluate", table, *options).stdout)}
    assert list(scores) == ["reinforced", "fc", "fs-ig", "fs-chi", "avg", "content alone", "lrc", "lrp"]
    assert (scores["reinforced"]["nmi"], scores["reinforced"]["entropy"]) == pytest.approx((1, 0))
    assert len(inert_page(tmp_path / "out.html").css("tbody tr")) == 8


def test_mistakes_are_named_and_no_input_is_overwritten(stories, tmp_path):
    before = stories.read_bytes()
    (tmp_path / "empty.jsonl").touch()
    for arguments, status, cause in [
        (["cluster", stories, "--assignments", stories], 2, "already an input"),
        (["cluster", stories, "--report", tmp_path / "no" / "out.html"], 2, "no folder"),
        (["cluster", stories, "-k", 121], 1, "more than the number of pages"),
        (["cluster", tmp_path / "empty.jsonl"], 1, "no pages"),
        (["evaluate", stories, "--labels", "topic"], 1, "no document has a label in `topic`"),
        (["evaluate", stories, "--method", "fc"], 2, "the methods for filtering are"),
        (["evaluate", stories, "--min-relevant", 500], 1, "nothing to test"),
    ]:
        assert cause in run(*arguments, status=status).stderr
    assert stories.read_bytes() == before
