"""Turns fetched records into journal entries."""

import time

from aiokafka import ConsumerRecord

from starsieve.errors import InvalidInput
from starsieve.messages import Source
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Event, Kind, Origin, analyse_together, packed_entries
from starsieve_agents.worker.agents.cursors import Span
from starsieve_agents.worker.compat.lenient_headers import Undecodable


def events_of(span: Span, kind: Kind, ingest: Ingest) -> list[Event]:
    return [_event(fetched, kind, ingest) for fetched in span.records]


def entries_of(spans: list[Span], events: list[list[Event]]) -> list[list[bytes]]:
    """Those of each span."""
    analyse_together([event for of_span in events for event in of_span])
    return list(map(_entries, spans, events))


def _entries(span: Span, events: list[Event]) -> list[bytes]:
    topic, partition = span.partition
    expired = (topic, span.first) if span.first > span.cursor.offset else None
    return list(packed_entries(time.time(), events, Origin(span.cursor.topic_id, partition, span.end, expired)))


def _event(fetched: ConsumerRecord, kind: Kind, ingest: Ingest) -> Event:
    headers = [(str(name), value or b"") for name, value in fetched.headers] if fetched.headers else []
    sent = fetched.timestamp / 1000 if fetched.timestamp and fetched.timestamp > 0 else None
    record = Record(fetched.value, fetched.key, headers, Source(fetched.topic, fetched.partition, fetched.offset), sent)
    if headers and any(isinstance(name, Undecodable) for name, _ in fetched.headers):
        return ingest.rejection(kind, record, InvalidInput("the name of one of the record's headers is not UTF-8"))
    return ingest.event(kind, record)
