"""A worker on real Kafka and Redis, with default settings. Servers, workers and clients share this machine.

throughput  a backlog through one worker, beside the same documents through one library Filter
four        the CPU time of the busiest of four workers beside that of a lone one
latency     from produce to a decision that a read_committed consumer sees, without and with clustering
failover    from a worker's start to /readyz, and from a worker's end until every shard decides again
"""

import argparse
import asyncio
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

import orjson
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from kafka_rig import Deployment, Rig, eventually, pour, rig, start_workers, story_workload

from starsieve import Filter

WARM_UP, BATCH = 5000, 500
RATE, SENDS_A_SECOND = 1000, 200


def prepared(deployment: Deployment, profiles: list[dict], warm_up: list[dict], workers: int) -> list:
    """The profiles come into a stream that is under way: while one is young, each is fitted again and again."""
    deployment.add_watchers()
    pour(deployment, warm_up)
    started = start_workers(deployment, workers)
    eventually(lambda: started[0].metric("documents_total") >= len(warm_up))
    deployment.profiles(*profiles)
    eventually(lambda: sum(worker.metric("profiles") for worker in started) >= len(profiles), 600)
    deployment.wait_for_snapshots()
    return started


def cpu_seconds(worker) -> float:
    return float(re.search(r"^process_cpu_seconds_total (\S+)", worker.http.get("/metrics").text, re.MULTILINE)[1])


def work_off(deployment: Deployment, workers: list, documents: list[dict]) -> tuple[float, float]:
    """Seconds until a backlog is decided and published, and the CPU seconds of the busiest worker."""
    goal, before = workers[0].metric("documents_total") + len(documents), list(map(cpu_seconds, workers))
    for worker in workers:
        worker.pause()
    pour(deployment, documents)
    began = time.perf_counter()
    for worker in workers:
        worker.resume()
    for worker in workers:
        while worker.metric("documents_total") < goal:
            time.sleep(0.25)
    tail = deployment.tail(deployment.topics.decisions)
    tail.consumer.seek_to_end()
    deployment.probe()
    return time.perf_counter() - began, max(cpu_seconds(one) - cpu for one, cpu in zip(workers, before, strict=True))


def through_library(sieve: Filter, documents: list[dict]) -> float:
    began = time.perf_counter()
    for start in range(0, len(documents), BATCH):
        sieve.process(documents[start : start + BATCH])
    return time.perf_counter() - began


def throughput(servers: Rig, args: argparse.Namespace) -> None:
    for count in args.profiles or [100, 1000, 10_000]:
        profiles, stream = story_workload(args.data, count)
        warm_up, sieve = list(islice(stream, WARM_UP)), Filter()
        through_library(sieve, warm_up)
        for profile in profiles:
            sieve.put_profile(profile)
        with servers.deployment("--no-clustering") as deployment:
            workers, rounds = prepared(deployment, profiles, warm_up, 1), []
            for _ in range(args.rounds):
                documents = list(islice(stream, args.documents))
                rounds.append((through_library(sieve, documents), *work_off(deployment, workers, documents)))
            library, worker, cpu = (median(column) for column in zip(*rounds, strict=True))
            each = workers[0].metric("deliveries_total") / workers[0].metric("documents_total")
            print(
                f"{count:7,} profiles: library {args.documents / library:6,.0f} documents/s, "
                f"worker {args.documents / worker:6,.0f} ({library / worker:.0%}), "
                f"{1e6 * cpu / args.documents:.0f} us of CPU and {each:.1f} deliveries a document, "
                f"Redis {deployment.redis.info('memory')['used_memory'] / 2**20:.0f} MB",
                flush=True,
            )
            deployment.empty_redis()


def four(servers: Rig, args: argparse.Namespace) -> None:
    for count in args.profiles or [1000]:
        costs = []
        for number in 1, 4:
            profiles, stream = story_workload(args.data, count)
            with servers.deployment("--no-clustering", "--session-timeout", 30) as deployment:
                workers = prepared(deployment, profiles, list(islice(stream, WARM_UP)), number)
                rounds = [
                    work_off(deployment, workers, list(islice(stream, args.documents))) for _ in range(args.rounds)
                ]
                costs.append(1e6 * median(cpu for _, cpu in rounds) / args.documents)
        print(
            f"{count:,} profiles: one worker {costs[0]:.0f} us a document, "
            f"the busiest of four {costs[1]:.0f} ({costs[1] / costs[0]:.2f} times)"
        )


async def delays(deployment: Deployment, stream: Iterator[dict], seconds: int) -> list[float]:
    """In milliseconds, from the moment at which each document is due."""
    found = []
    consumer = AIOKafkaConsumer(
        deployment.topics.decisions, bootstrap_servers=deployment.kafka, isolation_level="read_committed"
    )

    async def listen() -> None:
        async for record in consumer:
            found.append(1000 * (time.time() - orjson.loads(record.value)["meta"]["due"]))

    async with consumer, AIOKafkaProducer(bootstrap_servers=deployment.kafka, max_batch_size=2**20) as producer:
        listening, began = asyncio.create_task(listen()), time.time() + 0.5
        for turn in range(seconds * SENDS_A_SECOND):
            due = began + turn / SENDS_A_SECOND
            await asyncio.sleep(due - time.time())
            for document in islice(stream, RATE // SENDS_A_SECOND):
                await producer.send(deployment.topics.documents[0], orjson.dumps(document | {"meta": {"due": due}}))
        await asyncio.sleep(3)
        assert not listening.done(), listening.exception()
        listening.cancel()
    return found


def latency(servers: Rig, args: argparse.Namespace) -> None:
    for count in args.profiles or [1000]:
        for option in "--no-clustering", "--clustering":
            profiles, stream = story_workload(args.data, count)
            with servers.deployment(option) as deployment:
                (worker,) = prepared(deployment, profiles, list(islice(stream, WARM_UP)), 1)
                cpu = cpu_seconds(worker)
                percentiles = quantiles(asyncio.run(delays(deployment, stream, args.seconds)), n=100)
                print(
                    f"{count:,} profiles, {RATE:,} documents/s, {option}: p50 {percentiles[49]:.0f} ms, "
                    f"p99 {percentiles[98]:.0f} ms, {(cpu_seconds(worker) - cpu) / args.seconds:.2f} of a core, "
                    f"{worker.metric('windows_total'):.0f} windows",
                    flush=True,
                )


def failover(servers: Rig, args: argparse.Namespace) -> None:
    for count in args.profiles or [10_000]:
        profiles, stream = story_workload(args.data, count)
        seconds: dict[str, list[float]] = {"ready": [], "stop": [], "kill": []}
        with servers.deployment("--no-clustering") as deployment:
            workers = prepared(deployment, profiles, list(islice(stream, WARM_UP)), 1)
            for _ in range(args.rounds):
                workers[0].stop()
                began = time.perf_counter()
                workers[0].start()
                seconds["ready"].append(time.perf_counter() - began)
                for end in "stop", "kill":
                    other = deployment.worker().start()
                    eventually(lambda: workers[0].metric("profiles") < count)  # noqa: B023
                    pour(deployment, islice(stream, RATE))
                    began = time.perf_counter()
                    getattr(other, end)()
                    deployment.probe()
                    seconds[end].append(time.perf_counter() - began)
        print(f"{count:,} profiles:", ", ".join(f"{name} {median(times):.1f} s" for name, times in seconds.items()))


MEASURES = {measure.__name__: measure for measure in (throughput, four, latency, failover)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--measure", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--profiles", nargs="+", type=int)
    parser.add_argument("--documents", type=int, default=50_000, help="in a round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=40, help="of latency")
    args = parser.parse_args()
    with rig() as servers:
        for name in args.measure:
            MEASURES[name](servers, args)


if __name__ == "__main__":
    main()
