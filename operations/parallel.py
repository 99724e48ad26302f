"""One job for every node, all at once."""

from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import TypeVar

_MOST_AT_ONCE = 200  # an SSH session takes three descriptors, and a process is usually allowed 1,024

Item = TypeVar("Item")
Result = TypeVar("Result")


def for_each(items: Sequence[Item], job: Callable[[Item], Result]) -> list[Result]:
    # Unlike an executor's, these threads do not hold up Ctrl-C.
    with ThreadPool(max(1, min(len(items), _MOST_AT_ONCE))) as pool:
        return pool.map(job, items, chunksize=1)
