"""Threads for bulk data. They start when they are first needed, and work in code that releases the GIL."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

from glwall.protocol.prctl import name_thread

LARGEST_CREW = 4  # more would wait for the GIL and for memory

Item = TypeVar("Item")
Result = TypeVar("Result")
_Tasks = SimpleQueue[Callable[[], None] | None]


def named_threads(name: str, count: int = 1) -> ThreadPoolExecutor:
    """A single thread does its jobs in order."""
    return ThreadPoolExecutor(count, name, name_thread, (name,))


class Crew:
    """A `Spread` over several threads, for one caller at a time. It uses no futures, which cost as much as a block."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._most = min(LARGEST_CREW, len(os.sched_getaffinity(0)))
        self._started = 0
        self._tasks: _Tasks = SimpleQueue()

    def __call__(self, work: Callable[[Item], Result], items: Sequence[Item], /) -> list[Result]:
        if len(items) < 2:
            return list(map(work, items))
        untaken = enumerate(items)
        results: dict[int, Result] = {}
        outcomes: SimpleQueue[Exception | None] = SimpleQueue()

        def take_items() -> None:
            try:
                for index, item in untaken:
                    results[index] = work(item)
            except Exception as error:
                outcomes.put(error)
            else:
                outcomes.put(None)

        size = min(self._most, len(items))
        while self._started < size:
            threading.Thread(target=_serve, args=(self._name, self._tasks), name=self._name, daemon=True).start()
            weakref.finalize(self, self._tasks.put, None)
            self._started += 1
        for _ in range(size):
            self._tasks.put(take_items)
        for error in [outcomes.get() for _ in range(size)]:  # all must be out of the caller's buffers first
            if error:
                raise error
        return [results[index] for index in range(len(items))]


def _serve(name: str, tasks: _Tasks) -> None:
    name_thread(name)
    while task := tasks.get():
        task()
        del task  # it holds the caller's buffers
