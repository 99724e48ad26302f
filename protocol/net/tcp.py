"""The TCP socket under a channel."""

import fcntl
import socket
import struct
import termios
from collections import deque
from contextlib import suppress
from itertools import islice
from time import monotonic, sleep

from glwall.protocol.codec.buffers import Bytes, scratch
from glwall.protocol.crypto.channel import MAX_FRAME_BYTES, whole_frames
from glwall.protocol.wire.endpoint import PeerError

READ_BYTES = 1 << 20
PLAIN_SEGMENT, JUMBO_SEGMENT = 1460, 9216

_TCP_RTO_MIN_US = 45
_SHORTEST_RETRANSMIT_US = 20_000
_MOST_PARTS = 256
_ACKNOWLEDGEMENT_POLL_SECONDS = 0.001


class HungUp(PeerError):
    pass


def tune(connection: socket.socket) -> None:
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # One lost barrier segment otherwise stops the wall for 200 ms. Kernels before 6.15 lack the option.
    with suppress(OSError):
        connection.setsockopt(socket.IPPROTO_TCP, _TCP_RTO_MIN_US, _SHORTEST_RETRANSMIT_US)


def reset_on_close(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def is_jumbo(connection: socket.socket) -> bool:
    """Both ends would use jumbo frames. A switch between them may still drop those."""
    return PLAIN_SEGMENT < connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG) <= JUMBO_SEGMENT


def await_acknowledgement(connection: socket.socket, patience: float) -> bool:
    """Of all that was sent. False once `patience` seconds have brought no progress."""
    before, deadline = b"", 0.0
    while any(unacknowledged := fcntl.ioctl(connection, termios.TIOCOUTQ, bytes(4))):
        if unacknowledged != before:
            before, deadline = unacknowledged, monotonic() + patience
        elif monotonic() > deadline:
            return False
        sleep(_ACKNOWLEDGEMENT_POLL_SECONDS)
    return True


def expect_life(connection: socket.socket, seconds: int) -> None:
    """Breaks the connection once the other machine's kernel has not answered for that long. 0 undoes it."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, seconds > 0)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 1)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 1)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * seconds)


def read(connection: socket.socket, buffer: memoryview, flags: int = socket.MSG_DONTWAIT) -> memoryview:
    """What has arrived, perhaps nothing."""
    try:
        size = connection.recv_into(buffer, 0, flags)
    except BlockingIOError:
        return buffer[:0]
    except OSError as error:
        raise broken(error) from None
    if not size:
        raise HungUp("the connection was closed")
    return buffer[:size]


class FrameReader:
    """Leaves a frame that has come in part where it is, so that blocks are opened with no copy."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._buffer = scratch(3 * MAX_FRAME_BYTES)[0]
        self._start = self._end = 0  # of that frame

    @property
    def is_mid_frame(self) -> bool:
        return self._start < self._end

    def read(self) -> memoryview:
        """The whole frames that have arrived, perhaps none. They last until the next call."""
        buffer, start, end = self._buffer, self._start, self._end
        if start == end:
            start = end = 0
        elif len(buffer) - start < 2 * MAX_FRAME_BYTES:
            buffer[: end - start] = buffer[start:end]
            start, end = 0, end - start
        self._end = end + len(read(self._connection, buffer[end:]))
        self._start = start + whole_frames(buffer[start : self._end])
        return buffer[start : self._start]


def write(connection: socket.socket, outbox: deque[Bytes]) -> int:
    """Sends as much as the socket takes, and returns how many bytes that was."""
    total = 0
    while outbox:
        try:
            size = connection.sendmsg(islice(outbox, _MOST_PARTS), (), socket.MSG_NOSIGNAL)
        except BlockingIOError:
            break
        except OSError as error:
            raise broken(error) from None
        total += size
        discard(outbox, size)
    return total


def discard(outbox: deque[Bytes], size: int) -> None:
    """Its first bytes, which have been sent."""
    while outbox and len(outbox[0]) <= size:
        size -= len(outbox.popleft())
    if size and outbox:
        outbox[0] = memoryview(outbox[0])[size:]


def broken(error: OSError) -> PeerError:
    return HungUp(f"the connection broke ({error.strerror or error})")
