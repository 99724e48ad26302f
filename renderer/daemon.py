"""`glwall render`: lets head nodes in, and gives each show a fresh worker. It makes no GL call itself."""

import errno
import ipaddress
import select
import signal
import socket
from collections.abc import Callable
from contextlib import closing, suppress

from glwall.protocol.door import Door, Guest
from glwall.protocol.endpoint import Endpoint
from glwall.renderer.workers import News, Task, Worker
from glwall.wall.geometry import NodeLayout

_FAREWELL_MS = 1000  # how long a new show waits for the end of the last one to become known
_HOUSEKEEPING_SECONDS = 1.0


class DaemonError(Exception):
    """The node cannot serve. The text is for the user."""


def serve(node: Endpoint, key: bytes, *, headless: bool, report: Callable[[str], None]) -> None:
    """Serves shows until SIGINT or SIGTERM, then returns. `node` comes from the daemon's own wall file."""
    handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in (signal.SIGINT, signal.SIGTERM)}
    try:
        with (
            suppress(KeyboardInterrupt),
            closing(Door(_listen(node), key, node.name, report)) as door,
            closing(_Daemon(node, headless, report)) as daemon,
        ):
            daemon.run(door)
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


def _listen(node: Endpoint) -> socket.socket:
    try:
        host = str(ipaddress.IPv4Address(node.host))
    except ValueError:
        # A machine often resolves its own name to loopback, where no head node could reach it.
        host = "127.0.0.1" if node.host == "localhost" else ""
    try:
        return socket.create_server((host, node.port))
    except OSError as error:
        cause = {
            errno.EADDRINUSE: "the port is in use; is another `glwall render` running?",
            errno.EADDRNOTAVAIL: "that is not an address of this machine; check --node and the wall file",
        }.get(error.errno or 0, error.strerror)
        raise DaemonError(f"node {node.name} cannot listen on {node.host}:{node.port}: {cause}") from None


def _disagreements(own: NodeLayout, theirs: NodeLayout) -> list[str]:
    """Places are not compared: GLWALL_BEZEL moves screens, and is the head node's to set."""
    ours, heads = (", ".join(f"{s.width}x{s.height}" for s in layout.screens) for layout in (own, theirs))
    if ours != heads:
        return [f"its own wall file gives it screens of {ours}, but the head node's {heads}; the head node's is used"]
    if own.monitors != theirs.monitors:
        return ["its own wall file puts its screens on other monitors than the head node's; the head node's is used"]
    return []


class _Daemon:
    def __init__(self, node: Endpoint, headless: bool, report: Callable[[str], None]) -> None:
        self._node = node
        self._headless = headless
        self._report = report
        self._workers: list[Worker] = []  # all that are alive, oldest first
        self._warm: Worker | None = None  # waits for the next show
        self._blank: Worker | None = None  # the latest to be given the black screens
        self._show: tuple[Worker, Guest] | None = None
        self._is_ready = False

    def run(self, door: Door) -> None:
        self._blank_screens()
        while True:
            sources: list[Door | Worker] = [*self._workers, door] if self._is_ready else [*self._workers]
            readable = select.select(sources, [], [], _HOUSEKEEPING_SECONDS)[0]
            for worker in list(self._workers):
                if worker in readable and worker in self._workers:
                    self._hear(worker)
            for guest in door.pump() if self._is_ready else []:
                self._admit(guest)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        if self._show is not None:
            self._show[1].turn_away("its daemon was stopped")

    def _start_worker(self) -> Worker:
        self._workers.append(worker := Worker(self._headless))
        return worker

    def _blank_screens(self) -> None:
        """A headless daemon does this once, to learn at its start whether the driver works."""
        self._blank, self._warm = self._warm or self._start_worker(), None
        self._blank.assign(Task.BLANK, None, name=self._node.name, layout=self._node.layout)

    def _admit(self, guest: Guest) -> None:
        if self._show is not None:
            showing = self._show[1]
            hang_up = select.poll()
            hang_up.register(showing.connection, select.POLLRDHUP)
            if not hang_up.poll(_FAREWELL_MS):
                guest.turn_away(f"it is busy with a show from {showing.hello.head}")
                self._report(f"turned {guest.hello.head} away: busy with a show from {showing.hello.head}")
                return
            self._end_show()
        try:
            layout = NodeLayout.from_json(guest.hello.layout)
        except ValueError as error:
            guest.turn_away(str(error))
            return
        warnings = _disagreements(NodeLayout.from_json(self._node.layout), layout)
        self._report(f"show from {guest.hello.head} begins")
        for warning in warnings:
            self._report(f"node {self._node.name}: {warning}")
        worker, self._warm = self._warm or self._start_worker(), None
        worker.assign(
            Task.SHOW, guest.connection, secret=guest.secret.hex(), hello=guest.hello.to_json(), warnings=warnings
        )
        self._show = worker, guest

    def _hear(self, worker: Worker) -> None:
        news = worker.take_news()
        if news is None:
            self._bury(worker)
        for kind, text in news or []:
            if kind is News.UP:
                self._take_over(worker)
            elif not self._is_ready:
                raise DaemonError(text)
            elif kind is News.FAILED:
                self._report(text)
            if kind is not News.UP and self._show is not None and self._show[0] is worker:
                self._end_show()

    def _take_over(self, worker: Worker) -> None:
        """Its windows are up, so older ones can go without the desktop showing through."""
        while self._workers[0] is not worker:
            self._workers.pop(0).close()
        self._warm = self._warm or self._start_worker()
        if not self._is_ready:
            self._is_ready = True
            self._report(f"node {self._node.name} is ready on {self._node.host}:{self._node.port}")

    def _bury(self, worker: Worker) -> None:
        cause = worker.cause_of_death()
        self._workers.remove(worker)
        worker.close()
        if not self._is_ready:
            raise DaemonError(f"node {self._node.name} cannot start: {cause}")
        if self._show is not None and self._show[0] is worker:
            self._report(f"show from {self._show[1].hello.head} failed: {cause}")
            self._show[1].turn_away(cause)
            self._show = None
        # Neither a warm worker nor a blank one is replaced, or a fault in starting would repeat without end.
        if worker is self._warm:
            self._warm = None
        elif worker is not self._blank and not self._headless and self._workers in ([], [self._warm]):
            self._blank_screens()

    def _end_show(self) -> None:
        if self._show is not None:
            self._report(f"show from {self._show[1].hello.head} is over")
            self._show[1].connection.close()
            self._show = None
