"""How much memory the kernel holds for a socket, which is somewhat more than its data."""

import socket
from array import array

_SO_MEMINFO = 55
_RECEIVED, _TO_TRANSMIT = 0, 2  # among its words. The second has been handed to the card or its queue
_BYTES_WANTED = 12


def _meminfo(each: socket.socket) -> "array[int]":
    return array("I", each.getsockopt(socket.SOL_SOCKET, _SO_MEMINFO, _BYTES_WANTED))


def bytes_received(each: socket.socket) -> int:
    return _meminfo(each)[_RECEIVED]


def bytes_to_transmit(each: socket.socket) -> int:
    return _meminfo(each)[_TO_TRANSMIT]
