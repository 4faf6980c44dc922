import json

import pytest

from starsieve.errors import InvalidInput, UnreadableState
from starsieve.messages import Source
from starsieve_agents.pipeline import journal
from starsieve_agents.pipeline.dead_letters import DeadLetter
from starsieve_agents.pipeline.decoding import Record
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Entry, Marks, Origin, Original, packed_entries, unpack
from starsieve_agents.pipeline.mapping import FieldMapping


def page(rules, value, **record):
    return Ingest(FieldMapping(rules)).checked("document", Record(json.dumps(value).encode(), **record)).page


def test_a_mapping_reads_paths_keys_headers_and_timestamps():
    rules = [
        "text=body.parts.1",
        "id=@key",
        "time=@timestamp",
        "meta.feed=@header.feed.name",
        "meta.by=by.line",
        "url=",
    ]
    value = {"body": {"parts": ["no", "yes"]}, "title": "kept", "by.line": "desk", "url": 7, "meta": {"lang": "en"}}
    read = page(rules, value, key=b"k1", headers=[("feed.name", b"wire")], sent=1700000000.5)
    assert (read.id, read.title, read.text, read.time, read.url) == ("k1", "kept", "yes", 1700000000.5, None)
    assert read.meta == {"lang": "en", "feed": "wire", "by": "desk"}


def test_a_plain_document_passes_a_mapping_for_another_shape():
    read = page(["text=body.content", "id=@key"], {"id": "own", "text": "plain"})
    assert (read.id, read.text) == ("own", "plain")
    assert page(["text=body.content", "id=uuid"], {"id": "the author's", "body": {"content": "a"}}).id != "the author's"


def test_the_key_is_not_the_id_unless_mapped():
    assert page([], {"text": "a"}, key=b"one").id == page([], {"text": "a"}, key=b"two").id


@pytest.mark.parametrize("path", ["body", "data.body"])
def test_a_cloudevent_is_mapped_by_its_data_or_its_envelope(path):
    event = {"specversion": "1.0", "id": "e1", "data": {"id": "inner", "body": "words"}}
    read = page([f"text={path}", "id=@event.id"], event)
    assert (read.id, read.text) == ("e1", "words")


def test_a_document_that_merely_has_a_specversion_field_is_not_an_event():
    assert page([], {"specversion": "2", "text": "a specification"}).text == "a specification"


@pytest.mark.parametrize("rule", ["text", "body=text", "title.x=a", "=a"])
def test_a_wrong_rule_is_named(rule):
    with pytest.raises(InvalidInput, match="FIELD=PATH"):
        FieldMapping([rule])


def test_a_path_that_finds_nothing_is_named():
    with pytest.raises(InvalidInput, match=r"nothing at `body\.content`"):
        page(["text=body.content"], {"body": "flat"})


def test_entries_split_by_bytes_and_a_rewritten_batch_counts_once():
    records = [Record(b'{"text": "%s"}' % (b"x" * 400_000), source=Source("in", 0, offset)) for offset in range(5)]
    events = [Ingest().event("document", record) for record in records]
    packed = list(packed_entries(1.0, events, Origin("topic", 0, 5)))
    assert len(packed) == 3
    assert max(map(len, packed)) < journal.ENTRY_BYTES

    marks = Marks()
    again = packed_entries(2.0, events[1:], Origin("topic", 0, 5))
    made_anew = packed_entries(3.0, events[:1], Origin("same name, other id", 0, 1))
    fresh = [event.offset for one in [packed[0], *again, *made_anew] for event in marks.fresh(unpack(one, Entry))]
    assert fresh == [0, 1, 2, 3, 4, 0]


@pytest.mark.parametrize(
    ("packed", "cause"), [(b"\x03\x80", "upgrade"), (b"\x02\x80", "damaged"), (b"\x01\x83", "damaged")]
)
def test_an_unreadable_entry_is_named(packed, cause):
    with pytest.raises(UnreadableState, match=cause):
        unpack(packed, Entry)


def test_a_dead_letter_survives_its_headers_whatever_the_record_had():
    original = Original("document", b"\xff", b"key", [("id", b"theirs"), ("cause", b"\xfe")], Source("in", 2, 9))
    letter = DeadLetter.of("not UTF-8", 12.5, original)
    assert DeadLetter.from_record(b"key", b"\xff", letter.headers()) == letter
    assert dict(letter.headers())["cause"] == b"not UTF-8"
