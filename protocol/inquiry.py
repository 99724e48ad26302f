"""Asks a daemon about itself and its show, without disturbing either."""

import json
import socket
from contextlib import suppress
from time import monotonic
from typing import Any

from glwall.protocol import tcp
from glwall.protocol.blocks import StreamKey
from glwall.protocol.channel import Channel
from glwall.protocol.dialling import explain
from glwall.protocol.door import Guest
from glwall.protocol.endpoint import ConnectError, Endpoint, PeerError
from glwall.protocol.handshake import HeadHandshake, Hello, Purpose
from glwall.protocol.messages import Kind
from glwall.protocol.version import stream_version

MAX_BALLAST_BYTES = 16 << 20

_ANSWER_BUFFER = 1 << 20


def inquire(endpoint: Endpoint, key: bytes, patience: float = 3.0, ballast: int = 0) -> dict[str, Any]:
    """One attempt, which blocks. docs/protocol.md lists the answer's keys.

    `ballast` is that many bytes for the daemon to read and throw away first, by which to time the link.
    The ConnectError that it raises has an OSError, a WrongKey or another PeerError as its `__cause__`.
    """
    if not 0 <= ballast <= MAX_BALLAST_BYTES:
        raise ValueError(f"ballast may be 0 to {MAX_BALLAST_BYTES} bytes")
    hello = Hello(
        stream_version(), endpoint.name, socket.gethostname(), " " * ballast, StreamKey.generate(), Purpose.INQUIRY
    )
    try:
        with socket.socket() as connection:
            return _ask(connection, endpoint, HeadHandshake(key, hello), monotonic() + patience)
    except (OSError, UnicodeError, PeerError) as error:
        raise ConnectError(f"node {endpoint.name} at {endpoint.host}:{endpoint.port}: {explain(error)}") from error


def _ask(connection: socket.socket, endpoint: Endpoint, handshake: HeadHandshake, deadline: float) -> dict[str, Any]:
    def in_time() -> socket.socket:
        connection.settimeout(max(0.001, deadline - monotonic()))
        return connection

    def receive() -> bytes:
        if not (data := in_time().recv(1 << 16)):
            raise PeerError("it hung up without an answer")
        return data

    in_time().connect((endpoint.host, endpoint.port))
    tcp.tune(connection)
    in_time().sendall(handshake.opening, socket.MSG_NOSIGNAL)
    while (channel := handshake.feed(receive())) is None:
        pass
    in_time().sendall(b"".join(channel.outbox), socket.MSG_NOSIGNAL)
    while True:
        for kind, body in channel.feed(receive()):
            with suppress(ValueError, RecursionError):
                if kind == Kind.ANSWER and isinstance(facts := json.loads(bytes(body)), dict):
                    return facts
            raise PeerError("its answer is malformed")


def answer(guest: Guest, facts: dict[str, Any]) -> None:
    """The daemon's half. It never blocks, and hangs up."""
    channel = Channel(guest.secret, at_head=False)
    channel.send(Kind.ANSWER, json.dumps(facts).encode())
    with guest.connection, suppress(OSError):
        guest.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _ANSWER_BUFFER)
        guest.connection.send(channel.outbox[0], socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
