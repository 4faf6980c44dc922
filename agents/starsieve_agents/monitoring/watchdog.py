"""Ends a worker that makes no progress, so that it never idles while looking healthy."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

UNHEALTHY_SHARE = 1 / 3  # of the limit: /healthz fails well before the process ends
CHECK_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass
class Duty:
    """Work that must report progress, also when there is nothing to do."""

    name: str
    idle_seconds: float = 0.0
    cause: str | None = None  # the last error, to be shown if no progress follows

    def done(self) -> None:
        self.idle_seconds, self.cause = 0.0, None

    def stumbled(self, error: BaseException) -> None:
        """For an error after which the work is tried again."""
        cause = str(error) or repr(error)
        if cause != self.cause:
            log.warning("%s will be tried again: %s", self.name.capitalize(), cause)
        self.cause = cause


class Watchdog:
    def __init__(self, limit_seconds: float) -> None:
        self._limit = limit_seconds
        self._duties: list[Duty] = []
        self._counting = True
        self.pulse: Callable[[], object] = lambda: None  # while this changes, one long piece of work is going on

    def duty(self, name: str) -> Duty:
        self._duties.append(Duty(name))
        return self._duties[-1]

    @contextmanager
    def unlimited(self) -> Iterator[None]:
        """For work whose time grows with the state, such as loading it."""
        self._counting = False
        try:
            yield
        finally:
            self._counting = True

    def problem(self, share: float = UNHEALTHY_SHARE) -> str | None:
        stalled = [
            f"{duty.name} has made no progress for {duty.idle_seconds:.0f} s"
            + (f" ({duty.cause})" if duty.cause else "")
            for duty in self._duties
            if duty.idle_seconds > self._limit * share
        ]
        return "; ".join(stalled) or None

    def watch(self, give_up: Callable[[str], None]) -> None:
        """From a thread, which also works when the event loop is stuck."""
        threading.Thread(target=self._watch, args=(give_up,), name="watchdog", daemon=True).start()

    def _watch(self, give_up: Callable[[str], None]) -> None:
        pulse = self.pulse()
        while not (problem := self.problem(share=1)):
            time.sleep(CHECK_SECONDS)
            before, pulse = pulse, self.pulse()
            if self._counting and pulse == before:
                for duty in self._duties:
                    # Counted, not read from the clock: time in which the whole process was paused is no stall.
                    duty.idle_seconds += CHECK_SECONDS
        give_up(problem)
