"""The launcher's half of ring.h: a socket on which GL processes call in, and a ring for each."""

from __future__ import annotations

import ctypes
import mmap
import os
import socket
import struct
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from glwall.capture.ring.c_api import (
    MAX_NOTICE_TEXT,
    MAX_SETTINGS_BYTES,
    REQUEST_PAGE_BYTES,
    RING_SLOTS,
    SLOT_FREED,
    SWAP_MAY_RETURN,
    Notice,
    Requests,
)
from glwall.protocol.memory_files import forbid_shrinking, memory_file
from glwall.protocol.stream.c_api import MAX_CHUNK_BYTES
from glwall.protocol.stream.capabilities import Capabilities
from glwall.wall.layout.geometry import Size

if TYPE_CHECKING:
    from glwall.capture.recording.history import RecordedSource

NOTICE_BYTES = ctypes.sizeof(Notice)  # its text follows

_UNSIGNED_BY_SIZE = {2: "H", 4: "I", 8: "Q"}
_PEER_CREDENTIALS = struct.Struct("iII")
_NO_SIGNAL = int(socket.MSG_NOSIGNAL)
_SLOT_FREED, _SWAP_MAY_RETURN = bytes([SLOT_FREED]), bytes([SWAP_MAY_RETURN])


class RingError(Exception):
    """The shim and the launcher do not understand each other."""


def notice_fields(*names: str) -> struct.Struct:
    """Reads those fields of a Notice in one call, which ctypes cannot. Name them in the order in which they lie."""
    layout, end = "=", 0
    for name in names:
        field = getattr(Notice, name)
        layout += f"{field.offset - end}x{_UNSIGNED_BY_SIZE[field.size]}"
        end = field.offset + field.size
    return struct.Struct(layout)


def text_of(packet: bytes) -> str:
    return packet[NOTICE_BYTES:].rstrip(b"\0").decode(errors="replace")


def encode_settings(
    capabilities: Capabilities,
    cache: bool,
    resize: Size | None,
    *,
    verify: bool = False,
    titles: bool = False,
    preview: bool = True,
    stereo: bool = False,
    culling: bool = True,
    eye_offset: float = 0,
) -> bytes:
    def pairs(values: Mapping[int, int]) -> str:
        return " ".join(f"{name}:{value}" for name, value in sorted(values.items()))

    wishes = {"cache=1": cache, "verify=1": verify, "titles=1": titles, "preview=off": not preview, "stereo=1": stereo}
    lines = [line for line, wanted in wishes.items() if wanted]
    if not culling:
        lines.append("culling=off")
    if eye_offset:
        lines.append(f"eye_offset={round(eye_offset * 1e15)}e-15")  # the program's locale may have no decimal point
    if resize:
        lines.append(f"resize={resize[0]} {resize[1]}")
    for api, (major, minor) in sorted(capabilities.versions.items()):
        lines.append(f"{api}.version={major} {minor}")
        lines.append(f"{api}.extensions={' '.join(sorted(capabilities.extensions.get(api, ())))}")
    lines += [f"limits={pairs(capabilities.limits)}", f"alignments={pairs(capabilities.alignments)}"]
    packet = "".join(f"{line}\n" for line in lines).encode()
    if len(packet) > MAX_SETTINGS_BYTES:
        raise RingError(f"the nodes' capabilities take {len(packet)} bytes; the limit is {MAX_SETTINGS_BYTES}")
    return packet


class Ring:
    """One GL process. It is source `number` to the renderers."""

    def __init__(self, connection: socket.socket, number: int, settings: bytes, spare_frames: int) -> None:
        self.number = number
        self.fd = connection.fileno()
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER_CREDENTIALS.size)
        self.pid: int = _PEER_CREDENTIALS.unpack(credentials)[0]
        self._connection = connection
        self._slot = 0
        self.is_keyframe = True  # from its next chunk on
        self.restarts = 0
        self.sends_aside = False  # it is within a part of a snapshot that only joiners get
        self.recorded: RecordedSource | None = None
        self.chunks = self.keyframe = 0  # how many have had records; which of those was the last keyframe
        self.frames = 0  # that it has ended, in any window
        self.is_waiting = False  # in the swap of the last of those
        self._owes_snapshot = False
        ring = memory_file("glwall-ring")
        try:
            os.ftruncate(ring, RING_SLOTS * MAX_CHUNK_BYTES + REQUEST_PAGE_BYTES)
            forbid_shrinking(ring)  # or the program could give us SIGBUS
            memory = mmap.mmap(ring, 0)
            self._ring = memoryview(memory)
            self._requests = Requests.from_buffer(memory, RING_SLOTS * MAX_CHUNK_BYTES)
            self._requests.last_frame = spare_frames
            with suppress(ConnectionError):  # already dead: `receive` will say so
                socket.send_fds(connection, [settings], [ring])
        finally:
            os.close(ring)
        connection.setblocking(False)

    def receive(self) -> bytes:
        """The next notice, or nothing once the process is gone. Call it only when `fd` is readable."""
        try:
            return self._connection.recv(NOTICE_BYTES + MAX_NOTICE_TEXT)
        except ConnectionResetError:
            # The process died with our packets unread. Linux says so once, ahead of the notices still queued.
            return self._connection.recv(NOTICE_BYTES + MAX_NOTICE_TEXT)

    def chunk(self, size: int, ahead: int = 0) -> memoryview:
        """The oldest filled slot, or a later one. It is valid until it is freed."""
        if size > MAX_CHUNK_BYTES or size % 4:
            raise RingError(f"it announced a chunk of {size} bytes")
        start = (self._slot + ahead) % RING_SLOTS * MAX_CHUNK_BYTES
        return self._ring[start : start + size]

    def free(self) -> None:
        self._slot = (self._slot + 1) % RING_SLOTS
        self._send(_SLOT_FREED)

    def allow(self, spare_frames: int) -> None:
        """So many more swaps need not wait. Below zero, one that waits goes on waiting."""
        self._requests.last_frame = self.frames + spare_frames
        if self.is_waiting and spare_frames >= 0:
            self.is_waiting = False
            self._send(_SWAP_MAY_RETURN)

    def _send(self, packet: bytes) -> None:
        try:  # noqa: SIM105 - suppress() costs three calls a frame
            self._connection.send(packet, _NO_SIGNAL)
        except (ConnectionError, BlockingIOError):
            pass  # the process is gone or not listening, but its remaining slots are still good

    def ask_snapshot(self) -> None:
        """One that is on its way serves as well."""
        if not (self.is_keyframe or self._owes_snapshot):
            self._owes_snapshot = True
            self._requests.snapshots += 1

    def note_restart(self) -> None:
        self.is_keyframe, self._owes_snapshot = True, False
        self.restarts += 1

    def close(self) -> None:
        self._connection.close()
        self._ring.release()
        self._requests = Requests()  # lets go of the memory


class RingListener:
    def __init__(self, path: Path, settings: bytes) -> None:
        self.accepted = 0
        self._settings = settings
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.bind(os.fspath(path))
        self._socket.listen()
        self.fd = self._socket.fileno()

    def accept(self, spare_frames: int) -> Ring:
        """Call it only when `fd` is readable. After `spare_frames`, the process's swaps wait for `Ring.allow`."""
        ring = Ring(self._socket.accept()[0], self.accepted, self._settings, spare_frames)
        self.accepted += 1
        return ring

    def close(self) -> None:
        self._socket.close()
