"""All of Reuters-21578 from a plain kafka-python producer through one worker, with 40 profiles and live feedback.

The first run kills the worker half way, and compares what kcat reads with the decisions of one library Filter. The
second times the same stream without the kill, from the first decision to the last, beside the library.
"""

import argparse
import gzip
import json
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

from kafka import KafkaConsumer, KafkaProducer
from kafka_rig import Deployment, eventually, rig, start_workers

from starsieve import Filter
from worker.oracle import check_against_the_library

PROFILES, BATCH = 40, 500
FIELDS = ("id", "title", "text", "time")


class Reader(threading.Thread):
    """Judges every fifth delivery by Reuters' own topics, as it comes."""

    def __init__(self, deployment: Deployment, labels: dict[str, list[str]]) -> None:
        super().__init__(daemon=True)
        self.deployment, self.labels, self.judged, self.done = deployment, labels, 0, threading.Event()

    def run(self) -> None:
        address, topics, seen = self.deployment.kafka, self.deployment.topics, 0
        options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest"}
        consumer = KafkaConsumer(topics.decisions, bootstrap_servers=address, **options)
        producer = KafkaProducer(bootstrap_servers=address)
        while not self.done.is_set():
            for record in (record for records in consumer.poll(100).values() for record in records):
                seen += 1
                if seen % 5 == 0 and (decision := json.loads(record.value))["doc_id"] in self.labels:
                    given = {name: decision[name] for name in ("profile_id", "doc_id")}
                    given["relevant"] = given["profile_id"] in self.labels[given["doc_id"]]
                    producer.send(topics.feedback, json.dumps(given).encode())
                    self.judged += 1
        producer.close()
        consumer.close()

    def finish(self) -> None:
        self.done.set()
        self.join()


def produce(deployment: Deployment, documents: list[dict]) -> None:
    producer = KafkaProducer(bootstrap_servers=deployment.kafka)
    for document in documents:
        producer.send(deployment.topics.documents[0], json.dumps(document).encode())
    producer.close()


def with_a_kill(deployment: Deployment, documents: list[dict], reader: Reader) -> None:
    (worker,) = start_workers(deployment, 1)
    producing = threading.Thread(target=produce, args=(deployment, documents))
    producing.start()
    eventually(lambda: worker.metric("documents_total") > len(documents) / 2)
    worker.kill()
    worker.start()
    producing.join()
    deployment.probe()
    reader.finish()
    deployment.wait_for_feedback()
    deployment.wait_for_snapshots()
    oracle = check_against_the_library(deployment)
    kcat = ["kcat", "-C", "-b", deployment.kafka, "-t", deployment.topics.decisions, "-e", "-q"]
    read = [
        json.loads(line)["id"] for line in subprocess.run(kcat, capture_output=True, check=True).stdout.splitlines()
    ]
    assert sorted(read) == sorted(decision.id for decision in oracle.decisions)
    print(
        f"killed half way: {len(documents):,} stories, {reader.judged:,} judgements; kcat reads {len(read):,} "
        f"decisions, {len(read) - len(set(read))} repeated, all equal to the library's"
    )


def timed(deployment: Deployment, documents: list[dict], reader: Reader) -> None:
    """The stream waits in Kafka, since the producer is slower than the worker."""
    (worker,) = start_workers(deployment, 1)
    worker.pause()
    produce(deployment, documents)
    tail = deployment.tail(deployment.topics.decisions)
    worker.resume()
    eventually(tail.poll)
    began = time.perf_counter()
    deployment.probe()
    seconds = time.perf_counter() - began
    reader.finish()
    judgements = worker.metric("feedback_total")
    worker.kill()

    sieve = Filter()
    for record in deployment.tail(deployment.topics.profiles).read():
        sieve.put_profile(json.loads(record.value))
    began = time.perf_counter()
    for start in range(0, len(documents), BATCH):
        sieve.process(documents[start : start + BATCH])
    library = time.perf_counter() - began
    print(
        f"one worker: {len(documents) / seconds:,.0f} documents/s with {judgements:,.0f} judgements, "
        f"{library / seconds:.2f} of the library's {len(documents) / library:,.0f} with none"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, help="only the first so many")
    args = parser.parse_args()
    folder = args.data / "reuters"
    rows = [json.loads(line) for line in gzip.decompress((folder / "docs.jsonl.gz").read_bytes()).splitlines()]
    titles = {one["id"]: one["title"] for one in map(json.loads, (folder / "topics.jsonl").read_text().splitlines())}
    largest = Counter(label for row in rows for label in row["labels"]).most_common(PROFILES)
    documents = [{name: row[name] for name in FIELDS if name in row} for row in rows[: args.documents]]
    with rig() as servers:
        for run, options in (with_a_kill, ()), (timed, ("--session-timeout", 60)):
            with servers.deployment("--feedback-wait", 3600, *options) as deployment:
                deployment.add_watchers()
                deployment.profiles(*({"id": label, "keywords": titles[label]} for label, _ in largest))
                reader = Reader(deployment, {row["id"]: row["labels"] for row in rows})
                reader.start()
                run(deployment, documents, reader)


if __name__ == "__main__":
    main()
