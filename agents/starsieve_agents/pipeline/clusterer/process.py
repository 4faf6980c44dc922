"""Cluster in a process of its own, so that decisions never wait for the interpreter's lock."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait
from typing import Self

from threadpoolctl import threadpool_limits

from starsieve.windows.cutter import Window
from starsieve.windows.messages import ClusterMessage
from starsieve.windows.publishing import cluster_window
from starsieve.windows.tracking import History

NICENESS = 10


class ClusteringProcess:
    """Call it like `cluster_window`. The process starts with the first window, and ends when its parent does."""

    def __init__(self) -> None:
        self._pool = _new_pool()

    def __call__(self, window: Window, k: int | None, history: History) -> tuple[list[ClusterMessage], History]:
        """If the process has died, the window is tried once more in a new one."""
        try:
            return self._pool.submit(cluster_window, window, k, history).result()
        except BrokenProcessPool:
            self._pool = _new_pool()
            return self._pool.submit(cluster_window, window, k, history).result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=set_up_child)


def set_up_child() -> None:
    """Keep to one core, let every other process go first, and end with the parent."""
    os.nice(NICENESS)
    threadpool_limits(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent does the stopping
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(0)
