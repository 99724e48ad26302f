"""Unpacks the next message early: at a barrier, or for bulk data, on a thread while the last one is replayed."""

from collections import deque
from concurrent.futures import Future, wait

from glwall.protocol.codec.buffers import BULK_BYTES, lease
from glwall.protocol.threads import Crew, named_threads
from glwall.protocol.wire.blocks import END_SOURCE, NOT_RECORDS, PRESENT, Message
from glwall.protocol.wire.unpacking import Streams

_PART_OF_BULK_BYTES = 16 << 10  # a message that ends no frame most often unpacks to a full chunk


def _is_bulk(message: Message) -> bool:
    return len(message.payload) >= (BULK_BYTES if message.flags & PRESENT else _PART_OF_BULK_BYTES)


class UnpackAhead:
    def __init__(self, waiting: deque[Message], from_start: bool) -> None:
        """`waiting` are the messages that have come and are not yet taken."""
        self.streams = Streams(from_start)
        self._waiting = waiting
        self._next: tuple[Message, Future[memoryview | None]] | None = None
        self._thread = named_threads("unpack")
        self._crew = Crew("expand")

    def records(self, message: Message) -> memoryview | None:
        """As from `Streams.records`."""
        begun, self._next = self._next, None
        is_bulk = _is_bulk(message)
        if begun and begun[0] is message:
            records = begun[1]
        else:
            if begun:
                wait([begun[1]])
            if not is_bulk:
                return self.streams.records(message)
            records = self._begin(message)
        if is_bulk and (following := self._following()):
            self._next = following, self._begin(following)
        result = records.result()
        if is_bulk and not self._next and (following := self._following()):
            self._next = following, self._begin(following)
        return result

    def use_pause(self) -> None:
        """For when the last records are replayed, and the node would otherwise be idle."""
        if self._next or not (following := self._following()):
            return
        if _is_bulk(following):  # on this thread, it would delay the flip
            self._next = following, self._begin(following)
        else:
            records: Future[memoryview | None] = Future()
            records.set_result(self.streams.records(following))
            self._next = following, records

    def take_sources(self) -> set[int]:
        """Those that are being replayed. All must begin again, from their next keyframes."""
        if self._next:
            wait([self._next[1]])
        sources, self.streams, self._next = self.streams.sources, Streams(from_start=False), None
        return sources

    def _following(self) -> Message | None:
        has_records = self._waiting and not self._waiting[0].flags & (NOT_RECORDS | END_SOURCE)
        return self._waiting[0] if has_records else None

    def _begin(self, message: Message) -> Future[memoryview | None]:
        return self._thread.submit(self.streams.records, message, lease(), self._crew)
