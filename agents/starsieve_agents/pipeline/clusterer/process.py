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
            return self._child.call(cluster_window, window, k, history)
        except BrokenProcessPool:
            return self._child.call(cluster_window, window, k, history)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.close()
