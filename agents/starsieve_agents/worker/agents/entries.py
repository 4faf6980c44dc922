"""Turns fetched records into journal entries."""

import time

from starsieve.messages import Source
from starsieve_agents.connections.topics import MESSAGE_BYTES
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import OVERSIZE_SAMPLE, Ingest
from starsieve_agents.pipeline.journal import Event, Kind, Origin, Original, Rejected, pack, packed_entries
from starsieve_agents.worker.agents.cursors import Span

LARGEST_ENTRY = MESSAGE_BYTES - 2**16  # room for the envelope, and for a dead letter's headers


def entries_of(span: Span, kind: Kind, ingest: Ingest) -> list[bytes]:
    topic, partition = span.partition
    records = [
        Record(
            record.value,
            record.key,
            [(name, value or b"") for name, value in record.headers] if record.headers else [],
            Source(topic, partition, record.offset),
            record.timestamp / 1000 if record.timestamp and record.timestamp > 0 else None,
        )
        for record in span.records
    ]
    events = [ingest.event(kind, record) for record in records]
    origin = Origin(span.cursor.topic_id, partition, span.end)
    entries = list(packed_entries(time.time(), events, origin))
    if max(map(len, entries)) > LARGEST_ENTRY:
        events = [_fitting(event, kind, record) for event, record in zip(events, records, strict=True)]
        return list(packed_entries(time.time(), events, origin))
    return entries


def _fitting(event: Event, kind: Kind, record: Record) -> Event:
    """What Kafka refuses would be refused again on every try, and hold up all that follows it."""
    if len(pack(event)) <= LARGEST_ENTRY:
        return event
    value, key = (part and part[:OVERSIZE_SAMPLE] for part in (record.value, record.key))
    sample = Original(kind, value, key, [], record.source, truncated=True)
    return Rejected("the record is too large, counting its key and headers", sample, offset=event.offset)
