"""A child process for work that must not hold up, or bring down, the process that decides."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnProcess
from pathlib import Path
from typing import Any, TypeVar, cast

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


class ChildProcess:
    """It starts with the first call, starts again after it has died, and ends when its parent does."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness, self._turn = niceness, threading.Lock()
        self._process: SpawnProcess | None = None

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """One call at a time. Raises what the function raises, or BrokenProcessPool if the process dies over it."""
        with self._turn:
            if self._process is None or not self._process.is_alive():
                self._pipe, theirs = multiprocessing.Pipe()
                self._process = SpawnProcess(target=_serve, args=(theirs, self._niceness), daemon=True)
                with theirs:
                    self._process.start()
            try:
                self._pipe.send((function, arguments))
                result, error = self._pipe.recv()
            except (EOFError, ConnectionError):
                self.close()
                raise BrokenProcessPool("the child process has died") from None
        if error:
            raise error
        return cast(Result, result)

    @property
    def was_terminated(self) -> bool:
        """Asked to end, as a whole process group is when its service stops."""
        return self._process is not None and self._process.exitcode == -signal.SIGTERM

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()


def _serve(pipe: Connection, niceness: int) -> None:
    set_up_child(niceness)
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = pipe.recv()
            try:
                pipe.send((function(*arguments), None))
            except Exception as error:
                pipe.send((None, error))


def set_up_child(niceness: int) -> None:
    """Keep to one core, and end with the parent."""
    if sys.platform != "win32":
        os.nice(niceness)
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent does the stopping
    threading.Thread(target=_end_with_parent, daemon=True).start()


def capped(seconds: float, memory: int, function: Callable[..., Result], *arguments: Any) -> Result:
    """Call it in the child. Past this much processor time the kernel ends the process, even inside a C library."""
    if sys.platform == "win32":
        return function(*arguments)
    import resource

    _, most = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux" and most == resource.RLIM_INFINITY:
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + memory, most))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return function(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(0)
