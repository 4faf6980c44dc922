"""Runs the periodic clusterer in a child process of shard 0's owner."""

import asyncio
import logging
import multiprocessing
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from aiokafka.errors import KafkaError
from redis import RedisError

from starsieve.errors import StarsieveError
from starsieve.windows.rules import WindowRules
from starsieve_agents.connections.secret import Secret
from starsieve_agents.monitoring.logs import JsonFormatter, configure_logging
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics import clients

LONGEST_PAUSE_SECONDS = 60

log = logging.getLogger(__name__)


async def supervise(
    settings: WorkerSettings, rules: WindowRules, journal: str, wanted: Callable[[], bool], metrics: Metrics
) -> None:
    """For ever: keep the child running while it is wanted. If it fails or is slow, only the clusters wait."""
    context = multiprocessing.get_context("spawn")
    level = logging.getLevelName(log.getEffectiveLevel())
    as_json = any(isinstance(handler.formatter, JsonFormatter) for handler in logging.root.handlers)
    pause = 1.0
    while True:
        while not wanted():
            await asyncio.sleep(0.2)
        reports, reporter = context.Pipe(duplex=False)
        child = context.Process(target=_main, args=(settings, rules, journal, reporter, level, as_json), daemon=True)
        child.start()
        started = time.monotonic()
        try:
            while wanted() and child.is_alive():
                await asyncio.sleep(0.2)
                while reports.poll():
                    metrics.windows.inc()
                    metrics.clustering_seconds.observe(reports.recv())
        finally:
            failed = not child.is_alive()
            child.kill()
            reports.close()
            reporter.close()
        await asyncio.to_thread(child.join)
        if failed:
            pause = 1.0 if time.monotonic() - started > LONGEST_PAUSE_SECONDS else min(2 * pause, LONGEST_PAUSE_SECONDS)
            log.warning("The clusterer ended with status %s, and starts again in %.0f s", child.exitcode, pause)
            await asyncio.sleep(pause)


def _main(
    settings: WorkerSettings, rules: WindowRules, journal: str, reporter: Connection, level: str, as_json: bool
) -> None:
    from starsieve_agents.pipeline.clusterer.process import set_up_child
    from starsieve_agents.worker.agents.windows import WindowPublisher

    set_up_child()
    for secret in (settings.kafka.password, settings.kafka.key_password, settings.redis.password):
        Secret(secret.reveal() if secret else "")  # masks it in this process's logs too
    configure_logging(level, as_json)
    clients.quieten()
    try:
        asyncio.run(WindowPublisher(settings, rules, journal, reporter.send).run())
    except (KafkaError, RedisError, TimeoutError, StarsieveError) as error:
        log.warning("The clusterer stops: %r", error)
        raise SystemExit(1) from None
