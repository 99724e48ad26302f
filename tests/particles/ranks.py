"""Ranks as threads, for properties that need hundreds of runs. test_viewer.py has real ranks."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import Any, TypeVar

from glwall.parts import Part

Result = TypeVar("Result")


class _ThreadPart(Part):
    def __init__(self, index: int, table: list[Any], barrier: Barrier) -> None:
        super().__init__(index, len(table))
        self._table, self._barrier = table, barrier
        self.rows_sent = 0

    def gather(self, value: Any) -> list[Any]:
        self._table[self.index] = value
        self._barrier.wait()
        values = list(self._table)
        self._barrier.wait()
        return values

    def share(self, value: Any) -> Any:
        return self.gather(value)[0]

    def exchange(self, arrays: Sequence[Any]) -> list[Any]:
        self.rows_sent += sum(len(array) for rank, array in enumerate(arrays) if rank != self.index)
        return [sent[self.index] for sent in self.gather([array.copy() for array in arrays])]


def on_ranks(count: int, work: Callable[[Any], Result]) -> list[Result]:
    table, barrier = [None] * count, Barrier(count, timeout=60)
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, [_ThreadPart(index, table, barrier) for index in range(count)]))
