"""Runs the periodic clusterer in a child process of shard 0's owner."""

import asyncio
import logging
import multiprocessing
from collections import Counter
from multiprocessing.connection import Connection

from aiokafka.errors import KafkaError
from redis import RedisError

from starsieve.errors import StarsieveError
from starsieve.windows.cutter import Cursor
from starsieve.windows.rules import WindowRules
from starsieve_agents.connections.admin import admin_client
from starsieve_agents.monitoring.logs import JsonFormatter, configure_logging
from starsieve_agents.pipeline.backend import Backend
from starsieve_agents.pipeline.child import set_up_child
from starsieve_agents.worker.agents.window_reports import Clustered, Report, Working
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import Catalogue

MOST_DEATHS = 3  # over one window, which is then set aside

log = logging.getLogger(__name__)


class ClustererProcess:
    """If the child fails or is slow, only the clusters wait."""

    def __init__(self, settings: WorkerSettings, rules: WindowRules) -> None:
        self._settings, self._rules = settings, rules
        self._working_on: Cursor | None = None
        self._deaths: Counter[Cursor] = Counter()

    async def run(self, backend: Backend) -> None:
        """One of the leader's services."""
        context, self._working_on = multiprocessing.get_context("spawn"), None
        level = logging.getLevelName(log.getEffectiveLevel())
        as_json = any(isinstance(handler.formatter, JsonFormatter) for handler in logging.root.handlers)
        fatal = {window for window, deaths in self._deaths.items() if deaths >= MOST_DEATHS}
        reports, reporter = context.Pipe(duplex=False)
        arguments = self._settings, self._rules, fatal, reporter, level, as_json
        child = context.Process(target=_main, args=arguments, daemon=True)
        with reports, reporter:
            child.start()
            try:
                alive = True
                while alive:
                    await asyncio.sleep(0.2)
                    alive = child.is_alive()  # asked first, so that its last report is read
                    while reports.poll():
                        self._note(reports.recv(), backend)
            finally:
                backend.owner.progress.open_window = None
                child.kill()
                child.join()
        if self._working_on:
            self._deaths[self._working_on] += 1
        raise StarsieveError(f"its process ended with status {child.exitcode}")

    def _note(self, report: Report, backend: Backend) -> None:
        match report:
            case Working(window):
                self._working_on = window
            case Clustered(windows, set_aside, seconds):
                backend.metrics.windows.inc(windows)
                backend.metrics.dead_letters.inc(set_aside)
                for _ in range(windows):
                    backend.metrics.clustering_seconds.observe(seconds / windows)
            case _:
                backend.owner.progress.open_window = report


def _main(
    settings: WorkerSettings, rules: WindowRules, fatal: set[Cursor], reporter: Connection, level: str, as_json: bool
) -> None:
    from starsieve_agents.pipeline.clusterer.process import NICENESS
    from starsieve_agents.worker.agents.windows import WindowPublisher

    async def run() -> None:
        with admin_client(settings.kafka) as admin:
            catalogue = Catalogue(settings.kafka, [settings.topics.journal], admin)
            await catalogue.start()
            await WindowPublisher(settings, rules, catalogue, reporter.send, fatal).run()

    set_up_child(NICENESS)
    configure_logging(level, as_json)
    clients.quieten()
    try:
        asyncio.run(run())
    except (KafkaError, RedisError, TimeoutError, StarsieveError) as error:
        log.warning("The clusterer stops: %r", error)
        raise SystemExit(1) from None
