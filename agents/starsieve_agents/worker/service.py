"""Puts a worker together, runs it, and ends it."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn
from uuid import uuid4

from aiokafka.errors import InconsistentGroupProtocolError, KafkaError
from kafka import KafkaAdminClient

from starsieve.errors import StarsieveError
from starsieve.filtering.engine import warm_up
from starsieve.windows.rules import WindowRules
from starsieve_agents.connections.admin import admin_client
from starsieve_agents.connections.errors import ServerError
from starsieve_agents.http.api.server import HttpServer
from starsieve_agents.http.api.settings import HttpSettings
from starsieve_agents.http.organiser.shelf import erase_everywhere
from starsieve_agents.http.services import services
from starsieve_agents.monitoring.metrics import Metrics
from starsieve_agents.monitoring.watchdog import Watchdog
from starsieve_agents.pipeline.deciding.owner import ShardOwner
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.registry.redis import RedisRegistry
from starsieve_agents.pipeline.services import run_on_leader
from starsieve_agents.worker import preflight
from starsieve_agents.worker.agents.app import declare_agents, profiles_table
from starsieve_agents.worker.agents.clusterer import ClustererProcess
from starsieve_agents.worker.agents.ingest import Intake
from starsieve_agents.worker.agents.offsets import FirstStart, GroupOffsets, first_starts
from starsieve_agents.worker.compat.faust_internals import WorkerApp
from starsieve_agents.worker.history.cache import TopicHistory
from starsieve_agents.worker.queries.backend import WorkerBackend
from starsieve_agents.worker.queries.peers import Peers
from starsieve_agents.worker.registry_copy import RegistryCopy
from starsieve_agents.worker.settings import WorkerSettings
from starsieve_agents.worker.shards.output import KafkaOutput
from starsieve_agents.worker.topics import clients
from starsieve_agents.worker.topics.catalogue import Catalogue
from starsieve_agents.worker.topics.journal import KafkaJournal
from starsieve_agents.worker.topics.sender import Sender

STOP_SECONDS = 8  # for each stage of a clean stop
HANDOVER_SECONDS = 2

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self, settings: WorkerSettings, ingest: Ingest, catalogue: Catalogue, starts: dict[str, FirstStart]
    ) -> None:
        self._settings, topics = settings, settings.topics
        self._tasks: set[asyncio.Task[Any]] = set()
        self._ended: asyncio.Future[BaseException | None] = asyncio.get_running_loop().create_future()
        name = f"{socket.gethostname()}:{os.getpid()}"
        token, metrics = f"{name}:{uuid4().hex[:8]}", Metrics()

        self._app = app = WorkerApp(settings)
        self._registry = RedisRegistry(settings.redis, topics.prefix)
        self._history = TopicHistory(settings, catalogue, self._registry)
        journal = KafkaJournal(catalogue, topics.journal)
        self._store = profiles_table(app, catalogue, metrics, token)
        output = KafkaOutput(settings, catalogue, self._history.forget_everywhere)
        self._owner = owner = ShardOwner(
            journal,
            self._store,
            output,
            metrics,
            Watchdog(settings.stall_seconds),
            settings.shards,
            settings.snapshot_seconds,
        )
        self._intake = Intake(app, ingest, catalogue, GroupOffsets(app, catalogue, starts, journal.id), owner)
        declare_agents(app, self._intake, owner, catalogue)
        self._peers = Peers(settings.redis, topics.prefix, journal.id, token)
        self._backend = WorkerBackend(
            name,
            owner,
            ingest,
            self._history,
            self._registry,
            self._intake,
            Sender(catalogue, topics.profiles),
            self._peers,
        )

    async def run(self, http: HttpSettings, windows: WindowRules | None) -> None:
        """Returns after SIGTERM or SIGINT. Raises whatever has stopped a part of the worker."""
        backend = self._backend
        if http.dashboard.libraries:
            self._owner.erase_elsewhere = partial(erase_everywhere, http.dashboard.libraries)
        server = HttpServer(backend, http, backend.metrics)
        self._spawn(server.run())
        await asyncio.to_thread(warm_up, lambda: log.info("Compiling the filter's kernels; this happens once"))
        await asyncio.gather(self._intake.start(), self._history.start())
        gc.freeze()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._end)
        self._owner.watchdog.watch(_exit_with, unless=self._store.holds_last_copy)
        self._owner.watchdog.guard_the_interpreter()
        if http.token:
            self._spawn(RegistryCopy(self._registry, self._owner, http.token, self._settings.topics.prefix).keep())
        deciding = self._spawn(self._owner.run())
        for work in (
            self._run_faust(),
            self._store.write_behind(),
            self._peers.serve(backend.reply),
            self._registry.keep(),
        ):
            self._spawn(work)
        self._spawn(self._history.keep())
        clusterer = {"Clustering": ClustererProcess(self._settings, windows).run} if windows else {}
        followers = [
            self._spawn(self._intake.keep_offsets()),
            self._spawn(run_on_leader(backend, services(http) | clusterer)),
        ]
        try:
            if error := await self._ended:
                raise error
        finally:
            log.info("Stopping")
            server.stop()
            for follower in followers:
                follower.cancel()
            # The decider first: once the group has moved on, it would be fenced in the middle of a transaction.
            self._owner.stop()
            await _at_most(STOP_SECONDS, asyncio.shield(deciding), self._intake.commit())
            # The next owner loads a snapshot sooner than it replays the journal, but a slow Redis must not hold it up.
            saving = asyncio.create_task(self._store.flush())
            await asyncio.wait([saving], timeout=HANDOVER_SECONDS)
            await _at_most(STOP_SECONDS, self._app.stop(), saving, self._history.flush())
            if self._store.holds_last_copy():
                log.error("Redis has lost state and refuses it back: it now lasts only as far as the journal reaches")

    async def _run_faust(self) -> None:
        starting = self._spawn(self._app.start())
        while not self._app.crashed:
            await asyncio.sleep(0.2)
        starting.cancel()
        raise self._app.crash_reason or StarsieveError("Faust has stopped")

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """An error in it ends the worker."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            self._end(task.exception())

    def _end(self, error: BaseException | None = None) -> None:
        if not self._ended.done():
            self._ended.set_result(error)


def run_worker(settings: WorkerSettings, ingest: Ingest, http: HttpSettings, windows: WindowRules | None) -> NoReturn:
    """Ends the process itself: Faust's threads could keep a failed one alive."""
    clients.quieten()
    if sys.platform != "win32":
        signal.signal(signal.SIGUSR2, signal.SIG_IGN)
    sys.setswitchinterval(0.001)  # a transaction's round trips each wait this long for the engine's thread
    with admin_client(settings.kafka) as admin:
        try:
            asyncio.new_event_loop().run_until_complete(_run(settings, ingest, http, windows, admin))
        except InconsistentGroupProtocolError:
            _exit_with(preflight.OTHER_VERSION)
        except (StarsieveError, KafkaError) as error:
            _exit_with(str(error))
        except KeyboardInterrupt:
            pass
        except Exception as error:
            log.exception("Unexpected error")
            _exit_with(repr(error))
        os._exit(0)


async def _run(
    settings: WorkerSettings, ingest: Ingest, http: HttpSettings, windows: WindowRules | None, admin: KafkaAdminClient
) -> None:
    with settings.redis.connect() as redis:
        preflight.check_redis(settings.redis, redis)
        try:
            async with asyncio.timeout(settings.stall_seconds):
                catalogue = await preflight.open_catalogue(settings, admin)
                await preflight.check_shard_count(settings, catalogue)
                await preflight.check_journal(settings, catalogue)
                starts = await first_starts(settings, catalogue, redis)
        except TimeoutError:
            raise ServerError(f"Kafka at {settings.kafka.servers} does not answer: try `starsieve doctor`") from None
    await preflight.check_group(settings, admin)
    worker = Worker(settings, ingest, catalogue, starts)
    await worker.run(http, windows)


async def _at_most(seconds: float, *work: Any) -> None:
    """A stop goes on whatever fails in it: nothing depends on its being clean."""
    with suppress(TimeoutError):
        for result in await asyncio.wait_for(asyncio.gather(*work, return_exceptions=True), seconds):
            if isinstance(result, Exception):
                log.debug("While stopping: %r", result)


def _exit_with(cause: str) -> NoReturn:
    advice = ": grant the ACLs that `starsieve topics` prints" if "AuthorizationFailed" in cause else ""
    log.error("The worker stops: %s%s", cause, advice)
    os._exit(1)
