"""A Sender and its Receivers, joined by an imaginary network and an imaginary clock."""

import heapq
import itertools
import json
import random
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from glwall.protocol.crypto.channel import Channel
from glwall.protocol.delivery.events import describe
from glwall.protocol.delivery.liveness import HEARTBEAT_SECONDS
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.receiver import Receiver
from glwall.protocol.delivery.sender import Sender
from glwall.protocol.delivery.spool import Spool
from glwall.protocol.wire.blocks import ASIDE, BARRIER, KEYFRAME, Message, StreamKey
from glwall.protocol.wire.datagrams import Arrivals, DatagramLayout
from glwall.protocol.wire.endpoint import Multicast
from glwall.protocol.wire.messages import PULSE, Group, Kind

LATENCY = 0.0001
DEFAULT_BUFFER = 2 * 212_992


def datagrams(layout: DatagramLayout, number: int, encrypted: bytes) -> list[bytes]:
    batches = layout.batches(number, encrypted)
    return [header + piece for batch in batches for header, piece in zip(batch[::2], batch[1::2], strict=True)]


def in_slots(arrivals: Sequence[bytes]) -> Arrivals:
    stride = max(map(len, arrivals), default=0)
    slots = bytearray().join(bytes(arrival).ljust(stride) for arrival in arrivals)
    return Arrivals(memoryview(slots), stride, array("I", map(len, arrivals)))


@dataclass
class Link:
    """The way to one node. Only datagrams are lost."""

    loss: float = 0.0
    duplicates: float = 0.0
    jitter: float = 0.0
    longest_datagram: int = 1472
    rate: float = float("inf")  # of a switch port
    queue_bytes: int = 128 << 10  # of that port
    tamper: Callable[[bytes], list[bytes]] = lambda datagram: [datagram]
    frame_seconds: float = 0.0
    load_seconds: float = 0.0  # for a message that stands alone
    tcp_rate: float = float("inf")
    tcp_free_at: float = 0.0
    free_at: float = 0.0


@dataclass
class SimulatedNode:
    link: Link
    peer: Peer
    channel: Channel
    receiver: Receiver
    drawn: list[Message] = field(default_factory=list)
    drawn_at: list[float] = field(default_factory=list)
    shown_at: list[float] = field(default_factory=list)
    datagrams: list[bytes] = field(default_factory=list)
    asides: list[Message] = field(default_factory=list)
    is_busy: bool = False
    idle_since: float = 0.0
    is_alive: bool = True


class Simulation:
    def __init__(
        self,
        links: Sequence[Link],
        seed: int = 0,
        sync: int = 1,
        multicast: Multicast = Multicast.AUTO,
        window: int = DEFAULT_BUFFER,
        datagram_bytes: int = 1472,
        first_block: int | None = None,
        spool: Spool | None = None,
        jumbo_bytes: int = 0,
    ) -> None:
        self.now = 0.0
        self.multicast_bytes = self.tcp_bytes = 0
        self._random = random.Random(seed)
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._alarms: set[tuple[float, int]] = set()
        self._script: list[tuple[bytes, bool]] = []
        self._stream = StreamKey(self._random.randbytes(32), first_block or self._random.getrandbits(39) + 1)
        self._group = None if multicast is Multicast.OFF else Group("", 0, "", 0, datagram_bytes, window, jumbo_bytes)
        self._is_keyframe = False
        self._snapshot: Sequence[bytes] = ()
        self.nodes: list[SimulatedNode] = []
        peers = [self._connect(link, joins=False).peer for link in links]
        self.sender = Sender(
            peers,
            self._stream,
            multicast=multicast,
            sync=sync,
            now=0.0,
            group=self._group,
            spool=spool,
        )

    @property
    def reports(self) -> list[str]:
        """What the user has been told."""
        return [text for text in map(describe, self.sender.events) if text]

    def join(self, link: Link, snapshot: Sequence[bytes] = (), answers: bool = True) -> None:
        """The program answers with a message that stands alone, and then the snapshot."""
        self.sender.membership.admit(self._connect(link, joins=True).peer, self.now)
        self._is_keyframe, self._snapshot = answers, snapshot
        self._run_head()

    def _connect(self, link: Link, joins: bool) -> SimulatedNode:
        secret = self._random.randbytes(64)
        peer = Peer(f"n{len(self.nodes)}", Channel(secret, is_initiator=True), self._group is not None)
        peer.hears_jumbo = link.longest_datagram > 1472
        if peer.listens:
            peer.channel.send(Kind.JOIN, json.dumps(self._group).encode())
        channel = Channel(secret, is_initiator=False)
        self.nodes.append(node := SimulatedNode(link, peer, channel, Receiver(channel, self._stream, joins)))
        node.receiver.take_stream(self._take(peer.channel), self.now)
        self.after(HEARTBEAT_SECONDS, partial(self._beat, node))
        return node

    def play(self, payloads: Sequence[bytes], show: bool = True, limit: float = 300.0) -> float:
        """Runs until every live node has drawn the payloads, and returns how long that took."""
        began = self.now
        self._script = [(payload, show) for payload in reversed(payloads)]
        self._run_head()
        while self._script or not self.sender.is_drained or any(self._owes_flip(node) for node in self.nodes):
            self.now, _, action = heapq.heappop(self._events)
            assert self.now - began < limit, "the show stalled"
            action()
        return self.now - began

    def wait(self, seconds: float) -> None:
        until = self.now + seconds
        while self._events[0][0] <= until:
            self.now, _, action = heapq.heappop(self._events)
            action()
        self.now = until

    def payloads(self, index: int) -> list[bytes]:
        return [bytes(message.payload) for message in self.nodes[index].drawn]

    def after(self, delay: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._events, (self.now + max(0.0, delay), next(self._order), action))

    def _alarm(self, at: float, owner: object, action: Callable[[], None]) -> None:
        if (at, id(owner)) not in self._alarms:
            self._alarms.add((at, id(owner)))
            self.after(at - self.now + 1e-9, action)

    def _owes_flip(self, node: SimulatedNode) -> bool:
        return node.is_alive and node.peer in self.sender.membership.peers and len(node.shown_at) < len(node.drawn)

    @staticmethod
    def _take(channel: Channel) -> bytes:
        data = b"".join(channel.outbox)
        channel.outbox.clear()
        return data

    def _run_head(self) -> None:
        sender, window = self.sender, self.sender.delivery.window
        sender.advance(self.now)
        while self._script and sender.has_room:
            if self._is_keyframe:
                sender.membership.joiners.restarts[7] = sender.membership.joiners.restarts.get(7, 0) + 1
            if self._is_keyframe and self._snapshot:
                self._send_snapshot()
            else:
                sender.send(7, *self._script.pop(), self.now, self._is_keyframe)
            self._is_keyframe = False
        for probe in sender.take_probes():
            self._multicast([probe])
        while (ready_at := window.ready_at()) is not None and ready_at <= self.now:
            for number, encrypted, layout in window.due_blocks(self.now):
                self._multicast(datagrams(layout, number, encrypted))
                window.mark_sent(number, self.now)
        sender.flush(self.now)
        for node in self.nodes:
            if data := self._take(node.peer.channel):
                self.tcp_bytes += len(data)
                link = node.link
                link.tcp_free_at = max(link.tcp_free_at, self.now) + len(data) / link.tcp_rate
                self.after(link.tcp_free_at - self.now + LATENCY, partial(self._run_node, node, data))
        if sender.membership.joiners.can_send:
            self._alarm(self.now + LATENCY, sender, self._run_head)
        self._alarm(min(sender.deadline, ready_at or sender.deadline), sender, self._run_head)

    def _send_snapshot(self) -> None:
        joiners = self.sender.membership.joiners
        self.sender.send(7, b"restart", False, self.now, is_keyframe=True)
        assert joiners.begin_part(7, joiners.restarts[7], self.now)
        for payload in self._snapshot:
            joiners.take_part(7, payload, self.now)
        joiners.end_part(7)

    def _multicast(self, batch: Sequence[bytes]) -> None:
        self.multicast_bytes += sum(map(len, batch))
        for node, datagram in itertools.product(self.nodes, batch):
            link = node.link
            if len(datagram) > link.longest_datagram:
                continue
            if link.free_at > self.now and (link.free_at - self.now) * link.rate > link.queue_bytes:
                continue
            link.free_at = max(link.free_at, self.now) + len(datagram) / link.rate
            copies = (self._random.random() >= link.loss) + (self._random.random() < link.duplicates)
            for arrival in link.tamper(datagram) * copies:
                delay = link.free_at - self.now + LATENCY + link.jitter * self._random.random()
                self.after(delay, partial(self._arrive, node, arrival))

    def _arrive(self, node: SimulatedNode, datagram: bytes) -> None:
        if not node.datagrams:
            self.after(0.00005, partial(self._run_node, node))
        node.datagrams.append(datagram)

    def _run_node(self, node: SimulatedNode, data: bytes = b"") -> None:
        if not node.is_alive:
            return
        receiver = node.receiver
        cut = self._random.randint(0, len(data))
        receiver.take_stream(data[:cut], self.now)
        receiver.take_stream(data[cut:], self.now)
        arrivals, node.datagrams = node.datagrams, []
        if receiver.group is not None:
            receiver.take_datagrams(in_slots(arrivals), self.now)
            receiver.ask_for_holes(self.now)
            if receiver.deadline is not None:
                self._alarm(receiver.deadline, node, partial(self._run_node, node))
        meets = node.drawn and node.drawn[-1].flags & BARRIER and receiver.is_in_step
        is_released = not meets or receiver.released >= receiver.drawn
        if self._owes_flip(node) and is_released:
            node.shown_at.append(self.now)
        if not node.is_busy and not self._owes_flip(node) and (message := receiver.take_message()):
            node.is_busy = True
            receiver.note_idle(self.now - node.idle_since, is_starved=not receiver.messages, is_in_transit=False)
            loads = message.flags & KEYFRAME
            seconds = node.link.frame_seconds + (node.link.load_seconds if loads else 0)
            self.after(seconds, partial(self._finish, node, message))
        receiver.report()
        self._speak(node)

    def _finish(self, node: SimulatedNode, message: Message) -> None:
        node.is_busy, node.idle_since = False, self.now
        if message.flags & ASIDE:
            node.asides.append(message)
        else:
            node.drawn.append(message)
            node.drawn_at.append(self.now)
        node.receiver.finish_message()
        self._run_node(node)

    def _beat(self, node: SimulatedNode) -> None:
        if node.is_alive:
            node.channel.send(Kind.HEARTBEAT, PULSE.pack(self.now, 0, 0))
            self._speak(node)
            self.after(HEARTBEAT_SECONDS, partial(self._beat, node))

    def _speak(self, node: SimulatedNode) -> None:
        if data := self._take(node.channel):
            self.after(LATENCY, partial(self._hear, node.peer, data))

    def _hear(self, peer: Peer, data: bytes) -> None:
        if peer in self.sender.membership.peers:
            self.sender.take_stream(peer, data, self.now)
        self._run_head()
