"""Records that confluent-kafka's serialisers have written, with their schemas in a real registry."""

import json
import pickle
import random
import subprocess
import sys
from base64 import b64encode
from contextlib import closing, suppress
from datetime import UTC, datetime
from decimal import Decimal
from uuid import uuid4

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from decoding.apicurio import API, Apicurio
from ops.stand_in import StandIn
from serving import eventually
from starsieve import InvalidInput
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.connections.schema_registry import RegistrySettings
from starsieve_agents.connections.secret import Secret
from starsieve_agents.pipeline.decoding import Decoder, Record
from starsieve_agents.pipeline.mapping import FieldMapping
from starsieve_agents.stack.server import free_port
from worker.deployment import Deployment
from worker.faults.proxy import Proxy

BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}
NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
RULES = ["id=uuid", "text=body.content", "time=sent", "meta.paywalled=paywalled", "meta.words=words"]
MAPPING = FieldMapping(RULES)
EXPECTED = {"id": "a1", "text": "Blé: wheat harvest", "meta": {"paywalled": False, "words": 3}}

AVRO_BODY = {"type": "record", "name": "news.Body", "fields": [{"name": "content", "type": "string"}]}
AVRO_FIELDS = {
    "uuid": "string",
    "body": "news.Body",
    "sent": {"type": "long", "logicalType": "timestamp-millis"},
    "paywalled": "boolean",
    "words": "long",
    "url": ["null", "string"],
    "price": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2},
    "digest": "bytes",
}
AVRO = {"type": "record", "name": "news.Story", "fields": [{"name": n, "type": t} for n, t in AVRO_FIELDS.items()]}
STORY = {"uuid": "a1", "body": {"content": EXPECTED["text"]}, "paywalled": False, "words": 3}
PROTO = {
    "parts/body.proto": 'syntax = "proto3"; package news; message Body { string content = 1; }',
    "story.proto": """
        syntax = "proto3";
        package news;
        import "google/protobuf/timestamp.proto";
        import "parts/body.proto";
        message First { int32 other = 1; }
        message Wire {
          message Story {
            string uuid = 1; Body body = 2; google.protobuf.Timestamp sent = 3;
            bool paywalled = 4; int64 words = 5; string url = 6;
          }
        }""",
}


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    server = Apicurio(tmp_path_factory.mktemp("registry")).start()
    yield server
    server.kill()


@pytest.fixture(scope="module")
def client(registry):
    with SchemaRegistryClient({"url": registry.url}) as client:
        yield client


def topic(name, field=MessageField.VALUE):
    return SerializationContext(name, field, {})


def framed(schema_id, data):
    return b"\0" + schema_id.to_bytes(4) + data


@pytest.fixture(scope="module")
def proto_story(tmp_path_factory):
    folder, pool = tmp_path_factory.mktemp("proto"), descriptor_pool.DescriptorPool()
    for name, text in PROTO.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports", "-oout", "story.proto"]
    subprocess.run(protoc, cwd=folder, check=True)
    for file in descriptor_pb2.FileDescriptorSet.FromString((folder / "out").read_bytes()).file:
        pool.AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("news.Wire.Story"))(**STORY, sent=NOON)


@pytest.fixture(scope="module")
def written(client, proto_story):
    """The same story in each format."""
    client.register_schema("body-avro", Schema(json.dumps(AVRO_BODY), "AVRO"))
    avro = Schema(json.dumps(AVRO), "AVRO", [SchemaReference("news.Body", "body-avro", 1)])
    extras = {"sent": NOON, "url": None, "price": Decimal("12.50"), "digest": b"\xff\x00"}
    json_schema = json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", "title": "Story", "type": "object"})
    values = {
        "Avro": AvroSerializer(client, avro, conf=BY_TOPIC)(STORY | extras, topic("avro")),
        "Protobuf": ProtobufSerializer(type(proto_story), client, BY_TOPIC)(proto_story, topic("protobuf")),
        "JSON": JSONSerializer(json_schema, client, conf=BY_TOPIC)(STORY | {"sent": NOON.isoformat()}, topic("json")),
    }
    # Java's serialiser registers the text of a .proto file, and Python's the compiled file.
    client.register_schema("body-text", Schema(PROTO["parts/body.proto"], "PROTOBUF"))
    as_text = Schema(PROTO["story.proto"], "PROTOBUF", [SchemaReference("parts/body.proto", "body-text", 1)])
    return values | {"Protobuf as text": framed(client.register_schema("text", as_text), values["Protobuf"][5:])}


FORMATS = ["Avro", "Protobuf", "Protobuf as text", "JSON"]


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_same_document(registry, written, form):
    decoder = pickle.loads(pickle.dumps(Decoder(RegistrySettings(registry.url))))
    fields = decoder.document(Record(written[form]), MAPPING)
    assert {name: fields[name] for name in EXPECTED} == EXPECTED
    assert datetime.fromisoformat(fields["time"]) == NOON and fields.get("url") is None
    if form == "Avro":
        assert (fields["price"], fields["digest"]) == (12.5, "/wA=")


@pytest.mark.parametrize("form", FORMATS)
def test_a_damaged_record_is_refused_and_nothing_else_is_raised(registry, written, form):
    decoder, chance, value = Decoder(RegistrySettings(registry.url)), random.Random(0), written[form]
    for cut_short in value[:-1], value + b"\xff":
        with pytest.raises(InvalidInput):
            decoder.document(Record(cut_short), MAPPING)
    for _ in range(500):
        at = chance.randrange(5, len(value))
        with suppress(InvalidInput):
            decoder.document(Record(value[:at] + chance.randbytes(chance.randrange(12)) + value[at + 1 :]), MAPPING)


def test_keys_are_read_by_their_schemas_too(registry, client):
    decoder = Decoder(RegistrySettings(registry.url))
    text = AvroSerializer(client, '"string"', conf=BY_TOPIC)("a1", topic("text", MessageField.KEY))
    record = AvroSerializer(client, json.dumps(AVRO_BODY), conf=BY_TOPIC)({"content": "a2"}, topic("record", "key"))
    for key, path, expected in (
        (text, "@key", "a1"),
        (record, "@key.content", "a2"),
        (bytes(7) + b"a", "@key", "\0" * 7 + "a"),
    ):
        assert decoder.document(Record(b'{"text": "plain"}', key), FieldMapping([f"id={path}"]))["id"] == expected


def test_an_unknown_schema_is_refused_but_a_wrong_address_is_waited_for(registry, written):
    with pytest.raises(InvalidInput, match="does not know schema 9999"):
        Decoder(RegistrySettings(registry.url)).message(Record(framed(9999, b"{}")))
    with pytest.raises(ServerError, match="cannot get schema"):
        Decoder(RegistrySettings(registry.url.removesuffix(API) + "/apis/wrong")).message(Record(written["Avro"]))
    with pytest.raises(InvalidInput, match="give --schema-registry"):
        Decoder().message(Record(written["Avro"]))


def test_a_worker_waits_for_the_registry_and_sets_unknown_schemas_aside(
    registry, written, kafka, redis_server, prefix, tmp_path
):
    with (
        closing(Proxy(free_port())) as away,
        Deployment(tmp_path, kafka.address, redis_server.url, prefix, 1) as deployment,
    ):
        deployment.profiles({"id": "grain", "always": ["wheat"]})
        for form in FORMATS:
            deployment.documents(written[form], framed(9999, b"{}"), key=form.encode(), partition=0)
        rules = [f"--map={rule}" for rule in (*RULES[1:], "id=@key")]
        worker = deployment.worker("--schema-registry", f"http://{away.address}{API}", *rules).launch()
        eventually(lambda: "from the schema registry" in worker.log, seconds=240)
        assert deployment.tail(deployment.topics.dead_letters).read() == []
        away.target_port = registry.port
        decisions = deployment.decisions(len(FORMATS))
        assert [(each["doc_id"], each["meta"]) for each in decisions] == [(form, EXPECTED["meta"]) for form in FORMATS]
        letters = deployment.tail(deployment.topics.dead_letters).wait_for(len(FORMATS))
        assert {dict(each.headers)["cause"] for each in letters} == {b"the schema registry does not know schema 9999"}


class Guarded(StandIn):
    """What Apicurio lacks of Confluent's API: passwords, schemas by GUID, and imports that are built in."""

    schema = """
        syntax = "proto3";
        import "confluent/meta.proto";
        import "confluent/type/decimal.proto";
        import "google/type/date.proto";
        message Verdict {
          string profile_id = 1 [(confluent.field_meta) = {tags: ["PII"]}];
          bool relevant = 2;
          confluent.type.Decimal price = 3;
          google.type.Date day = 4;
        }"""
    guid = uuid4()

    def answer(self, request, _):
        if request.headers["Authorization"] != "Basic " + b64encode(b"reader:s3cret").decode():
            return 401, {"error_code": 401, "message": "Unauthorized"}
        assert request.path == f"/schemas/guids/{self.guid}"
        return 200, {"schemaType": "PROTOBUF", "schema": self.schema}


def test_a_registry_with_a_password_and_the_schemas_id_in_a_header():
    record = Record(b"\x0a\x05grain", headers=[("__value_schema_id", b"\x01" + Guarded.guid.bytes + b"\0")])
    with Guarded() as server:
        with pytest.raises(ServerError, match="check its username and password"):
            Decoder(RegistrySettings(server.url, "reader", Secret("wrong-s3cret"))).message(record)
        decoder = Decoder(RegistrySettings(server.url, "reader", Secret("s3cret")))
        assert decoder.message(record) == {"profile_id": "grain", "relevant": False}
        server.away = True
        assert decoder.message(record)["profile_id"] == "grain"
