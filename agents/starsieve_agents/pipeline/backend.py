"""What the HTTP API needs of a deployment. `serve` provides it on SQLite, and a worker on Kafka and Redis."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from starsieve.errors import StarsieveError
from starsieve.filtering.engine import Filter
from starsieve.filtering.reports import Summary
from starsieve_agents.pipeline.history import History
from starsieve_agents.pipeline.ingest import Ingest
from starsieve_agents.pipeline.journal import Event
from starsieve_agents.pipeline.operations import ProcessStatus
from starsieve_agents.pipeline.questions import Answer, Question

Result = TypeVar("Result")


class Unavailable(StarsieveError):
    """The deployment cannot answer now. Trying again later is safe."""


class Backend(Protocol):
    """Every answer covers the whole system, whichever process gives it. Any coroutine may raise Unavailable."""

    ingest: Ingest
    history: History

    async def submit(self, events: Sequence[Event]) -> None:
        """Journal the events in order. On return they are durable, and reads through this process reflect them."""

    async def ask(self, question: Question[Answer]) -> Answer:
        """Raises what the question's `answer` raises."""

    def leads(self) -> bool:
        """Whether this is the one process that runs the services. Never blocks."""

    async def inspect(self, profile_id: str | None, read: Callable[[Filter], Result]) -> Result:
        """Call `read`, which changes nothing, off the event loop and with the filter to itself.

        The filter holds the common state, and the named profile if there is one.
        """

    async def summaries(self) -> list[Summary]:
        """Every profile, in any order. The counts may be a few seconds old."""

    async def processes(self) -> list[ProcessStatus]:
        """The status of every live process, this one first."""

    def problem(self) -> str | None:
        """Why this process is making no progress, if it is not. Never blocks."""

    def ready(self) -> bool:
        """Whether its state is loaded. Never blocks."""
