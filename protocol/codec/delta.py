"""The frame diff, which is written in C: diff/delta.c and the files beside it."""

import ctypes
import weakref

from glwall.protocol.codec.buffers import Bytes, address, scratch
from glwall.protocol.codec.c_api import MAX_DIFF_BYTES, MAX_SECTIONS, DeltaSection, load
from glwall.protocol.codec.codecs import StreamError
from glwall.protocol.stream.c_api import MAX_CHUNK_BYTES

# A stretch of a diff that holds like data: a number that names the kind of data, and where the stretch ends.
Section = tuple[int, int]


def checked_size(chunk: Bytes) -> int:
    size = memoryview(chunk).nbytes
    if size % 4 or size > MAX_CHUNK_BYTES:
        raise ValueError(f"a chunk is whole words, {MAX_CHUNK_BYTES} bytes at most, not {size} bytes")
    return size


class _History:
    """What one end of the stream remembers of earlier chunks."""

    def __init__(self) -> None:
        self._library = load()
        self._history = self._library.glwall_delta_open()
        if not self._history:
            raise MemoryError("no memory for the frame diff's history")
        weakref.finalize(self, self._library.glwall_delta_close, self._history)


class DiffEncoder(_History):
    def __init__(self, repeats_only: bool) -> None:
        super().__init__()
        self._repeats_only = repeats_only
        self._view, self._diff = scratch(MAX_DIFF_BYTES)
        self._sections = (DeltaSection * MAX_SECTIONS)()
        # Columns of the same memory, as ctypes is slow to read each section's fields.
        words, stride = memoryview(self._sections).cast("B").cast("I"), ctypes.sizeof(DeltaSection) // 4
        self._kinds = words[DeltaSection.kind.offset // 4 :: stride]
        self._ends = words[DeltaSection.end.offset // 4 :: stride]

    def encode(
        self, chunk: Bytes, ends_frame: bool, origin: int = 0, room: memoryview | None = None
    ) -> tuple[memoryview, list[Section]]:
        """Returns the diff and its sections, valid until the next call unless it has `room`. api.h has `origin`."""
        size = checked_size(chunk)
        room, diff = (self._view, self._diff) if room is None else (room, address(room))
        count = self._library.glwall_delta_encode(
            self._history, address(chunk), size // 4, origin, self._repeats_only, ends_frame, diff, self._sections
        )
        sections = list(zip(self._kinds[:count], self._ends, strict=False))
        return room[: sections[-1][1]], sections


class DiffDecoder(_History):
    def __init__(self) -> None:
        super().__init__()
        self._view, self._chunk = scratch(MAX_CHUNK_BYTES)

    def decode(self, diff: Bytes, room: memoryview | None = None) -> memoryview:
        """Returns the chunk, which the caller may write to. Without `room` for it, it is valid until the next call."""
        room, chunk = (self._view, self._chunk) if room is None else (room, address(room))
        size = self._library.glwall_delta_decode(self._history, address(diff), len(diff), chunk)
        if size < 0:
            raise StreamError("a frame diff is corrupt, or does not follow the one before it")
        return room[:size]
