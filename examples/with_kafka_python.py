"""A profile, a document, its decision and a judgement, with kafka-python. Needs a running worker."""

import json
import os
from uuid import uuid4

from kafka import KafkaConsumer, KafkaProducer

BROKERS = os.environ.get("STARSIEVE_KAFKA", "localhost:9092")
PREFIX = os.environ.get("STARSIEVE_PREFIX", "starsieve")

producer = KafkaProducer(bootstrap_servers=BROKERS)


def send(topic, key, message):
    # Waiting for each acknowledgement keeps the order across topics. For bulk, send many and flush once.
    producer.send(f"{PREFIX}.{topic}", key=key.encode(), value=json.dumps(message).encode()).get(timeout=30)


doc_id = str(uuid4())
send("profiles", "grain", {"id": "grain", "keywords": "wheat harvest"})
send("documents", doc_id, {"id": doc_id, "title": "Wheat harvest", "text": "The wheat harvest is the best in years."})

consumer = KafkaConsumer(
    f"{PREFIX}.decisions",
    bootstrap_servers=BROKERS,
    isolation_level="read_committed",  # without it, a worker's crash can show a decision twice
    auto_offset_reset="earliest",
)
for record in consumer:
    decision = json.loads(record.value)
    if (decision["profile_id"], decision["doc_id"]) == ("grain", doc_id):
        print(decision["profile_id"], decision["title"], decision["why"]["terms"])
        send("feedback", "grain", {"profile_id": "grain", "doc_id": doc_id, "relevant": True})
        break

consumer.close()
producer.close()
