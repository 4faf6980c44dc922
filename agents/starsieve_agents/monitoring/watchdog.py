"""Notices a process that makes no progress, so that it never idles while looking healthy."""

import faulthandler
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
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
    excuses: int = 0

    def done(self) -> None:
        self.idle_seconds, self.cause = 0.0, None

    @contextmanager
    def excused(self) -> Iterator[None]:
        """For a step that has a limit of its own, or whose time grows with the state."""
        self.excuses += 1
        try:
            yield
        finally:
            self.excuses -= 1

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
        self._everything = Duty("everything")
        self._complaints: dict[str, tuple[str, float]] = {}
        self._closed = threading.Event()
        self.pulse: Callable[[], object] = lambda: None  # while this changes, one long piece of work is going on

    def duty(self, name: str) -> Duty:
        self._duties.append(Duty(name))
        return self._duties[-1]

    def unlimited(self) -> AbstractContextManager[None]:
        """Excuses every duty, for a step that they all wait for."""
        return self._everything.excused()

    def complain(self, part: str, fault: str | None) -> None:
        """For work that is done on demand. Its fault shows until it is taken back with None, or has grown old."""
        self._complaints[part] = fault or "", time.monotonic() + self._limit * UNHEALTHY_SHARE

    def problem(self) -> str | None:
        faults = [fault for fault, until in self._complaints.copy().values() if fault and time.monotonic() < until]
        return "; ".join(self._stalled(UNHEALTHY_SHARE) + faults) or None

    def watch(self, give_up: Callable[[str], None] | None = None, unless: Callable[[], bool] = lambda: False) -> None:
        """From a thread, which also works when the event loop is stuck."""
        threading.Thread(target=self._watch, args=(give_up, unless), name="watchdog", daemon=True).start()

    def guard_the_interpreter(self) -> None:
        """A C library that never lets go of the interpreter stops the watchdog too. Then the kernel ends the process.

        Its timer counts processor time, so it does not run while the whole process is paused.
        """
        if sys.platform == "win32":
            return

        def keep_winding() -> None:
            while not self._closed.wait(CHECK_SECONDS):
                signal.setitimer(signal.ITIMER_PROF, 0 if self._everything.excuses else self._limit)

        faulthandler.register(signal.SIGPROF, chain=True)  # says where every thread stands
        threading.Thread(target=keep_winding, name="watchdog's timer", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _stalled(self, share: float) -> list[str]:
        return [
            f"{duty.name} has made no progress for {duty.idle_seconds:.0f} s"
            + (f" ({duty.cause})" if duty.cause else "")
            for duty in self._duties
            if duty.idle_seconds > self._limit * share
        ]

    def _watch(self, give_up: Callable[[str], None] | None, unless: Callable[[], bool]) -> None:
        pulse = self.pulse()
        while not self._closed.wait(CHECK_SECONDS):
            before, pulse = pulse, self.pulse()
            for duty in self._duties:
                if not (self._everything.excuses or duty.excuses) and pulse == before:
                    # Counted, not read from the clock: time in which the whole process was paused is no stall.
                    duty.idle_seconds += CHECK_SECONDS
            if give_up and (stalled := self._stalled(1)) and not unless():
                give_up("; ".join(stalled))
                return
