"""Cluster in a process of its own, so that decisions never wait for the interpreter's lock."""

from concurrent.futures.process import BrokenProcessPool
from typing import Self

from starsieve.windows.cutter import Window
from starsieve.windows.messages import ClusterMessage
from starsieve.windows.publishing import cluster_window
from starsieve.windows.tracking import History
from starsieve_agents.pipeline.child import ChildProcess

NICENESS = 10  # every other process goes first


class ClusteringProcess:
    """Call it like `cluster_window`."""

    def __init__(self) -> None:
        self._child = ChildProcess(NICENESS)

    def __call__(self, window: Window, k: int | None, history: History) -> tuple[list[ClusterMessage], History]:
        """If the process has died, the window is tried once more in a new one."""
        try:
            return self._attempt(window, k, history)
        except BrokenProcessPool:
            return self._attempt(window, k, history)

    def _attempt(self, window: Window, k: int | None, history: History) -> tuple[list[ClusterMessage], History]:
        try:
            return self._child.call(cluster_window, window, k, history)
        except BrokenProcessPool:
            if self._child.was_terminated:  # that is not the window's fault, and must not set it aside
                raise ChildProcessError("the clustering process was told to stop") from None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.close()
