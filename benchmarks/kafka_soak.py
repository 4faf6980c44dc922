"""A million documents through one worker, with ever new words and ids: do memory, Redis and disk level off?

They come 50,000 at once, so the worker is always behind. Kafka keeps 200 MB of each topic, in place of a week.
"""

import argparse
import random
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil
from kafka.admin import ConfigResource
from kafka_rig import pour, rig, start_workers, story_workload

STEP, NEW_WORDS, JUDGEMENTS = 50_000, 10, 200
MEGABYTE = 2**20
BROKER = {"log.segment.bytes": 8 * MEGABYTE, "log.retention.check.interval.ms": 1000, "log.segment.delete.delay.ms": 0}
BROKER |= {"log.initial.task.delay.ms": 0}


def size(folder: Path) -> int:
    """Without Kafka's index files, which are sparse."""
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size if path.suffix in (".log", ".aof", ".rdb") else 0
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--profiles", type=int, default=1000)
    args = parser.parse_args()
    chance, (profiles, stream) = random.Random(0), story_workload(args.data, args.profiles)

    def with_new_words(document: dict) -> dict:
        words = " ".join(f"w{chance.getrandbits(48):x}" for _ in range(NEW_WORDS))
        return document | {"text": f"{document['text']} {words}"}

    with rig(**BROKER) as servers, servers.deployment() as deployment:
        topics = deployment.topics
        kept = {topics.documents[0]: 8, topics.decisions: 8, topics.journal: 1, topics.history: 1}
        for topic, partitions in kept.items():
            retention = {"retention.bytes": str(200 * MEGABYTE // partitions)}
            deployment.admin.alter_configs([ConfigResource("TOPIC", topic, retention)])
        deployment.add_watchers()
        deployment.profiles(*profiles)
        (worker,) = start_workers(deployment, 1)
        process, decisions = psutil.Process(worker.process.pid), deployment.tail(topics.decisions)
        print("documents  seconds  MB: worker  clusterer  Redis  Redis's disk  Kafka's disk")
        began, step = time.perf_counter(), min(STEP, args.documents)
        for done in range(step, args.documents + 1, step):
            pour(deployment, map(with_new_words, islice(stream, step)))
            while worker.metric("documents_total") < done:
                time.sleep(0.2)
            for partition, end in decisions.consumer.end_offsets(decisions.partitions).items():
                decisions.consumer.seek(partition, max(0, end - JUDGEMENTS))
            decisions.records.clear()
            latest = [one for one in deployment.decisions() if one["profile_id"].startswith("p")][-JUDGEMENTS:]
            judged = [
                {"profile_id": one["profile_id"], "doc_id": one["doc_id"], "relevant": one["doc_id"] % 20 == 0}
                for one in latest
                if isinstance(one["doc_id"], int)
            ]
            deployment.send(topics.feedback, *judged)
            sizes = [
                process.memory_info().rss,
                max((child.memory_info().rss for child in process.children()), default=0),
                deployment.redis.info("memory")["used_memory"],
                size(servers.redis.folder),
                size(servers.kafka.folder),
            ]
            print(
                f"{done:9,} {time.perf_counter() - began:8.0f}",
                *(f"{one / MEGABYTE:10.0f}" for one in sizes),
                flush=True,
            )


if __name__ == "__main__":
    main()
