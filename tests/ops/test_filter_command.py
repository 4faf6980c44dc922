import csv
import json
import os
import pty
import subprocess
from contextlib import suppress

from ops.commands import invoke, rows
from serving import STARSIEVE, environment
from starsieve_agents.cli.output.spreadsheet import write_csv

WHEAT = {"id": "w", "title": "Wheat harvest", "text": "The wheat harvest is the largest in years."}
OIL = {"id": "o", "title": "Crude oil", "text": "Crude oil fell again, as stocks of crude oil grew."}


def test_files_go_through_profiles_of_several_files(tmp_path):
    (tmp_path / "a.toml").write_text('[grain]\nkeywords = "wheat harvest"')
    (tmp_path / "b.yaml").write_text("oil: {keywords: crude oil}")
    (tmp_path / "d.json").write_text(json.dumps([WHEAT, OIL, {"text": "The match ended in a draw."}]))
    decisions = rows(
        "filter", tmp_path / "d.json", "--profiles", tmp_path / "a.toml", "--profiles", tmp_path / "b.yaml"
    )
    assert [(one["profile_id"], one["doc_id"]) for one in decisions] == [("grain", "w"), ("oil", "o")]


def test_a_bad_line_shows_in_the_exit_status_and_the_rest_go_on():
    result = invoke("filter", "--keywords", "wheat harvest", stdin=f"{json.dumps(OIL)}\n{{oops\n{json.dumps(WHEAT)}\n")
    assert (result.exit_code, json.loads(result.stdout)["doc_id"]) == (1, "w")
    assert "standard input:2: the record is not valid JSON" in result.stderr


def test_an_open_pipe_gets_its_answers_at_once():
    command = [*STARSIEVE, "filter", "--keywords", "wheat harvest"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment()) as process:
        process.stdin.write(json.dumps(WHEAT).encode() + b"\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["doc_id"] == "w"
    assert process.returncode == 0


def test_a_terminal_gets_a_table_that_a_document_cannot_drive(tmp_path):
    (tmp_path / "d.json").write_text(json.dumps(WHEAT | {"title": "[bold]Wheat\x1b]0;x\x07 harvest"}))
    ours, theirs = pty.openpty()
    command = [*STARSIEVE, "filter", tmp_path / "d.json", "--keywords", "wheat harvest"]
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment(TERM="xterm", COLUMNS="120")):
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"[bold]Wheat ]0;x  harvest" in shown and b"score" in shown and b"1 decision from 1 document." in shown


def test_csv_holds_no_formulas(tmp_path):
    cells = ["=1+1", " +1", "@x", "-x", "plain", -1.5, ["=a", "b"]]
    write_csv(tmp_path / "a.csv", [{"cell": cell} for cell in cells], ["cell"])
    written = [cell for (cell,) in csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())]
    assert written == ["cell", "'=1+1", "' +1", "'@x", "'-x", "plain", "-1.5", "'=a; b"]


def test_a_query_filters_and_keywords_that_are_one_say_so():
    lines = "\n".join(map(json.dumps, [WHEAT, OIL, {"id": "olive", "text": "Olive oil prices soar"}]))
    assert [each["doc_id"] for each in rows("filter", "--query", "oil NOT olive", stdin=lines)] == ["o"]
    result = invoke("filter", "--keywords", "oil NOT olive", stdin=lines)
    assert json.loads(result.stdout)["reason"] == "query" and "read as a query" in result.stderr


def test_top_lists_the_best_in_order_with_no_threshold():
    lines = "\n".join(map(json.dumps, [{"id": "cup", "text": "The match ended in a draw."}, OIL, WHEAT, WHEAT]))
    best = rows("filter", "--keywords", "wheat harvest", "--top", 2, stdin=lines)
    assert len(best) == 2 and best[0]["doc_id"] == "w" and best[0]["score"] > 0.33 > best[1]["score"]
