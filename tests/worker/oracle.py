"""What one library Filter makes of the input topics' records. From the journal it takes only their order."""

import json
from collections import defaultdict

import msgspec
from kafka.record.default_records import DefaultRecordBatch

from starsieve import Filter, InvalidInput
from starsieve.errors import UnknownDocument, UnknownProfile
from starsieve.messages import Source
from starsieve.text.pages import accept
from starsieve_agents.connections.admin import describe_topics
from starsieve_agents.worker.compat.lenient_headers import Undecodable, _Buffer


def _read_leniently(batch, read=DefaultRecordBatch._read_msg):
    """kafka-python too raises on a header whose name is not UTF-8."""
    try:
        return read(batch)
    except UnicodeDecodeError:
        batch._buffer = _Buffer(batch._buffer)
        return read(batch)


DefaultRecordBatch._read_msg = _read_leniently


def in_journal_order(deployment):
    """Every input record once, with its event. Fails if the journal left one out, or changed a partition's order."""
    topics = deployment.topics
    names = [*topics.documents, topics.profiles, topics.feedback]
    named = {str(topic["topic_id"]): name for name, topic in describe_topics(deployment.admin, names).items()}
    unread = {(r.topic, r.partition, r.offset): r for name in names for r in deployment.tail(name).read()}
    ordered = []
    for entry in deployment.journal().values():
        if entry.origin:
            places = {(named[entry.origin.topic_id], entry.origin.partition, one.offset): one for one in entry.events}
            ordered += [(unread.pop(place), event) for place, event in places.items() if place in unread]
    assert not unread, f"never journalled: {sorted(unread)[:10]}"
    last = defaultdict(lambda: -1)
    for record, _ in ordered:
        assert record.offset > last[record.topic, record.partition]
        last[record.topic, record.partition] = record.offset
    return ordered


class Oracle:
    def __init__(self, topics):
        self.topics, self.sieve = topics, Filter()
        self.decisions, self.refused = [], []
        self.waiting = defaultdict(dict)  # feedback by document and profile
        self.profile_records = 0

    def apply(self, record, event):
        source = Source(record.topic, record.partition, record.offset)
        self.profile_records += record.topic == self.topics.profiles
        try:
            if any(isinstance(name, Undecodable) for name, _ in record.headers):
                raise InvalidInput("a header's name is not UTF-8")
            value = record.value and json.loads(record.value)
            if record.topic == self.topics.profiles:
                self._profile(record.key.decode(), value)
            elif record.topic == self.topics.feedback:
                # Ingest adds to late feedback the document that the history holds.
                self._feedback(value, getattr(event, "page", None))
            else:
                self._document(value, source)
        except (InvalidInput, UnknownProfile, json.JSONDecodeError):
            self.refused.append((*msgspec.structs.astuple(source), record.value))

    def _profile(self, name, profile):
        if profile:
            self.decisions += self.sieve.put_profile(profile)
        elif name in self.sieve:
            self.sieve.delete_profile(name)

    def _feedback(self, given, page=None):
        self.waiting[given["doc_id"]].pop(given["profile_id"], None)
        try:
            scope = given.get("scope", "document")
            self.sieve.feedback(given["profile_id"], given["doc_id"], given["relevant"], document=page, scope=scope)
        except UnknownDocument:
            self.waiting[given["doc_id"]][given["profile_id"]] = given

    def _document(self, document, source):
        assert self.profile_records >= document.get("profiles_before", 0), "a document has overtaken a profile"
        self.decisions += self.sieve.process([accept(document, source)])
        for given in self.waiting.pop(document["id"], {}).values():
            self._feedback(given)


def check_against_the_library(deployment):
    """Call it when all input is decided. Returns the oracle."""
    oracle = Oracle(deployment.topics)
    for record, event in in_journal_order(deployment):
        oracle.apply(record, event)
    expected = _by_profile(json.loads(msgspec.json.encode(oracle.decisions)))
    published = _by_profile(deployment.decisions())
    assert published.keys() == expected.keys()
    for name, decisions in expected.items():
        for number, (ours, theirs) in enumerate(zip(decisions, published[name], strict=False)):
            assert theirs == ours, f"decision {number} of {name}:\npublished {theirs}\nexpected  {ours}"
        assert len(published[name]) == len(decisions), f"{name}: {len(published[name])} for {len(decisions)}"
    letters = [
        (dict(record.headers), record.value) for record in deployment.tail(deployment.topics.dead_letters).read()
    ]
    found = [(told["topic"].decode(), int(told["partition"]), int(told["offset"]), value) for told, value in letters]
    assert sorted(found) == sorted(oracle.refused)
    return oracle


def _by_profile(decisions):
    grouped = defaultdict(list)
    for decision in decisions:
        grouped[decision["profile_id"]].append(decision)
    return grouped
