"""Reaches nodes and shakes hands, each from a thread that ends with its call."""

import logging
import queue
import socket
import threading
from collections.abc import Callable, Collection, Sequence
from math import inf
from time import monotonic, sleep
from typing import NamedTuple

from glwall.protocol.crypto.channel import Channel
from glwall.protocol.crypto.handshake import Initiator, Link
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.net import tcp
from glwall.protocol.net.initiator import shake_hands
from glwall.protocol.stream.version import stream_version
from glwall.protocol.wire.blocks import StreamKey
from glwall.protocol.wire.endpoint import MAX_LAYOUT_BYTES, ConnectError, Endpoint, PeerError
from glwall.protocol.wire.greetings import Hello, Purpose, Welcome
from glwall.protocol.wire.messages import BUSY, Kind, read_text

ROUND_TRIPS = 2

_RETRY_SECONDS = 0.1
_ATTEMPT_SECONDS = 2.0
_VANISHED_SECONDS = 3
_SECONDS_FOR_JUMBO = 1.0
_STARTUP_SECONDS = 60.0  # for a node that has answered and is opening its driver
_GRACE_FOR_DISPLAYS = 3.0  # seconds
_GRACE_FOR_HELPERS = 1.0
_AFTER_REFUSAL_SECONDS = 1.5  # to hear whether others refuse too
_SECONDS_TO_PROGRESS = 1.5
_SECONDS_BETWEEN_PROGRESS = 5.0
_MOST_NAMED = 5

_log = logging.getLogger(__name__)


class Connection(NamedTuple):
    """A node that is ready for the show."""

    name: str
    connection: socket.socket
    channel: Channel
    welcome: Welcome
    bytes_sent: int
    layout: str = ""  # that it was given
    listens: bool = False  # multicast reaches it
    fell_back: str = ""  # why not, if it was wanted
    hears_jumbo: bool = False

    def as_peer(self, tolerance: float = 1.0, is_quiet: bool = False) -> Peer:
        has_gpu = not self.welcome.capabilities.is_software
        peer = Peer(self.name, self.channel, self.listens, has_gpu=has_gpu, tolerance=tolerance, is_quiet=is_quiet)
        peer.layout, peer.fell_back, peer.hears_jumbo = self.layout, self.fell_back, self.hears_jumbo
        return peer


def explain(error: Exception) -> str:
    """Why a node cannot be reached, for the user."""
    match error:
        case ConnectionRefusedError():
            return "nothing listens there; is `glwall render` running on it?"
        case TimeoutError():
            return "no answer"
        case socket.gaierror() | UnicodeError():
            return "that host name has no IPv4 address"
        case OSError():
            return f"cannot be reached ({error.strerror})"
    return str(error)


def connect_all(
    endpoints: Sequence[Endpoint],
    key: bytes,
    stream: StreamKey,
    patience: float,
    helpers: Collection[str] = (),
    require_all: bool = True,
    report: Callable[[str], None] = print,
    tells_progress: bool = False,
) -> list[Connection]:
    """The nodes that a show can start with: every one with screens, or unless `require_all`, at least one."""
    finished: queue.SimpleQueue[ConnectAttempt] = queue.SimpleQueue()
    deadline = monotonic() + patience
    attempts = [ConnectAttempt(endpoint, key, stream, deadline) for endpoint in endpoints]
    displays = [attempt for attempt in attempts if attempt.endpoint.name not in helpers]
    for attempt in attempts:
        threading.Thread(target=attempt.run, args=(finished.put,), name="connect", daemon=True).start()
    try:
        nodes = _await_answers(attempts, displays, finished, patience, require_all, report if tells_progress else None)
        missing = [attempt for attempt in displays if attempt not in nodes]
        if len(missing) == len(displays) or any(_forbids_start(attempt, require_all) for attempt in missing):
            at_fault = [attempt for attempt in missing if attempt.trouble != ConnectAttempt.STARTING] or missing
            raise ConnectError("\n".join(attempt.describe() for attempt in at_fault))
    except BaseException:
        for attempt in attempts:
            attempt.abandon()
        raise
    for attempt in attempts:
        if attempt not in nodes:
            attempt.abandon()
            what = (
                "its screens, and takes it in when it answers"
                if attempt in displays
                else "this helper, which can join later"
            )
            report(f"{attempt.describe()}; the show starts without {what}")
    return [nodes[attempt] for attempt in attempts if attempt in nodes]


def _forbids_start(missing: "ConnectAttempt", require_all: bool) -> bool:
    """A wall that shows another head node's program is not to be taken piece by piece."""
    return require_all or missing.trouble.startswith(BUSY)


def _await_answers(
    attempts: Sequence["ConnectAttempt"],
    displays: Sequence["ConnectAttempt"],
    finished: "queue.SimpleQueue[ConnectAttempt]",
    patience: float,
    require_all: bool,
    report: Callable[[str], None] | None,
) -> dict["ConnectAttempt", Connection]:
    """Once the show could start, the rest are waited for only briefly, unless they are starting."""
    nodes: dict[ConnectAttempt, Connection] = {}
    pending, cutoff, could_start_at = set(attempts), inf, inf
    report_at = monotonic() + _SECONDS_TO_PROGRESS if report else inf
    while pending:
        awaited = pending.intersection(displays)
        if awaited and (require_all or nodes.keys().isdisjoint(displays)):
            until = (min if require_all else max)(attempt.deadline for attempt in awaited)
        else:
            could_start_at = min(could_start_at, monotonic())
            grace = _GRACE_FOR_DISPLAYS if awaited else _GRACE_FOR_HELPERS
            until = could_start_at + (patience if any(attempt.has_connected for attempt in pending) else grace)
        if (left := min(until, cutoff) - monotonic()) <= 0:
            break
        if report and monotonic() >= report_at:
            report_at += _SECONDS_BETWEEN_PROGRESS
            report(_describe_wait([attempt for attempt in attempts if attempt in pending]))
        try:
            attempt = finished.get(timeout=max(0, min(left, report_at - monotonic())))
        except queue.Empty:
            continue
        pending.remove(attempt)
        if attempt.result is not None:
            nodes[attempt] = attempt.result
        elif attempt in displays and _forbids_start(attempt, require_all):
            cutoff = min(cutoff, monotonic() + _AFTER_REFUSAL_SECONDS)
    return nodes


def _describe_wait(pending: Sequence["ConnectAttempt"]) -> str:
    names = [attempt.endpoint.name for attempt in pending]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    doing = "start" if all(attempt.has_answered for attempt in pending) else "answer"
    return f"waiting for {', '.join(names[:_MOST_NAMED])}{more} to {doing}"


class _Silence(Exception):
    """The other end hung up, or time ran out."""


class _JumboLost(Exception):
    """The handshake's small segments arrived, and the greeting's large ones did not."""


class ConnectAttempt:
    STARTING = "its renderer answered, but did not finish starting"

    def __init__(
        self,
        endpoint: Endpoint,
        key: bytes,
        stream: StreamKey,
        deadline: float,
        *,
        retry: float = _RETRY_SECONDS,
        joins: bool = False,
    ) -> None:
        self.endpoint = endpoint
        self.deadline = deadline
        self.result: Connection | None = None
        self.trouble = "no answer"
        self.has_connected = self.has_answered = self.was_refused = False
        purpose = Purpose.JOIN if joins else Purpose.START
        self._hello = Hello(
            stream_version(), endpoint.name, socket.gethostname(), endpoint.layout, stream, purpose, endpoint.card
        )
        self._key = key
        self._avoids_jumbo = False
        self._retry = retry
        self._abandoned = False

    def describe(self) -> str:
        return f"node {self.endpoint.name} at {self.endpoint.host}:{self.endpoint.port}: {self.trouble}"

    def abandon(self) -> None:
        self._abandoned = True
        if self.result is not None:
            self.result.connection.close()

    def run(
        self, finished: Callable[["ConnectAttempt"], None], vet: Callable[[Connection], Connection] = lambda node: node
    ) -> None:
        if len(self.endpoint.layout) > MAX_LAYOUT_BYTES:
            self.trouble, self.was_refused = f"its layout takes more than {MAX_LAYOUT_BYTES >> 20} MiB", True
        elif (connection := self._connect()) is not None:
            self.has_connected = True
            try:
                self.result = vet(self._greet(connection))
            except _Silence:
                pass  # `trouble` tells how far it had got
            except _JumboLost:
                _log.info("jumbo frames do not reach node %s; calling it again without", self.endpoint.name)
                tcp.reset_on_close(connection)
                connection.close()
                self._avoids_jumbo = True
                self.run(finished, vet)
                return
            except PeerError as error:
                self.trouble, self.was_refused = str(error), not isinstance(error, tcp.HungUp)
            except OSError as error:
                self.trouble = str(tcp.broken(error))
            if self.result is None or self._abandoned:
                connection.close()
        _log.debug("%s", f"node {self.endpoint.name} is ready" if self.result else self.describe())
        finished(self)

    def _is_wanted(self) -> bool:
        return not self._abandoned and monotonic() < self.deadline

    def _connect(self) -> socket.socket | None:
        while self._is_wanted():
            connection = socket.socket()
            connection.settimeout(_ATTEMPT_SECONDS)
            if self._avoids_jumbo:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, tcp.PLAIN_SEGMENT)
            try:
                connection.connect((self.endpoint.host, self.endpoint.port))
                return connection
            except (OSError, UnicodeError) as error:
                self.trouble = explain(error)
            connection.close()
            sleep(self._retry)
        return None

    def _greet(self, connection: socket.socket) -> Connection:
        tcp.tune(connection)
        tcp.expect_life(connection, _VANISHED_SECONDS)
        self.trouble = "something accepts connections there, but it does not answer as a glwall renderer"
        is_jumbo = tcp.is_jumbo(connection)
        handshake = Initiator(self._key, Link.SHOW, self._hello.to_greeting(padding=tcp.JUMBO_SEGMENT * is_jumbo))
        channel = shake_hands(connection, handshake, lambda: self._receive(connection))
        self.trouble, self.deadline = self.STARTING, monotonic() + _STARTUP_SECONDS
        self.has_answered = True
        connection.settimeout(_STARTUP_SECONDS)
        bytes_sent = len(handshake.opening) + tcp.write(connection, channel.outbox)
        if is_jumbo and not tcp.await_acknowledgement(connection, _SECONDS_FOR_JUMBO):
            raise _JumboLost
        welcome = None
        while welcome is None:
            try:
                data = self._receive(connection)
            except _Silence:
                self.trouble = "its renderer ended while starting"
                raise
            for kind, body in channel.feed(data):
                if kind == Kind.FAILED:
                    raise PeerError(read_text(body))
                if kind == Kind.WELCOME:
                    welcome = Welcome.from_json(bytes(body))
        tcp.expect_life(connection, 0)  # heartbeats take over, and a busy node may leave its window shut for long
        connection.setblocking(False)
        return Connection(self.endpoint.name, connection, channel, welcome, bytes_sent, self.endpoint.layout)

    def _receive(self, connection: socket.socket) -> bytes:
        connection.settimeout(_RETRY_SECONDS)
        while self._is_wanted():
            try:
                if data := connection.recv(1 << 16):
                    return data
                break
            except TimeoutError as error:
                if error.errno:  # the kernel's, not ours
                    raise
            except ConnectionResetError:
                break
        raise _Silence
