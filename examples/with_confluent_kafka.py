"""A profile, a document, its decision and a judgement, with confluent-kafka. Needs a running worker."""

import json
import os
from uuid import uuid4

from confluent_kafka import Consumer, KafkaException, Producer

BROKERS = os.environ.get("STARSIEVE_KAFKA", "localhost:9092")
PREFIX = os.environ.get("STARSIEVE_PREFIX", "starsieve")

producer = Producer({"bootstrap.servers": BROKERS, "enable.idempotence": True, "message.timeout.ms": 30_000})


def check(error, _record):
    if error:
        raise KafkaException(error)


def send(topic, key, message):
    producer.produce(f"{PREFIX}.{topic}", key=key, value=json.dumps(message), on_delivery=check)
    producer.flush()  # keeps the order across topics. For bulk, produce many and flush once.


doc_id = str(uuid4())
send("profiles", "oil", {"id": "oil", "keywords": "crude oil"})
send("documents", doc_id, {"id": doc_id, "title": "Crude oil falls", "text": "Crude oil fell as stocks of oil grew."})

# librdkafka reads only committed records by default.
consumer = Consumer({"bootstrap.servers": BROKERS, "group.id": f"reader-{doc_id}", "auto.offset.reset": "earliest"})
consumer.subscribe([f"{PREFIX}.decisions"])
while True:
    record = consumer.poll(1)
    if record is None:
        continue
    check(record.error(), record)
    decision = json.loads(record.value())
    if (decision["profile_id"], decision["doc_id"]) == ("oil", doc_id):
        print(decision["profile_id"], decision["title"], decision["why"]["terms"])
        send("feedback", "oil", {"profile_id": "oil", "doc_id": doc_id, "relevant": True})
        break

consumer.close()
