"""Events that the CloudEvents SDK has written, in each mode, and a few that are spelt by hand."""

import json
from base64 import b64encode

import pytest
from cloudevents.core.bindings import http, kafka
from cloudevents.core.v1.event import CloudEvent

from starsieve import InvalidInput
from starsieve_agents.pipeline.decoding import Decoder, Record
from starsieve_agents.pipeline.mapping import FieldMapping

MAPPING = FieldMapping(["id=@event.id", "meta.source=@event.source", "meta.subject=@event.subject"])
ATTRIBUTES = {"id": 'é 100% "new"', "source": "/wire/a%20b", "type": "story", "subject": "Zürich, 小麦"}
WRITERS = {
    "Kafka, binary": kafka.to_binary_event,
    "Kafka, structured": kafka.to_structured_event,
    "HTTP, binary": http.to_binary_event,
    "HTTP, structured": http.to_structured_event,
}


def record(mode, content_type, data):
    message = WRITERS[mode](CloudEvent(ATTRIBUTES | {"datacontenttype": content_type}, data))
    headers = [(name, value if isinstance(value, bytes) else value.encode()) for name, value in message.headers.items()]
    return Record(message.value if mode.startswith("Kafka") else message.body, headers=headers)


@pytest.mark.parametrize("mode", WRITERS)
@pytest.mark.parametrize(
    ("content_type", "data", "fields"),
    [
        ("application/json", {"title": "Blé"}, {"title": "Blé"}),
        ("application/vnd.story+json", '{"title": "Blé"}'.encode(), {"title": "Blé"}),
        ("text/plain", '{"Blé"} is up', {"text": '{"Blé"} is up'}),
        ("text/plain; charset=ISO-8859-1", "Blé".encode("latin-1"), {"text": "Blé"}),
        ("Text/HTML; charset=utf-8", "<p>Blé".encode(), {"html": "<p>Blé"}),
    ],
)
def test_every_mode_gives_the_same_document(mode, content_type, data, fields):
    meta = {"source": ATTRIBUTES["source"], "subject": ATTRIBUTES["subject"]}
    assert Decoder().document(record(mode, content_type, data), MAPPING) == fields | {
        "id": ATTRIBUTES["id"],
        "meta": meta,
    }


def test_http_headers_are_unquoted_and_kafkas_are_left_alone():
    mapping = FieldMapping(["id=@event.id", "meta.http=@header.ce-id", "meta.kafka=@header.ce_id"])
    over_http = Record(b'{"text": "a"}', headers=[("ce-specversion", b"1.0"), ("ce-id", b'"a\\"b%20%C3%A9"')])
    assert Decoder().document(over_http, mapping) == {"text": "a", "id": 'a"b é', "meta": {"http": 'a"b é'}}
    on_kafka = Record(b'{"text": "a"}', headers=[("ce_specversion", b"1.0"), ("ce_id", b"a%20b")])
    assert Decoder().document(on_kafka, mapping) == {"text": "a", "id": "a%20b", "meta": {"kafka": "a%20b"}}


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"data_base64": "not Base64!"}, "is not Base64"),
        ({"data_base64": 7}, "is not Base64"),
        ({"data_base64": b64encode(b"\x89PNG").decode(), "datacontenttype": "image/png"}, "image/png, is not JSON"),
        ({"data_base64": "/w==", "datacontenttype": "text/plain"}, "is not text in utf-8"),
        ({"data_base64": "YQ==", "datacontenttype": "text/plain; charset=none"}, "is not text in none"),
        ({"data": [1]}, "text or a JSON object"),
    ],
)
def test_data_that_is_no_document_is_refused_with_its_cause(event, cause):
    with pytest.raises(InvalidInput, match=cause):
        Decoder().document(Record(json.dumps({"specversion": "1.0", **event}).encode()), MAPPING)


def test_over_http_a_text_event_is_one_document_and_a_batch_is_many(serve):
    headers = {"ce-specversion": "1.0", "ce-id": "1", "ce-source": "/wire", "ce-type": "story"}
    text = '[Update] {"a"}\n{"b"} Wheat is up'
    receipt = serve.http.post("/api/documents", content=text, headers=headers | {"content-type": "text/plain"}).json()
    assert serve.http.ok("GET", f"/api/documents/{receipt['ids'][0]}")["text"] == text
    batch = [{"specversion": "1.0", "id": str(n), "data": {"id": f"event-{n}", "text": "Wheat"}} for n in range(2)]
    kind = {"content-type": "application/cloudevents-batch+json"}
    assert serve.http.post("/api/documents", json=batch, headers=kind).json()["ids"] == ["event-0", "event-1"]
