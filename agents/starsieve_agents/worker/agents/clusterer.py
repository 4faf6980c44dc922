"""Runs the periodic clusterer in a child process of shard 0's owner."""

import asyncio
import logging
import multiprocessing
from multiprocessing.connection import Connection

from aiokafka.errors import KafkaError
from redis import RedisError

from starsieve.errors import StarsieveError
from starsieve.windows.rules import WindowRules
from starsieve_agents.connections.admin import admin_client
from starsieve_agents.monitoring.logs import JsonFormatter, configure_logging
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.child import set_up_child
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import Catalogue

log = logging.getLogger(__name__)


async def keep_clustering(settings: WorkerSettings, rules: WindowRules, backend: Backend) -> None:
    """One of the leader's services. If the child fails or is slow, only the clusters wait."""
    context = multiprocessing.get_context("spawn")
    level = logging.getLevelName(log.getEffectiveLevel())
    as_json = any(isinstance(handler.formatter, JsonFormatter) for handler in logging.root.handlers)
    reports, reporter = context.Pipe(duplex=False)
    child = context.Process(target=_main, args=(settings, rules, reporter, level, as_json), daemon=True)
    with reports, reporter:
        child.start()
        try:
            while child.is_alive():
                await asyncio.sleep(0.2)
                while reports.poll():
                    if isinstance(report := reports.recv(), float):
                        backend.metrics.windows.inc()
                        backend.metrics.clustering_seconds.observe(report)
                    else:
                        backend.owner.progress.open_window = report
        finally:
            backend.owner.progress.open_window = None
            child.kill()
            child.join()
    raise StarsieveError(f"its process ended with status {child.exitcode}")


def _main(settings: WorkerSettings, rules: WindowRules, reporter: Connection, level: str, as_json: bool) -> None:
    from starsieve_agents.pipeline.clusterer.process import NICENESS
    from starsieve_agents.worker.agents.windows import WindowPublisher

    async def run() -> None:
        with admin_client(settings.kafka) as admin:
            catalogue = Catalogue(settings.kafka, [settings.topics.journal], admin)
            await catalogue.start()
            await WindowPublisher(settings, rules, catalogue, reporter.send).run()

    set_up_child(NICENESS)
    configure_logging(level, as_json)
    clients.quieten()
    try:
        asyncio.run(run())
    except (KafkaError, RedisError, TimeoutError, StarsieveError) as error:
        log.warning("The clusterer stops: %r", error)
        raise SystemExit(1) from None
