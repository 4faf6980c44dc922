"""Batches from a source that may fall silent, such as a pipe from `tail -f`."""

from collections.abc import Callable, Iterable, Iterator
from threading import Condition, Thread
from typing import Generic, TypeVar

Item = TypeVar("Item")


def full_batches(items: Iterable[Item], share: Callable[[Item], float]) -> Iterator[list[Item]]:
    """`share` says how much of a batch an item takes."""
    batch: list[Item] = []
    filled = 0.0
    for item in items:
        batch.append(item)
        if (filled := filled + share(item)) >= 1:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


class PromptBatches(Generic[Item]):
    """Each has what came while the last was in use. A thread reads ahead, since Windows cannot poll a pipe."""

    def __init__(self, items: Iterable[Item], share: Callable[[Item], float]) -> None:
        self._items, self._share = items, share
        self._changed = Condition()
        self._batch: list[Item] = []
        self._filled = 0.0
        self._ended = False
        self._error: BaseException | None = None

    def __iter__(self) -> Iterator[list[Item]]:
        Thread(target=self._read_ahead, daemon=True).start()
        while batch := self._take():
            yield batch
        if self._error:
            raise self._error

    def _take(self) -> list[Item]:
        with self._changed:
            while not (self._batch or self._ended):
                self._changed.wait(0.5)  # on Windows, a wait without a limit cannot be interrupted
            batch, self._batch, self._filled = self._batch, [], 0
            self._changed.notify()
            return batch

    def _read_ahead(self) -> None:
        try:
            for item in self._items:
                with self._changed:
                    self._batch.append(item)
                    self._filled += self._share(item)
                    self._changed.notify()
                    self._changed.wait_for(lambda: self._filled < 1)
        except BaseException as error:
            self._error = error
        with self._changed:
            self._ended = True
            self._changed.notify()
