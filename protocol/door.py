"""A display node's listening socket. Many callers may be halfway through the handshake; none can block another."""

import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from glwall.protocol import tcp
from glwall.protocol.channel import Channel
from glwall.protocol.endpoint import PeerError
from glwall.protocol.handshake import Hello, NodeHandshake
from glwall.protocol.version import stream_version

_MOST_CALLERS = 128
_PATIENCE_SECONDS = 10


class Guest(NamedTuple):
    """A head node that has proved itself and waits for a Welcome."""

    connection: socket.socket
    secret: bytes
    hello: Hello

    def turn_away(self, reason: str) -> None:
        with suppress(OSError):
            last_word = Channel(self.secret, at_head=False).last_word(reason)
            self.connection.send(last_word, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
        self.connection.close()


class _Caller(NamedTuple):
    connection: socket.socket
    host: str
    handshake: NodeHandshake
    deadline: float


class Door:
    """Call `pump` when `fileno` is readable, and now and then to get rid of idle callers."""

    def __init__(self, listener: socket.socket, key: bytes, name: str, report: Callable[[str], None]) -> None:
        self._listener = listener
        self._key = key
        self._name = name
        self._build = stream_version()
        self._report = report
        self._callers: dict[int, _Caller] = {}  # oldest first
        self._buffer = memoryview(bytearray(1 << 16))
        self._poller = select.epoll()
        listener.setblocking(False)
        self._poller.register(listener, select.EPOLLIN)

    def fileno(self) -> int:
        return self._poller.fileno()

    def pump(self, wait: float = 0.0) -> list[Guest]:
        guests = []
        for fd, _ in self._poller.poll(wait):
            if fd == self._listener.fileno():
                self._accept()
            elif guest := self._hear(self._callers[fd]):
                guests.append(guest)
        now = time.monotonic()
        for caller in list(self._callers.values()):
            if caller.deadline < now or len(self._callers) > _MOST_CALLERS:
                self._forget(caller).close()
        return guests

    def close(self) -> None:
        for caller in list(self._callers.values()):
            self._forget(caller).close()
        self._poller.close()
        self._listener.close()

    def _accept(self) -> None:
        try:
            connection, (host, _) = self._listener.accept()
        except OSError:  # the caller has already given up
            return
        handshake = NodeHandshake(self._key, self._name, self._build)
        self._callers[connection.fileno()] = _Caller(connection, host, handshake, time.monotonic() + _PATIENCE_SECONDS)
        self._poller.register(connection, select.EPOLLIN)

    def _hear(self, caller: _Caller) -> Guest | None:
        handshake, hello = caller.handshake, None
        refusal = None
        try:
            data = bytes(tcp.read(caller.connection, self._buffer))
        except PeerError:
            # A head node sees the wrong proof first, and hangs up.
            if handshake.channel is not None:
                self._report(f"{caller.host} hung up during the handshake; it probably has a different key")
            self._forget(caller).close()
            return None
        try:
            hello = handshake.feed(data)
        except PeerError as error:
            refusal = f"refused {caller.host}: {error}"
        if reply := handshake.take_reply():
            with suppress(OSError):
                caller.connection.send(reply, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
        if refusal:
            self._report(refusal)
            self._forget(caller).close()
        if hello is None or handshake.channel is None:
            return None
        return Guest(self._forget(caller), handshake.channel.secret, hello)

    def _forget(self, caller: _Caller) -> socket.socket:
        del self._callers[caller.connection.fileno()]
        self._poller.unregister(caller.connection)
        return caller.connection
