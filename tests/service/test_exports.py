"""Exports, and the saved files of every format."""

import asyncio
import gzip
import io
import json
import shutil
import zlib

import msgspec
import pytest

from service.make_saved import SAVED, every_kind_of_event
from serving import run
from starsieve.errors import InvalidInput
from starsieve_agents.cli.demo.tour import send
from starsieve_agents.embedded.backend import EmbeddedBackend
from starsieve_agents.embedded.store import FILE
from starsieve_agents.pipeline.exports import import_profiles, read_export
from starsieve_agents.pipeline.journal import Entry, unpack
from starsieve_agents.pipeline.questions import GetReport

EXPORT = SAVED / "export-1.jsonl.gz"


def judged_in(folder, before=None):
    async def scenario():
        backend = EmbeddedBackend(folder)
        try:
            if before:
                await before(backend)
            reports = {one.id: await backend.ask(GetReport(one.id)) for one in await backend.summaries()}
            return {name: [one.doc_id for one in report.judgements] for name, report in reports.items()}
        finally:
            await backend.close()

    return asyncio.run(scenario())


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_entry_opens(version):
    expected = every_kind_of_event()
    if version == 1:
        expected[2].original.doc_id = None
    assert unpack((SAVED / f"entry-{version}.bin").read_bytes(), Entry).events == expected


def test_a_saved_data_folder_opens_with_its_waiting_feedback(tmp_path):
    shutil.copy(SAVED / "data-1.sqlite3", tmp_path / FILE)
    judged = judged_in(tmp_path, lambda backend: send(backend, "document", {"id": "still to come", "text": "wheat"}))
    assert judged == {"grain": ["story-1", "still to come"], "security": [], "space": []}


def test_import_erase_and_export_work_on_a_stopped_folder(tmp_path):
    data, file = tmp_path / "data", tmp_path / "out.jsonl.gz"
    assert run("import", EXPORT, "--data", data).stderr.endswith("Imported 3 profiles\n")
    assert judged_in(data)["grain"] == ["story-1"]
    assert run("erase", "story-1", "--data", data).returncode == 0
    assert run("export", file, "--only", "grain", STARSIEVE_DATA=str(data)).returncode == 0
    with file.open("rb") as export:
        assert judged_in(tmp_path / "other", lambda backend: import_profiles(backend, export)) == {"grain": []}


def test_a_failed_export_leaves_the_last_one_alone(serve, tmp_path):
    file = shutil.copy(EXPORT, tmp_path)
    result = run("export", file, "--only", "nobody", "--url", serve.url)
    assert (result.returncode, result.stderr) == (1, "Error: no profile has the id 'nobody'\n")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [EXPORT.read_bytes()]


def edited(line, **fields):
    lines = [json.loads(text) for text in gzip.decompress(EXPORT.read_bytes()).splitlines()]
    lines[line] |= fields
    return gzip.compress("\n".join(map(json.dumps, lines)).encode())


def with_damaged_parts():
    with EXPORT.open("rb") as file:
        return edited(-1, parts=dict.fromkeys(list(read_export(file))[-1].parts, "AQID"))


def with_a_profile_that_put_would_refuse():
    with EXPORT.open("rb") as file:
        parts = list(read_export(file))[-1].parts
    body = msgspec.msgpack.encode(b'{"id": "space", "keywords": "orbit", "examples": [{"text": "a", "time": "never"}]}')
    parts["spec"] = b"\x01" + zlib.crc32(body).to_bytes(4) + body
    return edited(-1, parts=msgspec.to_builtins(parts))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: EXPORT.read_bytes()[:-5], "cut short"),
        (lambda: b'{"id": "grain"}', "not a starsieve export"),
        (lambda: edited(0, version=2), "upgrade"),
        (lambda: edited(-1, id="other"), "under the id 'other'"),
        (lambda: edited(-1, parts={}), "cannot be read"),
        (with_damaged_parts, "cannot be read"),
        (with_a_profile_that_put_would_refuse, "not valid"),
    ],
)
def test_a_bad_export_imports_nothing(tmp_path, make, cause):
    async def attempt(backend):
        with pytest.raises(InvalidInput, match=cause):
            await import_profiles(backend, io.BytesIO(make()))

    assert judged_in(tmp_path, attempt) == {}
