"""aiokafka raises on a header whose name is not UTF-8, on every fetch, and so never gets past its record."""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer import fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import _MemoryRecordsPy


class Undecodable(str):
    """Such a name, with escapes for its stray bytes."""


class _Buffer(bytearray):
    """aiokafka's parser decodes slices of it, and only the names of headers."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return _Buffer(found) if isinstance(index, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        try:
            return super().decode()
        except UnicodeDecodeError:
            return Undecodable(super().decode(errors="backslashreplace"))


class _Batch:
    """The compiled parser's batch. The one in Python, ten times slower, reads what that cannot."""

    def __init__(self, compiled: Any, data: memoryview) -> None:
        self._compiled, self._data = compiled, data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compiled, name)

    def __iter__(self) -> Iterator[Any]:
        try:
            return iter(list(self._compiled))
        except UnicodeDecodeError:
            batch: Any = iter(_DefaultRecordBatchPy(self._data))
            batch._buffer = _Buffer(batch._buffer)
            return iter(list(batch))


class _Batches(_MemoryRecordsPy):  # type: ignore[misc]
    def next_batch(self) -> Any:
        data, batch = self._next_slice, super().next_batch()
        return batch if batch.is_control_batch else _Batch(batch, data)


fetcher.MemoryRecords = _Batches
