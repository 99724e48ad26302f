"""The multicast sockets. Each system call moves many datagrams."""

import ctypes
import errno
import mmap
import secrets
import socket
import sys
from array import array
from collections.abc import Sequence
from contextlib import suppress

from glwall.protocol.codec.buffers import Bytes
from glwall.protocol.wire.datagrams import Arrivals
from glwall.protocol.wire.endpoint import DEFAULT_PORT
from glwall.protocol.wire.messages import Group

RECEIVE_BUFFER = 4 << 20  # the kernel grants at most twice net.core.rmem_max

_SEND_BUFFER = 256 << 10  # small, so that a slow link pushes back and barrier messages do not queue for long
_UDP_SEGMENT, _UDP_GRO = 103, 104
_SLOTS = 128
_SLOT_BYTES = (64 << 10) + 1536  # holds what GRO joins; no power of two, so that slots do not share cache lines


class Transmitter:
    """Multicasts to the given group, or else to a new one for each show."""

    def __init__(
        self, source: str, datagram_bytes: int, jumbo_bytes: int, window: int, address: str | None, port: int | None
    ) -> None:
        port = port or DEFAULT_PORT
        address = address or f"239.255.{secrets.randbelow(255)}.{secrets.randbelow(256)}"
        self._segments = True
        self.socket = socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        try:
            self.socket.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(source))
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
            self.socket.setsockopt(socket.IPPROTO_UDP, _UDP_SEGMENT, 0)  # a kernel that lacks it refuses
            self.socket.bind((source, 0))
            self.socket.connect((address, port))
        except OSError:
            self.socket.close()
            raise
        self.group = Group(address, port, source, self.socket.getsockname()[1], datagram_bytes, window, jumbo_bytes)

    def send(self, batch: Sequence[Bytes]) -> int:
        """Takes one datagram, or several in two parts each. Returns their size, or 0 if the send buffer is full.

        Any other failure is loss, which the nodes report.
        """
        start = 0
        try:
            if len(batch) <= 2:
                return self.socket.sendmsg(batch)
            if self._segments:
                size = (len(batch[0]) + len(batch[1])).to_bytes(2, sys.byteorder)
                return self.socket.sendmsg(batch, [(socket.IPPROTO_UDP, _UDP_SEGMENT, size)])
            for start in range(0, len(batch), 2):
                self.socket.sendmsg(batch[start : start + 2])
        except BlockingIOError:
            if not start:
                return 0
        except OSError as error:
            if error.errno == errno.EIO and self._segments:  # a card with no checksum offload
                self._segments = False
                return self.send(batch)
        return sum(map(len, batch))


class _Vector(ctypes.Structure):
    _fields_ = (("base", ctypes.c_void_p), ("length", ctypes.c_size_t))


class _Envelope(ctypes.Structure):
    """struct mmsghdr."""

    _fields_ = (
        ("name", ctypes.c_void_p),
        ("name_length", ctypes.c_uint),
        ("vectors", ctypes.POINTER(_Vector)),
        ("vector_count", ctypes.c_size_t),
        ("control", ctypes.c_void_p),
        ("control_length", ctypes.c_size_t),
        ("flags", ctypes.c_int),
        ("padding", ctypes.c_int),
        ("received", ctypes.c_uint),
    )


class Listener:
    """Made before the group is known, because the head node needs to hear how large its buffer is."""

    def __init__(self, receive_buffer: int = RECEIVE_BUFFER) -> None:
        self.socket = socket.socket(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        with suppress(OSError):
            self.socket.setsockopt(socket.IPPROTO_UDP, _UDP_GRO, 1)
        self.buffer_bytes = self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF)

        memory = mmap.mmap(-1, _SLOTS * _SLOT_BYTES, mmap.MAP_PRIVATE)  # pages cost nothing until they are used
        base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        starts = range(0, len(memory), _SLOT_BYTES)
        self._slots = memoryview(memory)
        self._envelopes = (_Envelope * _SLOTS)()
        for envelope, start in zip(self._envelopes, starts, strict=True):
            envelope.vectors, envelope.vector_count = ctypes.pointer(_Vector(base + start, _SLOT_BYTES)), 1
        words = memoryview(self._envelopes).cast("B").cast("I")
        self._sizes = words[_Envelope.received.offset // 4 :: ctypes.sizeof(_Envelope) // 4]
        self._receive_many = ctypes.CDLL(None).recvmmsg

    def listen(self, group: Group) -> None:
        """It hears the group for as long as any socket of this machine is a member."""
        self.socket.bind((group.address, group.port))
        self.socket.connect((group.source, group.source_port))  # the kernel now drops what others send to the group

    def receive(self) -> tuple[Arrivals | None, bool]:
        """Datagrams that last until the next call, and whether more may be waiting."""
        count = max(0, self._receive_many(self.socket.fileno(), self._envelopes, _SLOTS, 0, None))
        return Arrivals(
            self._slots, _SLOT_BYTES, array("I", self._sizes[:count].tobytes())
        ) if count else None, count == _SLOTS
