"""The messages that joiners have yet to be sent: in memory up to a point, and beyond it in nameless files."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Iterator

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from glwall.protocol.wire.blocks import Message

MEMORY_BYTES = 32 << 20  # of payloads
MOST_BYTES = 16 << 30

_MOST_MEMORY_BYTES = 256 << 20  # entries on disk cost some too
_SEGMENT_BYTES = 64 << 20
_ENTRY_OVERHEAD = 400  # bytes of Python objects

# Makes a source's past anew for each reader. It yields None where it has worked for a while and found nothing.
History = Callable[[], Iterator[Message | None]]


class SpoolFull(Exception):
    """The text says which limit was met."""


class _Segment:
    """A file that goes with its last entry. Its key is never stored, so the disk keeps nothing that can be read."""

    def __init__(self) -> None:
        self.size = 0
        self._cipher = AESGCM(AESGCM.generate_key(256))
        self._file = tempfile.TemporaryFile(prefix="glwall-spool-")  # noqa: SIM115 - `finalize` closes it
        weakref.finalize(self, self._file.raw.close)

    def write(self, payload: bytes | memoryview) -> slice:
        start = self.size
        self.size += self._file.write(self._cipher.encrypt(start.to_bytes(12), payload, None))
        self._file.flush()
        return slice(start, self.size)

    def read(self, place: slice) -> bytes:
        encrypted = os.pread(self._file.fileno(), place.stop - place.start, place.start)
        return self._cipher.decrypt(place.start.to_bytes(12), encrypted, None)


class Entry:
    """A link of a list. A reader holds the last entry that it took, so whatever all have passed is freed."""

    __slots__ = ("audience", "content", "end", "memory_end", "next", "stored")

    def __init__(self, content: Message | History, audience: Collection[object] | None) -> None:
        self.content = content
        self.audience = audience  # None for a message of the shared sequence
        self.stored: tuple[_Segment, slice] | None = None
        self.next: Entry | None = None
        self.end = self.memory_end = 0  # bytes that the spool has ever taken, up to and with this entry

    def read(self) -> Message | History:
        if self.stored and isinstance(self.content, Message):
            segment, place = self.stored
            return self.content._replace(payload=segment.read(place))
        return self.content


class Spool:
    def __init__(self, memory_bytes: int = MEMORY_BYTES, most_bytes: int = MOST_BYTES) -> None:
        self.newest = Entry(Message(0, 0, b""), None)
        self._memory_bytes = memory_bytes
        self._most_bytes = most_bytes
        self._segment: Callable[[], _Segment | None] = lambda: None

    def append(self, content: Message | History, audience: Collection[object] | None, oldest: Entry) -> None:
        """`oldest` is the entry that the slowest reader holds. After SpoolFull, nothing has been added."""
        entry, last = Entry(content, audience), self.newest
        size = in_memory = len(content.payload) if isinstance(content, Message) else 0
        memory = last.memory_end - oldest.memory_end
        if last.end - oldest.end + size > self._most_bytes or memory > _MOST_MEMORY_BYTES:
            raise SpoolFull(f"the spool is full, at {(last.end - oldest.end) >> 20} MiB")
        if isinstance(content, Message) and size > _ENTRY_OVERHEAD and memory + size > self._memory_bytes:
            entry.stored = self._store(content.payload, on_disk=last.end - oldest.end - memory)
            entry.content, in_memory = content._replace(payload=b""), 0
        elif isinstance(content, Message) and not isinstance(content.payload, bytes):
            entry.content = content._replace(payload=bytes(content.payload))  # a view may hold a whole lease
        entry.end = last.end + size + _ENTRY_OVERHEAD
        entry.memory_end = last.memory_end + in_memory + _ENTRY_OVERHEAD
        last.next = self.newest = entry

    def release(self) -> None:
        """For when it has no reader."""
        self.newest = Entry(Message(0, 0, b""), None)

    def _store(self, payload: bytes | memoryview, on_disk: int) -> tuple[_Segment, slice]:
        segment, advice = self._segment(), "TMPDIR can name a folder with more room"
        try:
            if segment is None or segment.size >= _SEGMENT_BYTES:
                if shutil.disk_usage(tempfile.gettempdir()).free < on_disk + _SEGMENT_BYTES:
                    raise SpoolFull(f"the spool may take only half of the room in {tempfile.gettempdir()}; {advice}")
                self._segment = weakref.ref(segment := _Segment())
            return segment, segment.write(payload)
        except OSError as error:
            self._segment = lambda: None
            raise SpoolFull(f"the spool cannot be written ({error.strerror}); {advice}") from None
