"""A display node's end of a show: the sockets around a Receiver."""

import ipaddress
import os
import select
import socket
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from time import monotonic, sleep

from glwall.protocol.codec.buffers import BULK_BYTES, free_idle_leases
from glwall.protocol.crypto.channel import MAX_BODY_BYTES
from glwall.protocol.delivery.liveness import HEARTBEAT_SECONDS
from glwall.protocol.delivery.receiver import Receiver
from glwall.protocol.delivery.verify_results import Finding
from glwall.protocol.net import tcp
from glwall.protocol.net.acceptor import AcceptedConnection
from glwall.protocol.net.igmp import GroupMembership
from glwall.protocol.net.kernel_queues import bytes_received
from glwall.protocol.net.udp import RECEIVE_BUFFER, Listener
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.threads import Crew, named_threads
from glwall.protocol.wire.blocks import Message
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.greetings import Hello, Purpose, Welcome
from glwall.protocol.wire.messages import COMPARED, FLIPPED, PASS_KEY, PULSE, RECT, SOFT, Group, Kind

_INTAKE_SECONDS = 0.1  # for which the intake thread goes on after a large message
_HEAD_LOST_MS = 3000  # without an acknowledgement from the head node's kernel
_MOST_READS = 32  # a flood of datagrams must not keep a node from drawing
_LONGEST_TEXT = 8192
_FASTEST_LINK = 1.25e9  # bytes a second
_MOST_GATHERING_STEPS = 6
_GATHER_SECONDS = 0.0002  # waking for each few datagrams of a burst costs more than the datagrams do


class Node:
    """Methods raise PeerError once the head node is gone.

    A thread sends heartbeats, so that a frame may take any time. Another, the *intake*, empties the sockets while
    messages are large. At other times `pump` does that, which saves a small frame the hand-over.
    """

    def __init__(
        self,
        accepted: AcceptedConnection[Hello],
        receive_buffer: int = RECEIVE_BUFFER,
        is_at_work: Callable[[], bool] = lambda: True,
    ) -> None:
        """`is_at_work` is asked at each heartbeat that finds the node busy with the same thing as the last did."""
        self._connection = accepted.connection
        self._connection.setblocking(True)
        tcp.tune(self._connection)
        self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _HEAD_LOST_MS)
        self._channel = accepted.channel()
        joins = accepted.hello.purpose is Purpose.JOIN
        self.receiver = Receiver(self._channel, accepted.hello.stream, joins, Crew("open"))
        self._listener = Listener(receive_buffer)
        self._receive_buffer = receive_buffer
        self._group: Group | None = None
        self._membership: GroupMembership | None = None
        self._reader = tcp.FrameReader(self._connection)
        self._poller = select.epoll()
        self._poller.register(self._connection, select.EPOLLIN)
        self._intake_thread = named_threads("intake")
        self._intake: Future[None] | None = None
        self._bulk_at = -_INTAKE_SECONDS
        self._news = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)  # from the intake
        self._news_poller = select.poll()
        self._news_poller.register(self._news, select.POLLIN)
        self._speaking = threading.Lock()
        self._closed = threading.Event()
        self._is_at_work = is_at_work
        self.reads_ahead = False  # the intake takes all multicast, for nodes that draw different frames
        self.address: str = self._connection.getsockname()[0]  # at which the head node reaches it
        self._pumps = 0  # odd during one
        self._flip: tuple[int, float] | None = None
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()

    def welcome(self, capabilities: Capabilities, codecs: Iterable[str], warnings: Iterable[str] = ()) -> None:
        welcome = Welcome(capabilities, list(codecs), self._listener.buffer_bytes, list(warnings))
        self.tell(Kind.WELCOME, welcome.to_json().encode())

    def watch(self, fd: int) -> None:
        """Makes `pump` return when `fd` is readable too."""
        self._poller.register(fd, select.EPOLLIN)
        self._news_poller.register(fd, select.POLLIN)

    def report_drawn(self, at_once: bool = True) -> None:
        """The oldest message is finished. If not `at_once`, the head node hears of it with the next report."""
        self.receiver.finish_message()
        if at_once:
            with self._speaking:
                if self._flip:
                    self._tell_flip()
                self.receiver.report()
                tcp.write(self._connection, self._channel.outbox)

    def take_message(self) -> Message | None:
        """The next one to draw, if it has come."""
        with self._speaking:
            return self.receiver.take_message()

    def note_flip(self, message: int) -> None:
        """That TIMED message's frame has just been flipped. The news goes with the next report or heartbeat."""
        self._flip = message, monotonic()

    def pump(self, block: bool, until: float | None = None) -> None:
        """It may return with nothing new."""
        receiver = self.receiver
        self._pumps += 1
        began, is_starved = monotonic(), not receiver.messages
        if self._intake is not None:
            self._follow_intake(self._intake, 0.0 if not block else None if until is None else max(0.0, until - began))
            if block:
                receiver.note_idle(monotonic() - began, is_starved, began - self._bulk_at < _INTAKE_SECONDS)
            self._pumps += 1
            return
        wait = 0.0
        if block:
            if self._group is not None and receiver.is_mid_burst:
                sleep(_GATHER_SECONDS)
            deadline = receiver.deadline if until is None else min(until, receiver.deadline or until)
            wait = -1.0 if deadline is None else max(0.0, deadline - began)
        events = self._poller.poll(wait, 4)
        now = monotonic()
        if block:
            receiver.note_idle(now - began, is_starved, receiver.awaits_rest or self._reader.is_mid_frame)
        self._pumps += 1
        with self._speaking:
            self._take_in(self._connection.fileno() in dict(events), now)
        if self._wants_intake(now):
            self._intake = self._intake_thread.submit(self._run_intake)
            self._intake.add_done_callback(lambda _: os.eventfd_write(self._news, 1))

    def send_input(self, payload: bytes) -> None:
        self.tell(Kind.INPUT, payload)

    def tell(self, kind: Kind, body: bytes | memoryview = b"") -> None:
        """Sends it to the head node at once, from any thread."""
        with self._speaking:
            self._channel.send(kind, body)
            tcp.write(self._connection, self._channel.outbox)

    def ask_restart(self) -> None:
        with self._speaking:
            self.receiver.ask_restart()
            tcp.write(self._connection, self._channel.outbox)

    def ask_figures(self) -> None:
        """They will come to `receiver.figures`."""
        self.tell(Kind.ASK_FIGURES)

    def send_notice(self, text: str) -> None:
        self.tell(Kind.NOTICE, text[:_LONGEST_TEXT].encode(errors="replace"))

    def send_fault(self, text: str) -> None:
        self.tell(Kind.FAULT, text[:_LONGEST_TEXT].encode(errors="replace"))

    def note_soft(self, cause: str, size: tuple[int, int]) -> None:
        """The oldest message's frame showed an image soft. The news goes with the next report."""
        text = cause[:_LONGEST_TEXT].encode(errors="replace")
        with self._speaking:
            self._channel.send(Kind.SOFT, SOFT.pack(self.receiver.drawn, *size) + text)

    def send_failed_check(self, key: int) -> None:
        self.tell(Kind.CHECK_FAILED, PASS_KEY.pack(key))

    def send_verdict(self, finding: Finding | None) -> None:
        """Pixels were compared in the oldest message. Call it before `report_drawn`."""
        self.tell(Kind.COMPARED, COMPARED.pack(self.receiver.drawn))
        for kind, body in finding.frames() if finding else ():
            self.tell(kind, body)

    def send_pictures(self, pictures: Iterable[tuple[Sequence[int], bytes]]) -> None:
        self.receiver.pictures_wanted = False
        for rect, rgb in pictures:
            self.tell(Kind.PICTURE, RECT.pack(*rect))
            for start in range(0, len(rgb), MAX_BODY_BYTES):
                self.tell(Kind.PIXELS, memoryview(rgb)[start : start + MAX_BODY_BYTES])
        self.tell(Kind.PICTURES_END)

    def fail(self, reason: str) -> None:
        """Tells the head node why this one gives up, if it still listens."""
        with suppress(PeerError):
            self.tell(Kind.FAILED, reason[:_LONGEST_TEXT].encode(errors="replace"))

    def close(self) -> None:
        self._closed.set()
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)
        self._intake_thread.shutdown()
        with self._speaking:
            self._connection.close()
            self._leave_group()
        self._poller.close()
        os.close(self._news)

    def _wants_intake(self, now: float) -> bool:
        return now - self._bulk_at < _INTAKE_SECONDS or (self.reads_ahead and self._group is not None)

    def _follow_intake(self, intake: Future[None], wait: float | None) -> None:
        if wait != 0 and not intake.done():
            self._news_poller.poll(wait and 1000 * wait)
            with suppress(BlockingIOError):
                os.eventfd_read(self._news)
        if intake.done():
            self._intake = None
            intake.result()

    def _run_intake(self) -> None:
        receiver, connection = self.receiver, self._connection.fileno()
        while self._wants_intake(now := monotonic()):
            poller = select.poll()
            poller.register(connection, select.POLLIN)
            if self._group is not None:
                poller.register(self._listener.socket, select.POLLIN)
            if receiver.is_mid_message and now - self._bulk_at < _INTAKE_SECONDS:
                self._let_data_gather()
            wait = _INTAKE_SECONDS if receiver.deadline is None else max(0.0, receiver.deadline - monotonic())
            events = poller.poll(1000 * wait)
            with self._speaking:
                before = len(receiver.messages), receiver.notices
                self._take_in(connection in dict(events), monotonic())
                has_news = before != (len(receiver.messages), receiver.notices)
            if has_news:
                os.eventfd_write(self._news, 1)

    def _let_data_gather(self) -> None:
        """While a long message streams in, so that a read has blocks for several threads, and yet no window fills."""
        source = self._listener.socket if self._group else self._connection
        enough = min(self._group.window if self._group else RECEIVE_BUFFER, RECEIVE_BUFFER) // 3
        before = -1
        for _ in range(_MOST_GATHERING_STEPS):
            held = bytes_received(source)
            if held >= enough or held == before:
                return
            before = held
            sleep((enough - held) / _FASTEST_LINK + _GATHER_SECONDS * enough / BULK_BYTES)

    def _take_in(self, from_connection: bool, now: float) -> None:
        receiver = self.receiver
        if from_connection:
            receiver.take_stream(self._reader.read(), now)
        if receiver.group is not self._group:
            self._change_group(now)
        if self._group is not None:
            for _ in range(_MOST_READS):
                arrivals, more = self._listener.receive()
                if arrivals:
                    receiver.take_datagrams(arrivals, now)
                if not more:
                    break
            receiver.ask_for_holes(now)
            if receiver.is_deaf(now):
                self._keep_membership(now)
            receiver.report()
        if receiver.messages and len(receiver.messages[-1].payload) >= BULK_BYTES:
            self._bulk_at = now
        if self._channel.outbox:
            tcp.write(self._connection, self._channel.outbox)

    def _tell_flip(self) -> None:
        if (flip := self._flip) is not None:
            self._flip = None
            self._channel.send(Kind.FLIPPED, FLIPPED.pack(monotonic(), *flip))

    def _beat(self) -> None:
        # Counting beats, not seconds, keeps a pause of the whole process from looking like a stuck driver.
        busy = stalled = pumps = 0
        with suppress(PeerError):
            while not self._closed.wait(HEARTBEAT_SECONDS):
                busy = busy + 1 if pumps == self._pumps and pumps % 2 == 0 else 0
                stalled = stalled + 1 if busy and not self._is_at_work() else 0
                pumps = self._pumps
                free_idle_leases(monotonic())
                with self._speaking:
                    self._tell_flip()
                    self._keep_membership(monotonic())
                self.tell(
                    Kind.HEARTBEAT, PULSE.pack(monotonic(), busy * HEARTBEAT_SECONDS, stalled * HEARTBEAT_SECONDS)
                )

    def _keep_membership(self, now: float) -> None:
        if self._membership:
            self._membership.keep(now, self.receiver.is_deaf(now))

    def _leave_group(self) -> None:
        self._listener.socket.close()
        if self._membership:
            self._membership.close()
        self._group = self._membership = None

    def _change_group(self, now: float) -> None:
        group = self.receiver.group
        if self._group is not None:
            self._leave_group()
        if group is None:
            return
        # A node on the head node's own machine listens where the head node sends.
        interface = group.source if ipaddress.ip_address(self.address).is_loopback else self.address
        try:
            if self._listener.socket.fileno() < 0:
                self._listener = Listener(self._receive_buffer)
            self._listener.listen(group)
            self._membership = GroupMembership(group.address, interface, now)
        except OSError as error:
            self._leave_group()
            self.receiver.group = None
            self._channel.send(Kind.MULTICAST_FAILED, f"it cannot join {group.address}: {error.strerror}".encode())
        else:
            self._group = group
            self._poller.register(self._listener.socket, select.EPOLLIN)
