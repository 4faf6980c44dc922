"""Makes the files in saved/. Run it for a new format version only: the files of earlier versions must still open."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from starsieve_agents.cli.demo import sample
from starsieve_agents.cli.demo.tour import send
from starsieve_agents.embedded import store
from starsieve_agents.embedded.backend import EmbeddedBackend
from starsieve_agents.pipeline import exports, journal
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest

SAVED = Path(__file__).with_name("saved")


async def make_state(folder):
    backend = EmbeddedBackend(folder)
    await send(backend, "profile", *sample.profiles())
    await send(backend, "document", *sample.stories()[:20])
    judgements = ({"profile_id": "grain", "doc_id": name, "relevant": True} for name in ("story-1", "still to come"))
    await send(backend, "feedback", *judgements)
    export = b"".join([piece async for piece in await exports.export_profiles(backend)])
    (SAVED / f"export-{exports.VERSION}.jsonl.gz").write_bytes(export)
    await backend.close()


def every_kind_of_event():
    event = Ingest().event
    return [
        event("document", Record(b'{"id": 7, "text": "wheat", "meta": {"a": [1]}}', headers=[("traceparent", b"00")])),
        event("profile", Record(b'{"id": "grain", "keywords": "wheat", "where": {"a": {"min": 1}}}', sent=1.5)),
        event("feedback", Record(b'{"profile_id": "grain", "doc_id": 8, "relevant": null, "document": {"text": "a"}}')),
        event("profile", Record(None, b"grain")),
        journal.Rejected("a cause", journal.Original("document", b"\xff")),
        journal.ProfileImported("grain", {"part": b"\1"}),
        journal.Erased(7),
        journal.Tick(offset=3),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(make_state(Path(folder)))
        shutil.copy(Path(folder, store.FILE), SAVED / f"data-{store.VERSION}.sqlite3")
    entry = journal.Entry(1.5, every_kind_of_event(), journal.Origin("topic", 0, 4))
    (SAVED / f"entry-{journal.COMPRESSED[0]}.bin").write_bytes(journal.pack(entry, compress=True))
