"""Buffers of bytes, how C is given them, and how work on them is shared out."""

import ctypes
import mmap
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Protocol, TypeAlias, TypeVar

Bytes = bytes | bytearray | memoryview
Address: TypeAlias = "bytes | ctypes._CArgObject"

BULK_BYTES = 1 << 20  # a chunk or message of less is not worth the hand-over to other threads
SHARED_BYTES = 256 << 10  # the least part of a message that is worth sharing out
LEASE_BYTES = 5 << 20  # holds any diff or message, sealed or not

_MOST_IDLE_LEASES = 16
_IDLE_SECONDS = 1.0
_Lease = ctypes.c_char * LEASE_BYTES
_idle_leases: deque[tuple[float, mmap.mmap]] = deque(maxlen=_MOST_IDLE_LEASES)  # after when each ended

Item = TypeVar("Item")
Result = TypeVar("Result")


class Spread(Protocol):
    """Does `work` on each item, perhaps on several at once, and returns the results in order when all are done."""

    def __call__(self, work: Callable[[Item], Result], items: Sequence[Item], /) -> list[Result]: ...


def one_by_one(work: Callable[[Item], Result], items: Sequence[Item], /) -> list[Result]:
    return list(map(work, items))


def address(data: Bytes) -> Address:
    """What ctypes passes as a pointer to `data`. It cannot borrow a read-only view, so that is copied."""
    if isinstance(data, bytes):
        return data
    view = memoryview(data)
    return bytes(view) if view.readonly or not view.nbytes else ctypes.byref(ctypes.c_char.from_buffer(view))


def scratch(size: int) -> tuple[memoryview, Address]:
    """A page-aligned buffer that takes memory only where it is used, and its address."""
    view = memoryview(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE))
    return view, address(view)


def lease() -> memoryview:
    """A page-aligned buffer with any content. It is used again once no view of it is left, as new pages are slow.

    The smallest view holds all of it, so copy what is to be kept for long.
    """
    try:
        _, memory = _idle_leases.pop()
    except IndexError:
        memory = mmap.mmap(-1, LEASE_BYTES, flags=mmap.MAP_PRIVATE)
    owner = _Lease.from_buffer(memory)
    weakref.finalize(owner, lambda: _idle_leases.append((monotonic(), memory)))
    return memoryview(owner).cast("B")


def free_idle_leases(now: float) -> None:
    """Call it now and then, so that a show does not keep what its loading took."""
    with suppress(IndexError):  # none is left
        while now - _idle_leases[0][0] >= _IDLE_SECONDS:
            _idle_leases.popleft()
