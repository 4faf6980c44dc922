"""The history topic's records. Its one partition gives all decisions an order that every worker shares.

A record holds a run of decisions and their documents' texts: a version byte, then MessagePack under Zstandard.
"""

from collections.abc import Iterable, Sequence

import msgspec
import zstandard
from aiokafka import ConsumerRecord
from msgspec import Struct

from starsieve.errors import UnreadableState
from starsieve.messages import Decision
from starsieve.text.pages import Page
from starsieve_agents.pipeline.history.decisions import kept_texts
from starsieve_agents.pipeline.history.feed import Item
from starsieve_agents.pipeline.journal import Headers

FORMAT = b"\x01"
RUN_BYTES = 256 * 2**10  # with one more decision and its text, still under Kafka's default limit
INDEX_BITS = 16  # a decision's position is its record's offset, then its number in the run

_compress = zstandard.ZstdCompressor(level=-1).compress  # for the event loop's thread alone


class _Run(Struct, array_like=True):
    decisions: list[tuple[str, str, str, bytes]] = []  # id, profile, document and JSON
    texts: dict[str, bytes] = {}


def history_records(
    decisions: Sequence[Decision], encoded: Sequence[bytes], pages: Iterable[Page]
) -> list[tuple[bytes | None, bytes | None, Headers]]:
    """`encoded` has the decisions as JSON."""
    texts = kept_texts(pages)
    runs: list[_Run] = []
    size = RUN_BYTES
    for decision, json in zip(decisions, encoded, strict=True):
        if size >= RUN_BYTES:
            runs.append(run := _Run())
            size = 0
        doc_id = str(decision.doc_id)
        run.decisions.append((decision.id, decision.profile_id, doc_id, json))
        size += len(json)
        if doc_id in texts and doc_id not in run.texts:
            run.texts[doc_id] = texts[doc_id]
            size += len(texts[doc_id])
    return [(None, FORMAT + _compress(msgspec.msgpack.encode(run)), []) for run in runs]


def read_run(record: ConsumerRecord) -> tuple[list[Item], dict[str, bytes]]:
    """Its decisions, and the texts by document."""
    run = msgspec.msgpack.decode(zstandard.decompress(_frame(record)), type=_Run)
    time, first = record.timestamp / 1000, (record.offset << INDEX_BITS) + 1
    return [Item(*fields, time, position) for position, fields in enumerate(run.decisions, first)], run.texts


def run_bytes(record: ConsumerRecord) -> int:
    return zstandard.frame_content_size(_frame(record))


def _frame(record: ConsumerRecord) -> bytes:
    if (record.value or b"")[:1] != FORMAT:
        raise UnreadableState(f"offset {record.offset} of {record.topic} is not of this version of starsieve")
    return bytes(record.value[1:])
