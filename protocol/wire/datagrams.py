"""How a block lies in datagrams.

Each datagram is a 64-bit header, as in pieces.h, and one piece of a block. The pieces that one GSO send carries are a
*batch*. They leave from where they lie, and are gathered with one copy.
"""

import ctypes
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from operator import itemgetter
from struct import Struct
from typing import NamedTuple

from glwall.protocol.codec.buffers import SHARED_BYTES, Address, Bytes, Spread, address, scratch
from glwall.protocol.wire.c_api import JUMBO_SHIFT, LENGTH_SHIFT, MOST_RUNS, NUMBER_SHIFT, PieceLimits, PieceRun, load

PLAIN_DATAGRAM = 1472  # fills an Ethernet frame
SMALLEST_DATAGRAM = 548
LARGEST_DATAGRAM = 8972  # fills a jumbo frame
MOST_ARRIVED_BYTES = 9 << 20  # at once

_HEADER = Struct("<Q")
_RUN = Struct("=QIII12x")  # a PieceRun
_BLOCK_NUMBERS = 1 << 64 - NUMBER_SHIFT  # in a header they wrap round
_LENGTHS = 1 << NUMBER_SHIFT - LENGTH_SHIFT
_INDEXES = 1 << JUMBO_SHIFT
_PIECES_IN_BATCH = 44
_LONGEST_BATCH = _PIECES_IN_BATCH * (PLAIN_DATAGRAM - _HEADER.size)
_MOST_PIECES = 64  # a HOLE has a bit for each
_MOST_BATCHES = 4
_COPYING_JOBS = 4
_LEAST_BLOCKS_IN_WINDOW = 16  # by their length


@cache
def _cutter(size: int, count: int) -> Callable[[memoryview], tuple[memoryview, ...]]:
    """With no Python for each piece. `count` is at least 2."""
    return itemgetter(*(slice(start, start + size) for start in range(0, count * size, size)))


class DatagramLayout:
    def __init__(self, datagram_bytes: int = PLAIN_DATAGRAM, window: int = 0) -> None:
        """In a large window a block may have several batches, which saves work for each."""
        if not SMALLEST_DATAGRAM <= datagram_bytes <= LARGEST_DATAGRAM:
            raise ValueError(f"datagrams of {datagram_bytes} bytes are out of range")
        self.datagram_bytes = datagram_bytes
        self.is_jumbo = datagram_bytes > PLAIN_DATAGRAM
        self.piece_bytes = datagram_bytes - _HEADER.size
        self._batch_pieces = min(_PIECES_IN_BATCH, _LONGEST_BATCH // self.piece_bytes)
        self.batch_bytes = self._batch_pieces * self.piece_bytes
        batches = min(_MOST_PIECES // self._batch_pieces, window // _LEAST_BLOCKS_IN_WINDOW // self.batch_bytes)
        self.longest_block = max(1, min(batches, _MOST_BATCHES)) * self.batch_bytes

    def count(self, length: int) -> int:
        return -(-length // self.piece_bytes)

    def cost(self, length: int) -> int:
        """A safe guess at what a block takes from a receive buffer: the kernel charges for whole allocations.

        That of plain datagrams also covers jumbo ones.
        """
        return length * 3 // 2 + 900 * -(-length // self.piece_bytes)

    def cut(self, encrypted: Bytes) -> Sequence[Bytes]:
        count = self.count(len(encrypted))
        return _cutter(self.piece_bytes, count)(memoryview(encrypted)) if count > 1 else [encrypted]

    def batches(self, block: int, encrypted: Bytes) -> list[list[Bytes]]:
        """Each is headers and pieces in turn."""
        header = block % _BLOCK_NUMBERS << NUMBER_SHIFT | len(encrypted) << LENGTH_SHIFT | self.is_jumbo << JUMBO_SHIFT
        if len(encrypted) <= self.piece_bytes:
            return [[_HEADER.pack(header), encrypted]]
        pieces = self.cut(encrypted)
        parts: list[Bytes] = [b""] * (2 * len(pieces))
        parts[::2] = map(_HEADER.pack, range(header, header + len(pieces)))
        parts[1::2] = pieces
        step = 2 * self._batch_pieces
        return [parts[start : start + step] for start in range(0, len(parts), step)]


class Arrivals(NamedTuple):
    """Each is one datagram, or several that GRO has joined, in a slot of its own."""

    slots: memoryview
    stride: int
    sizes: "array[int]"

    def joined(self) -> bytes:
        return b"".join(self.slots[index * self.stride :][:size] for index, size in enumerate(self.sizes))


# Consecutive pieces of one block, not yet authenticated: its number, length and layout; the first piece's index, their
# count and their bytes.
Run = tuple[int, int, DatagramLayout, int, int, memoryview]


class Layouts:
    """Those of one show. Each block has one or the other, and its headers say which."""

    def __init__(self, plain: DatagramLayout | None = None, jumbo: DatagramLayout | None = None) -> None:
        self.plain = plain or DatagramLayout()
        self.jumbo = jumbo
        present = filter(None, (self.plain, jumbo))
        limits = [PieceLimits(piece_bytes=each.piece_bytes, longest_block=each.longest_block) for each in present]
        self._limits = (PieceLimits * 2)(*limits)

    @cached_property
    def _room(self) -> tuple[memoryview, Address, "ctypes.Array[PieceRun]", memoryview]:
        runs = (PieceRun * MOST_RUNS)()
        return *scratch(MOST_ARRIVED_BYTES), runs, memoryview(runs).cast("B")

    def runs(self, arrivals: Arrivals, oldest: int, spread: Spread) -> Iterator[Run]:
        """They last until the next call. Numbers are taken to be `oldest` or later."""
        slots, stride, sizes = arrivals
        if stride * len(sizes) > min(len(slots), MOST_ARRIVED_BYTES) or max(sizes, default=0) > stride:
            raise ValueError("the arrivals do not fit their slots")
        pieces, room, runs, run_bytes = self._room
        library, arguments = load(), (address(slots), stride, sizes.tobytes(), len(sizes), self._limits, runs)
        count = library.glwall_find_runs(*arguments)
        if sum(sizes) < SHARED_BYTES:
            library.glwall_copy_runs(*arguments, 0, count, room)
        else:
            step = count // _COPYING_JOBS + 1
            jobs = range(0, count, step)
            spread(lambda first: library.glwall_copy_runs(*arguments, first, min(first + step, count), room), jobs)
        for header, piece_count, start, end in _RUN.iter_unpack(run_bytes[: count * _RUN.size]):
            block = oldest + ((header >> NUMBER_SHIFT) - oldest) % _BLOCK_NUMBERS
            layout = self.jumbo if self.jumbo and header & _INDEXES else self.plain
            yield block, (header >> LENGTH_SHIFT) % _LENGTHS, layout, header % _INDEXES, piece_count, pieces[start:end]
