"""The launcher's end of the API: it introduces the program to the other ranks', and takes the blend order."""

import json
import os
import select
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from glwall.parts.api_requests import API_REQUESTS, GetAddresses, GetSecret, SetOrder
from glwall.parts.control_links import Ranks
from glwall.parts.rank_messages import ProgramListening
from glwall.parts.run_settings import RunSettings

_READ_BYTES = 1 << 16


class ApiServer:
    """A program asks one thing at a time, and waits for the answer."""

    def __init__(self, ranks: Ranks, settings: RunSettings) -> None:
        self.order = settings.order
        self._ranks = ranks
        self._settings = settings
        self._has_unsent_frames: Callable[[], bool] = lambda: False
        self._listener = socket.socket(socket.AF_UNIX)
        self._poller = select.epoll()
        self._clients: dict[int, tuple[socket.socket, bytearray]] = {}
        self._next_order: tuple[socket.socket, list[int]] | None = None
        self._awaits_addresses: socket.socket | None = None

    def listen(self, path: Path, has_unsent_frames: Callable[[], bool]) -> None:
        """`has_unsent_frames` tells whether the program has announced more than the launcher has sent on."""
        self._has_unsent_frames = has_unsent_frames
        self._listener.bind(os.fspath(path))
        self._listener.listen()
        self._poller.register(self._listener, select.EPOLLIN)

    @property
    def has_clients(self) -> bool:
        return bool(self._clients)

    def fileno(self) -> int:
        return self._poller.fileno()

    def pump(self) -> None:
        for fd, _ in self._poller.poll(0):
            if fd in self._clients:
                self._read(fd)
            else:
                connection = self._listener.accept()[0]
                self._clients[connection.fileno()] = connection, bytearray()
                self._poller.register(connection, select.EPOLLIN)
        if self._next_order and self.can_apply_order():
            connection, self.order = self._next_order
            self._next_order = None
            _answer(connection, None)

    def can_apply_order(self) -> bool:
        """The program runs ahead of its launcher, so a new order waits until the frames before it have gone."""
        return self._next_order is not None and not self._has_unsent_frames()

    def introduce(self, addresses: Sequence[tuple[str, int]]) -> None:
        if self._awaits_addresses:
            _answer(self._awaits_addresses, [(self._ranks.route(host), port) for host, port in addresses])

    def close(self) -> None:
        self._poller.close()
        self._listener.close()
        for connection, _ in self._clients.values():
            connection.close()

    def _read(self, fd: int) -> None:
        connection, line = self._clients[fd]
        data = b""
        with suppress(ConnectionError):
            data = connection.recv(_READ_BYTES)
        line += data
        if not data:
            self._poller.unregister(fd)
            del self._clients[fd]
            connection.close()
        elif line.endswith(b"\n"):
            match API_REQUESTS.unpack(line):
                case GetSecret():
                    _answer(connection, [self._settings.program_secret, self._ranks.listening_host])
                case GetAddresses(own_port):
                    self._awaits_addresses = connection
                    self._ranks.link.send(ProgramListening(own_port))
                case SetOrder(order) if self._settings.blends and order != self.order:
                    self._next_order = connection, order
                case SetOrder():
                    _answer(connection, None)
            line.clear()


def _answer(connection: socket.socket, value: object) -> None:
    with suppress(OSError):
        connection.sendall(json.dumps(value).encode() + b"\n", socket.MSG_NOSIGNAL)
