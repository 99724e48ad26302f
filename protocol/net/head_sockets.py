"""The head node's sockets during a show: a connection to each node, and one for multicast.

Small writes are made at once. Large ones go to other threads, one at a time for each socket. Those get copies of the
queues, and the state machines learn afterwards how much has left.
"""

import os
import select
import socket
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from glwall.protocol.codec.buffers import BULK_BYTES, Bytes
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.send_window import DueBlock, SendWindow
from glwall.protocol.net import tcp
from glwall.protocol.net.kernel_queues import bytes_to_transmit
from glwall.protocol.net.udp import Transmitter
from glwall.protocol.threads import LARGEST_CREW, named_threads
from glwall.protocol.wire.endpoint import PeerError

_SECONDS_FOR_ROOM = 1.0  # after which the link is taken for dead, and the blocks for lost


class HeadSockets:
    """No method blocks for long. Give `note_event` what the poller finds."""

    def __init__(self, poller: select.epoll, transmitter: Transmitter | None, bytes_sent: int) -> None:
        self.bytes_sent = bytes_sent
        self.peers: dict[int, Peer] = {}  # by descriptor
        self._connections: dict[Peer, socket.socket] = {}
        self._poller = poller
        self._transmitter = transmitter
        self._congested: dict[int, int] = {}  # by descriptor: what else than room it is watched for
        self._buffer = memoryview(bytearray(tcp.READ_BYTES))
        self._threads = named_threads("send", LARGEST_CREW)
        self._jobs: dict[int, tuple[Future[int], Callable[[Future[int]], None]]] = {}  # by descriptor; what follows
        self._job_ended = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        poller.register(self._job_ended, select.EPOLLIN)
        if transmitter is not None:
            poller.register(transmitter.socket, 0)

    def add(self, peer: Peer, connection: socket.socket) -> None:
        self._connections[peer], self.peers[connection.fileno()] = connection, peer
        self._poller.register(connection, select.EPOLLIN)

    def note_event(self, fd: int, mask: int) -> None:
        if fd == self._job_ended:
            os.eventfd_read(fd)
            for each in [each for each, (job, _) in self._jobs.items() if job.done()]:
                self._end_job(each)
        elif mask & select.EPOLLOUT and fd in self._congested:
            self._poller.modify(fd, self._congested.pop(fd))

    def has_queued_bytes(self) -> bool:
        """Whether earlier bytes of the stream still wait in this machine for the link."""
        if self._transmitter is not None and bytes_to_transmit(self._transmitter.socket):
            return True
        return any(bytes_to_transmit(connection) for peer, connection in self._connections.items() if not peer.listens)

    def read(self, peer: Peer) -> memoryview:
        """It lasts until the next call. Raises PeerError."""
        return tcp.read(self._connections[peer], self._buffer)

    def write_outboxes(self) -> None:
        for peer, connection in self._connections.items():
            if (
                not (outbox := peer.channel.outbox)
                or (fd := connection.fileno()) in self._congested
                or fd in self._jobs
            ):
                continue
            if (size := sum(map(len, outbox))) >= BULK_BYTES:
                write = partial(tcp.write, connection, deque(outbox))
                self._start_job(fd, write, partial(self._after_write, fd, outbox, size))
                continue
            try:
                self.bytes_sent += tcp.write(connection, outbox)
            except PeerError:
                outbox.clear()  # reading will find the end too, after the node's last word
            if outbox:
                self._await_room(fd, select.EPOLLIN)

    def multicast_probes(self, probes: Sequence[bytes]) -> None:
        if self._transmitter is not None:
            self.bytes_sent += sum(self._transmitter.send([probe]) for probe in probes)

    def multicast(self, window: SendWindow, now: float) -> float | None:
        """Sends what may leave, and returns when to try again unless the poller or a node will say so."""
        if (transmitter := self._transmitter) is None or (ready_at := window.ready_at()) is None:
            return None
        if (fd := transmitter.socket.fileno()) in self._congested or fd in self._jobs:
            return None
        if ready_at > now:
            return ready_at
        blocks = window.due_blocks(now)
        has_long_block = any(len(encrypted) > layout.batch_bytes for _, encrypted, layout in blocks)
        if has_long_block or sum(len(encrypted) for _, encrypted, _ in blocks) >= BULK_BYTES:
            send = partial(_multicast_patiently, transmitter, blocks)
            self._start_job(fd, send, partial(self._after_multicast, window, blocks, now))
            return None
        for number, encrypted, layout in blocks:
            if not (size := transmitter.send(layout.batches(number, encrypted)[0])):
                self._await_room(fd, 0)
                return None
            self.bytes_sent += size
            window.mark_sent(number, now)
        return window.ready_at()

    def hang_up(self, peer: Peer, reset: bool) -> None:
        """Unless it is to `reset` the connection, what the socket takes of the outbox goes first."""
        connection = self._connections.pop(peer)
        if (fd := connection.fileno()) in self._jobs:
            self._end_job(fd)
        del self.peers[fd]
        self._poller.unregister(fd)
        self._congested.pop(fd, None)
        if reset:  # or the goodbye would queue behind frames that no one will draw
            tcp.reset_on_close(connection)
        else:
            with suppress(PeerError):
                tcp.write(connection, peer.channel.outbox)
        connection.close()

    def close(self) -> None:
        self._threads.shutdown()
        os.close(self._job_ended)

    def _await_room(self, fd: int, other_events: int) -> None:
        self._congested[fd] = other_events
        self._poller.modify(fd, other_events | select.EPOLLOUT)

    def _start_job(self, fd: int, work: Callable[[], int], afterwards: Callable[[Future[int]], None]) -> None:
        job = self._threads.submit(work)
        self._jobs[fd] = job, afterwards
        job.add_done_callback(lambda _: os.eventfd_write(self._job_ended, 1))

    def _end_job(self, fd: int) -> None:
        job, afterwards = self._jobs.pop(fd)
        afterwards(job)

    def _after_write(self, fd: int, outbox: deque[Bytes], offered: int, job: Future[int]) -> None:
        try:
            size = job.result()
        except PeerError:
            outbox.clear()
            return
        self.bytes_sent += size
        tcp.discard(outbox, size)
        if size < offered:
            self._await_room(fd, select.EPOLLIN)

    def _after_multicast(self, window: SendWindow, blocks: Sequence[DueBlock], began: float, job: Future[int]) -> None:
        self.bytes_sent += job.result()
        for number, _, _ in blocks:
            window.mark_sent(number, began)


def _multicast_patiently(transmitter: Transmitter, blocks: Sequence[DueBlock]) -> int:
    """Returns the bytes sent."""
    poller, total = select.poll(), 0
    poller.register(transmitter.socket, select.POLLOUT)
    for number, encrypted, layout in blocks:
        for batch in layout.batches(number, encrypted):
            while not (size := transmitter.send(batch)):
                if not poller.poll(1000 * _SECONDS_FOR_ROOM):
                    return total
            total += size
    return total
