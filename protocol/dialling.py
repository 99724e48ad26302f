"""Reaches all nodes at once and shakes hands. Its threads end before the show begins."""

import queue
import socket
import threading
from collections.abc import Sequence
from time import monotonic, sleep
from typing import NamedTuple

from glwall.protocol import tcp
from glwall.protocol.blocks import StreamKey
from glwall.protocol.channel import Channel
from glwall.protocol.endpoint import ConnectError, Endpoint, PeerError
from glwall.protocol.handshake import HeadHandshake, Hello, Welcome
from glwall.protocol.messages import Kind, read_text
from glwall.protocol.version import stream_version

ROUND_TRIPS = 2

_RETRY_SECONDS = 0.1
_ATTEMPT_SECONDS = 2.0
_STARTUP_SECONDS = 60.0  # for a node that has answered and is opening its driver
_AFTER_REFUSAL_SECONDS = 1.5  # to hear whether others refuse too


class Line(NamedTuple):
    """A node that is ready for the show."""

    name: str
    connection: socket.socket
    channel: Channel
    welcome: Welcome
    bytes_sent: int


def dial_all(endpoints: Sequence[Endpoint], key: bytes, stream: StreamKey, patience: float) -> list[Line]:
    build, head = stream_version(), socket.gethostname()
    finished: queue.SimpleQueue[_Call] = queue.SimpleQueue()
    deadline = monotonic() + patience
    calls = [_Call(end, key, Hello(build, end.name, head, end.layout, stream), deadline) for end in endpoints]
    for call in calls:
        threading.Thread(target=call.run, args=(finished,), name="dial", daemon=True).start()
    try:
        pending, cutoff = set(calls), float("inf")
        # A node that is missing settles the matter, however long the others may take to start.
        while pending and (left := min(cutoff, *(call.deadline for call in pending)) - monotonic()) > 0:
            try:
                call = finished.get(timeout=left)
            except queue.Empty:
                continue
            pending.remove(call)
            if call.line is None:
                cutoff = min(cutoff, monotonic() + _AFTER_REFUSAL_SECONDS)
        lines = [call.line for call in calls if call.line is not None]
        if len(lines) < len(calls):
            failed = [call for call in calls if call.line is None]
            at_fault = [call for call in failed if call.trouble != _Call.STARTING] or failed
            raise ConnectError("\n".join(call.describe() for call in at_fault))
    except BaseException:
        for call in calls:
            call.abandon()
        raise
    return lines


class _Call:
    STARTING = "its renderer answered, but did not finish starting"

    def __init__(self, endpoint: Endpoint, key: bytes, hello: Hello, deadline: float) -> None:
        self.deadline = deadline
        self.line: Line | None = None
        self.trouble = "no answer"
        self._endpoint = endpoint
        self._handshake = HeadHandshake(key, hello)
        self._abandoned = False

    def describe(self) -> str:
        return f"node {self._endpoint.name} at {self._endpoint.host}:{self._endpoint.port}: {self.trouble}"

    def abandon(self) -> None:
        self._abandoned = True
        if self.line is not None:
            self.line.connection.close()

    def run(self, finished: "queue.SimpleQueue[_Call]") -> None:
        connection = self._connect()
        if connection is not None:
            try:
                self.line = self._greet(connection)
            except PeerError as error:
                self.trouble = str(error)
            except OSError as error:
                self.trouble = str(tcp.broken(error))
            if self.line is None or self._abandoned:
                connection.close()
        finished.put(self)

    def _is_wanted(self) -> bool:
        return not self._abandoned and monotonic() < self.deadline

    def _connect(self) -> socket.socket | None:
        while self._is_wanted():
            connection = socket.socket()
            connection.settimeout(_ATTEMPT_SECONDS)
            try:
                connection.connect((self._endpoint.host, self._endpoint.port))
                return connection
            except ConnectionRefusedError:
                self.trouble = "nothing listens there; is `glwall render` running on it?"
            except TimeoutError:
                self.trouble = "no answer"
            except (socket.gaierror, UnicodeError):
                self.trouble = "that host name has no IPv4 address"
            except OSError as error:
                self.trouble = f"cannot be reached ({error.strerror})"
            connection.close()
            sleep(_RETRY_SECONDS)
        return None

    def _greet(self, connection: socket.socket) -> Line | None:
        tcp.tune(connection)
        self.trouble = "something accepts connections there, but it does not answer as a glwall renderer"
        connection.sendall(self._handshake.opening, socket.MSG_NOSIGNAL)
        channel = None
        while channel is None:
            if not (data := self._receive(connection)):
                return None
            channel = self._handshake.feed(data)
        self.trouble, self.deadline = self.STARTING, monotonic() + _STARTUP_SECONDS
        connection.settimeout(_STARTUP_SECONDS)
        bytes_sent = len(self._handshake.opening) + tcp.write(connection, channel.outbox)
        welcome = None
        while welcome is None:
            if not (data := self._receive(connection)):
                self.trouble = "its renderer ended while starting"
                return None
            for kind, body in channel.feed(data):
                if kind == Kind.FAILED:
                    raise PeerError(read_text(body))
                if kind == Kind.WELCOME:
                    welcome = Welcome.from_json(bytes(body))
        connection.setblocking(False)
        return Line(self._endpoint.name, connection, channel, welcome, bytes_sent)

    def _receive(self, connection: socket.socket) -> bytes:
        """Empty if the other end hung up or time ran out."""
        connection.settimeout(_RETRY_SECONDS)
        while self._is_wanted():
            try:
                return connection.recv(1 << 16)
            except TimeoutError:
                continue
            except ConnectionResetError:
                break
        return b""
