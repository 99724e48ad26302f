"""How much memory the kernel holds for a socket, which is somewhat more than its data."""

import socket
from struct import Struct

_SO_MEMINFO = 55
_MEMINFO = Struct("=III")  # its start: received, the receive buffer's size, and handed to the card or its queue


def _meminfo(each: socket.socket) -> tuple[int, ...]:
    return _MEMINFO.unpack(each.getsockopt(socket.SOL_SOCKET, _SO_MEMINFO, _MEMINFO.size))


def bytes_received(each: socket.socket) -> int:
    return _meminfo(each)[0]


def bytes_to_transmit(each: socket.socket) -> int:
    return _meminfo(each)[2]
