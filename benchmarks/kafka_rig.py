"""What the benchmarks of the worker share: real servers of their own, and streams of real text."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path
from uuid import uuid4

import orjson
from labelled_corpora import read_rows

from starsieve_agents.stack.kafka import LocalKafka
from starsieve_agents.stack.redis import LocalRedis

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from serving import eventually
from worker.deployment import Deployment

SHARDS = 8
STORY_WORDS = 60


class Rig:
    def __init__(self, folder: Path, kafka: LocalKafka, redis: LocalRedis) -> None:
        self.folder, self.kafka, self.redis = folder, kafka, redis

    def deployment(self, *options: object) -> Deployment:
        """A new one, whose workers have the default settings but for these."""
        return Deployment(self.folder, self.kafka.address, self.redis.url, f"b{uuid4().hex[:8]}", SHARDS, options)


@contextmanager
def rig(**broker_settings: object) -> Iterator[Rig]:
    with (
        tempfile.TemporaryDirectory() as name,
        LocalKafka(Path(name, "kafka"), settings=broker_settings) as kafka,
        LocalRedis(Path(name, "redis")) as redis,
    ):
        yield Rig(Path(name), kafka, redis)


def start_workers(deployment: Deployment, number: int) -> list:
    """Returns once they share the shards and have decided all that was sent."""
    workers = [deployment.worker().launch() for _ in range(number)]
    for worker in workers:
        worker.wait_until_ready()
    eventually(lambda: all(one.ready and one.metric("shards_owned") == SHARDS // number for one in workers))
    deployment.probe()
    return workers


def pour(deployment: Deployment, documents: Iterable[dict]) -> None:
    """With kcat, which is many times quicker than a worker."""
    command = ["kcat", "-P", "-b", deployment.kafka, "-t", deployment.topics.documents[0], "-X", "batch.size=65536"]
    subprocess.run(command, input=b"\n".join(map(orjson.dumps, documents)), check=True)


def story_workload(data: Path, profile_count: int) -> tuple[list[dict], Iterator[dict]]:
    """Narrow profiles, each made from the start of a story, and an endless stream in which one document in twenty is
    the end of such a story. The other documents come round again under new ids."""
    chance = random.Random(0)
    rows = [row for name in ("reuters", "20newsgroups") for row in read_rows(data, name) if row["text"]]
    chance.shuffle(rows)
    stories = [words for row in rows[::2] if len(words := row["text"].split()) >= STORY_WORDS]
    chosen = [stories[number % len(stories)] for number in range(profile_count)]

    def profile(number: int, words: list[str]) -> dict:
        start = words[: 2 * len(words) // 3]
        keywords = " ".join(chance.sample(sorted(start, key=len)[-20:], 5))
        return {"id": f"p{number}", "keywords": keywords, "examples": [" ".join(start)]}

    def stream() -> Iterator[dict]:
        for number, row in zip(count(), cycle(rows[1::2])):
            if number % 20:
                yield {"id": number, "title": row.get("title"), "text": row["text"]}
            else:
                words = chance.choice(chosen)
                yield {"id": number, "text": " ".join(words[len(words) // 3 :])}

    return [profile(number, words) for number, words in enumerate(chosen)], stream()
