"""The head node's end of a show: the sockets around a Sender."""

import select
import socket
import struct
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from time import monotonic

from glwall.protocol import dialling, tcp
from glwall.protocol.blocks import StreamKey
from glwall.protocol.capabilities import Capabilities
from glwall.protocol.datagrams import Layout
from glwall.protocol.endpoint import ConnectError, Endpoint, Multicast, Network, PeerError
from glwall.protocol.messages import Kind, Picture
from glwall.protocol.probing import Reach, probe_nodes
from glwall.protocol.sender import Peer, Sender

_PROBE_SECONDS = {Multicast.AUTO: 1.0, Multicast.ON: 3.0}
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Head:
    """Single-threaded. Watch `fileno()` for reading; call `pump()` when it is readable or `timeout()` has passed."""

    def __init__(
        self,
        endpoints: Sequence[Endpoint],
        key: bytes,
        *,
        multicast: Multicast = Multicast.AUTO,
        network: Network | None = None,
        sync: int = 1,
        report: Callable[[str], None],
        patience: float = 10.0,
    ) -> None:
        """Connects (blocking) or raises ConnectError. `report` gets lines for the user, such as a node's loss."""
        stream = StreamKey.generate()
        lines = dialling.dial_all(endpoints, key, stream, patience)
        self.round_trips = dialling.ROUND_TRIPS
        with ExitStack() as resources:
            for line in lines:
                resources.enter_context(line.connection)
                for warning in line.welcome.warnings:
                    report(f"node {line.name}: {warning}")
            reach = Reach(None, {}, 0)
            # A lone node gains nothing from multicast, and TCP costs both ends less.
            if multicast is Multicast.ON or (multicast is Multicast.AUTO and len(lines) > 1):
                reach = probe_nodes(lines, stream, _PROBE_SECONDS[multicast], network or Network())
                self.round_trips += 1
            if reach.transmitter is not None:
                resources.enter_context(reach.transmitter.socket)
            _judge_reach(reach, multicast, report)
            self._poller = resources.enter_context(select.epoll())
            self._resources = resources.pop_all()

        self.capabilities = Capabilities.common([line.welcome.capabilities for line in lines])
        self.codecs = [name for name in lines[0].welcome.codecs if all(name in line.welcome.codecs for line in lines)]
        self.wire_bytes = reach.bytes_sent + sum(line.bytes_sent for line in lines)
        self._transmitter = reach.transmitter
        self._connections: dict[Peer, socket.socket] = {}
        for line in lines:
            peer = Peer(line.name, line.channel, reach.transmitter is not None and line.name not in reach.deaf)
            if line.name in reach.deaf:
                peer.channel.send(Kind.LEAVE)
            self._connections[peer] = line.connection
            self._poller.register(line.connection, select.EPOLLIN)
        self._peers = {connection.fileno(): peer for peer, connection in self._connections.items()}
        self._congested: set[socket.socket] = set()
        self._buffer = memoryview(bytearray(tcp.READ_BYTES))
        layout, window = Layout(), 0
        if self._transmitter is not None:
            layout, window = Layout(self._transmitter.group.datagram_bytes), self._transmitter.group.window
            self._poller.register(self._transmitter.socket, 0)
        self._deadline = now = monotonic()
        self._sender = Sender(
            list(self._connections), stream, layout, window, multicast=multicast, sync=sync, report=report, now=now
        )
        self.verdicts = self._sender.verdicts

    @property
    def live_nodes(self) -> list[str]:
        """Once it is empty, `send` discards and `can_send` stays true."""
        return [peer.name for peer in self._sender.peers]

    @property
    def is_drained(self) -> bool:
        return self._sender.is_drained

    def fileno(self) -> int:
        return self._poller.fileno()

    def timeout(self) -> float:
        """Seconds until `pump` is due even if `fileno` stays quiet; at most a quarter."""
        return max(0.0, self._deadline - monotonic())

    def pump(self, wait: float = 0.0) -> None:
        events = self._poller.poll(wait, len(self._peers) + 1)
        now = monotonic()
        for fd, mask in events:
            if mask != select.EPOLLOUT and (peer := self._peers.get(fd)):
                self._read(peer, now)
        self._sender.settle(now)
        self._transmit(now)

    def can_send(self) -> bool:
        """If false, leave the next chunk where it is and ask again after the next `pump`."""
        return self._sender.has_room

    def send(self, source: int, payload: bytes, show: bool) -> None:
        """Never blocks."""
        now = monotonic()
        self._sender.send(source, payload, show, now)
        self._transmit(now)

    def end_source(self, source: int) -> None:
        now = monotonic()
        self._sender.end_source(source, now)
        self._transmit(now)

    def take_link_report(self) -> tuple[float | None, float]:
        """The link's rate in bytes a second, if it has shown, and the seconds lost to it since the last call."""
        return self._sender.link_report(monotonic())

    def take_notices(self) -> list[str]:
        """What the nodes could not do; each distinct text comes once in a show."""
        notices, self._sender.notices = self._sender.notices, []
        return notices

    def drain(self, give_up: Callable[[], bool] = lambda: False) -> None:
        """Blocks until every live node has drawn all that was sent; `give_up` is asked several times a second."""
        while not self._sender.is_drained and not give_up():
            self.pump(self.timeout())

    def pictures(self, give_up: Callable[[], bool] = lambda: False) -> dict[str, list[Picture]]:
        """Drains, then gathers the last shown frame: by node name, one picture a screen. Lost nodes are absent."""
        self.drain(give_up)
        self.round_trips += 1
        self._sender.ask_pictures()
        self.pump()
        while any(peer.owes_pictures for peer in self._sender.peers) and not give_up():
            self.pump(self.timeout())
        return {
            peer.name: [Picture(rect, b"".join(parts)) for rect, parts in peer.pictures]
            for peer in self._sender.peers
            if not peer.owes_pictures
        }

    def close(self) -> None:
        """Hangs up at once; call `drain` first for a tidy end."""
        for peer in list(self._connections):
            self._hang_up(peer, reset=not self._sender.is_drained)
        self._resources.close()

    def _read(self, peer: Peer, now: float) -> None:
        try:
            data = tcp.read(self._connections[peer], self._buffer)
        except PeerError as error:
            self._sender.drop(peer, str(error))
        else:
            self._sender.take_stream(peer, data, now)

    def _transmit(self, now: float) -> None:
        sender = self._sender
        next_batch_at = self._multicast(now)
        sender.speak(now)
        if len(sender.peers) < len(self._connections):
            for peer in self._connections.keys() - sender.peers:
                self._hang_up(peer, reset=True)
        for peer, connection in self._connections.items():
            if outbox := peer.channel.outbox:
                try:
                    self.wire_bytes += tcp.write(connection, outbox)
                except PeerError:
                    outbox.clear()  # reading will find the end too, after the node's last word
                self._watch(connection, select.EPOLLIN, congested=bool(outbox))
        self._deadline = sender.deadline if next_batch_at is None else min(sender.deadline, next_batch_at)

    def _multicast(self, now: float) -> float | None:
        """Sends what may leave, and returns when to try again unless the socket or a node will say so."""
        if self._transmitter is None:
            return None
        window, congested = self._sender.window, False
        while (ready_at := window.ready_at()) is not None and ready_at <= now:
            batch = window.next_batch()
            if congested := not self._transmitter.send(batch):
                break
            self.wire_bytes += len(batch)
            window.mark_sent(now)
        self._watch(self._transmitter.socket, 0, congested)
        return None if congested else ready_at

    def _watch(self, connection: socket.socket, events: int, congested: bool) -> None:
        if congested != (connection in self._congested):
            self._congested ^= {connection}
            self._poller.modify(connection, events | select.EPOLLOUT if congested else events)

    def _hang_up(self, peer: Peer, reset: bool) -> None:
        connection = self._connections.pop(peer)
        del self._peers[connection.fileno()]
        self._poller.unregister(connection)
        if reset:  # or the goodbye would queue behind frames that no one will draw
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        connection.close()


def _judge_reach(reach: Reach, multicast: Multicast, report: Callable[[str], None]) -> None:
    findings = [f"multicast does not reach node {name} ({reason})" for name, reason in reach.deaf.items()]
    if findings and multicast is Multicast.ON:
        raise ConnectError("\n".join(f"{finding}, and GLWALL_MULTICAST=on rules out TCP" for finding in findings))
    for finding in findings:
        report(f"{finding}; it gets its own TCP stream")
