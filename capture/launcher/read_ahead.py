"""Packs large chunks on other threads while the launcher's loop sends earlier ones.

A notice is still handled on the loop's thread and in its turn, but its payload is ready by then. Reading ahead stops
at the end of a frame, and at any notice that may change how the next chunk is packed. So a frame of one chunk would
gain nothing, and stays on the loop's thread.
"""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from glwall.capture.ring.c_api import NOTICE_CHUNK, NOTICE_FRAME
from glwall.capture.ring.reader import NOTICE_BYTES, Ring, RingError, notice_fields
from glwall.protocol.codec.buffers import BULK_BYTES
from glwall.protocol.codec.packing import Packer
from glwall.protocol.threads import Crew, named_threads

_NOTICE = notice_fields("kind", "bytes", "window")


class ReadAhead:
    """Call `advance` when `fd` is readable, and while `is_busy`, whenever the sink may have gained room."""

    def __init__(
        self,
        packer_for: Callable[[Ring], Packer | None],
        handle: Callable[[Ring, bytes, memoryview | None], None],
        can_send: Callable[[], bool],
    ) -> None:
        """`handle` takes a notice, and its payload if that is packed."""
        self.fd = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self.is_busy = False
        self.is_full = False  # no more notices may be read
        self._packer_for = packer_for
        self._handle = handle
        self._can_send = can_send
        self._packing: deque[tuple[Ring, bytes, Future[memoryview]]] = deque()  # all of one ring
        self._afterwards: deque[Callable[[], None]] = deque()
        self._differ = named_threads("diff")
        self._compressor = named_threads("compress")
        self._crew = Crew("compress")

    def take(self, ring: Ring, packet: bytes) -> None:
        """A notice, or nothing if the ring has ended."""
        if len(packet) >= NOTICE_BYTES:
            kind, size, window = _NOTICE.unpack_from(packet)
            is_bulk = self._packing or (size >= BULK_BYTES and kind == NOTICE_CHUNK)
            if is_bulk and self._start_packing(ring, packet, kind, size, window):
                return
        if self._packing:
            self.in_turn(partial(self.take, ring, packet))
        else:
            self._handle(ring, packet, None)

    def in_turn(self, action: Callable[[], None]) -> None:
        """Does it once all the notices that have been taken are handled."""
        if self.is_busy:
            self._afterwards.append(action)
            self.is_full = True
        else:
            action()

    def acknowledge(self) -> None:
        os.eventfd_read(self.fd)

    def advance(self) -> bool:
        """Handles one notice or action, and tells whether it could."""
        if not self._can_send() or (self._packing and not self._packing[0][2].done()):
            return False
        if self._packing:
            ring, packet, payload = self._packing.popleft()
            self._handle(ring, packet, payload.result())
        else:
            self._afterwards.popleft()()
        if not (self._packing or self._afterwards):
            self.is_busy = self.is_full = False
        return True

    def abandon(self) -> None:
        """Forgets what it has taken. The next chunk to be packed must be a keyframe."""
        wait([payload for _, _, payload in self._packing])
        self._packing.clear()
        self._afterwards.clear()
        self.is_busy = self.is_full = False

    def close(self) -> None:
        self.abandon()
        self._compressor.shutdown()
        self._differ.shutdown()
        os.close(self.fd)

    def _start_packing(self, ring: Ring, packet: bytes, kind: int, size: int, window: int) -> bool:
        is_other_ring = self._packing and self._packing[0][0] is not ring
        if kind not in (NOTICE_CHUNK, NOTICE_FRAME) or is_other_ring or not (packer := self._packer_for(ring)):
            return False
        try:
            chunk = ring.chunk(size, ahead=len(self._packing))
        except RingError:
            return False  # it is refused in its turn
        ends_frame = kind == NOTICE_FRAME
        body = self._differ.submit(packer.diff_bulk, chunk, ends_frame, ring.number, window)
        payload = self._compressor.submit(lambda: packer.compress(body.result(), self._crew))
        payload.add_done_callback(lambda _: os.eventfd_write(self.fd, 1))
        self._packing.append((ring, packet, payload))
        self.is_busy = True
        self.is_full = ends_frame or bool(self._afterwards)
        return True
