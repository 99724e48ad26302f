"""The head node's state during a show: delivery, back-pressure, the swap barrier and lost nodes.

It takes bytes and the time. What it has to say goes to the peers' outboxes and the multicast window.
"""

import struct
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from glwall.protocol.blocks import BARRIER, END_SOURCE, SHOW, Message, Sealer, StreamKey
from glwall.protocol.channel import Channel, block_frame
from glwall.protocol.datagrams import Layout
from glwall.protocol.endpoint import Multicast, PeerError
from glwall.protocol.gauge import LinkGauge
from glwall.protocol.messages import HOLE, NOTHING_ARRIVED, PROGRESS, RECT, STATUS, Kind, read_text
from glwall.protocol.verdicts import Verdicts
from glwall.protocol.window import Window

FRAMES_IN_FLIGHT = 3  # one being drawn, and two ahead of it
MESSAGES_IN_FLIGHT = 12
SILENT_SECONDS = 5  # a node's heartbeat goes on however long a frame takes

_ROLL_CALL_SECONDS = 0.25
# Announcements cost a packet for each node, so they are prompt only for a node that has lately lost something.
_LAZY_ANNOUNCE_SECONDS = 0.02
_LOSSY_SECONDS = 3.0
_DEAF_BLOCKS = 16
_DEAF_SECONDS = 1.0


@dataclass(eq=False)
class Peer:
    name: str
    channel: Channel
    listens: bool = False  # gets the stream by multicast
    next_block: int = 0
    drawn: int = 0
    idle_seconds: float = 0.0
    announced: int = 0
    announce_at: float | None = None
    lossy_until: float = 0.0
    missed_roll_calls: int = 0
    unheard: range = range(0)  # the latest blocks of which nothing arrived
    unheard_since: float = 0.0
    pictures: list[tuple[tuple[int, int, int, int], list[memoryview]]] = field(default_factory=list)
    owes_pictures: bool = False


class Sender:
    def __init__(
        self,
        peers: Sequence[Peer],
        stream: StreamKey,
        layout: Layout,
        window_capacity: int,
        *,
        multicast: Multicast,
        sync: int,
        report: Callable[[str], None],
        now: float,
    ) -> None:
        self.peers = list(peers)  # the live ones
        self.window = Window(stream.first_block, layout, window_capacity)
        self.gauge = LinkGauge(now)
        self.notices: list[str] = []
        self.verdicts = Verdicts()
        self.deadline = self._roll_call_at = now + _ROLL_CALL_SECONDS
        self._sealer = Sealer(stream, layout.block_bytes)
        self._layout = layout
        self._may_fall_back = multicast is not Multicast.ON
        self._sync = sync
        self._report = report
        self._seen_notices: set[str] = set()
        self._undrawn: deque[int] = deque()  # flags of the messages that some node has yet to draw
        self._drawn = self._released = self._frames = self._undrawn_frames = 0
        for peer in peers:
            peer.next_block = peer.announced = stream.first_block

    @property
    def has_room(self) -> bool:
        return self._undrawn_frames < FRAMES_IN_FLIGHT and len(self._undrawn) < MESSAGES_IN_FLIGHT

    @property
    def is_drained(self) -> bool:
        return not self._undrawn

    def send(self, source: int, payload: bytes, show: bool, now: float) -> None:
        flags = 0
        if show:
            at_barrier = self._sync and self._frames % self._sync == 0 and len(self.peers) > 1
            flags = SHOW | BARRIER if at_barrier else SHOW
            self._frames += 1
        self._submit(Message(source, flags, payload), now)

    def end_source(self, source: int, now: float) -> None:
        self._submit(Message(source, END_SOURCE, b""), now)

    def ask_pictures(self) -> None:
        for peer in self.peers:
            peer.pictures, peer.owes_pictures = [], True
            peer.channel.send(Kind.ASK_PICTURES)

    def take_stream(self, peer: Peer, data: bytes | memoryview, now: float) -> None:
        peer.missed_roll_calls = 0
        try:
            for kind, body in peer.channel.feed(data):
                self._take_frame(peer, kind, body, now)
        except PeerError as error:
            self.drop(peer, str(error))
        except struct.error:
            self.drop(peer, "it sent a malformed message")

    def drop(self, peer: Peer, reason: str) -> None:
        self.peers.remove(peer)
        peer.channel.outbox.clear()
        rest = "the other screens go on" if self.peers else "no node is left, so the program goes on without the wall"
        self._report(f"lost node {peer.name}: {reason}; {rest}")

    def settle(self, now: float) -> None:
        """Draws the consequences of what the nodes have said. Call it before multicasting."""
        if now >= self._roll_call_at:
            self._call_roll(now)
        listeners = [peer.next_block for peer in self.peers if peer.listens]
        if listeners:
            self.window.settle(min(listeners), now)
        else:
            self.window.clear()
        drawn = min([peer.drawn for peer in self.peers], default=self._drawn + len(self._undrawn))
        if self._drawn < drawn:
            while self._drawn < drawn:
                flags = self._undrawn.popleft()
                self.verdicts.forget(self._drawn)
                self._drawn += 1
                self._undrawn_frames -= flags & SHOW
                if flags & BARRIER:
                    self._released = self._drawn
            self.gauge.set_full(not self.has_room, now)

    def speak(self, now: float) -> None:
        """Opens the barrier, announces what has been multicast and sets `deadline`. Call it after multicasting."""
        next_unsent = self.window.next_unsent
        deadline = self._roll_call_at
        released, self._released = self._released, 0
        for peer in self.peers:
            if not peer.listens or next_unsent <= max(peer.announced, peer.next_block):
                peer.announce_at = None
            elif now < peer.lossy_until:
                peer.announce_at = now
            elif peer.announce_at is None:
                peer.announce_at = now + _LAZY_ANNOUNCE_SECONDS
            if released or (peer.announce_at is not None and peer.announce_at <= now):
                peer.announced, peer.announce_at = next_unsent, None
                peer.channel.send(Kind.PROGRESS, PROGRESS.pack(next_unsent if peer.listens else 0, self._drawn))
            elif peer.announce_at is not None:
                deadline = min(deadline, peer.announce_at)
        self.deadline = deadline

    def link_report(self, now: float) -> tuple[float | None, float]:
        if self.gauge.is_due(now):
            self.gauge.end_period({peer.name: peer.idle_seconds for peer in self.peers}, now)
        return self.gauge.bytes_per_second, self.gauge.take_wait(now)

    def _submit(self, message: Message, now: float) -> None:
        if not self.peers:
            return
        outboxes = [peer.channel.outbox for peer in self.peers if not peer.listens]
        for number, sealed in self._sealer.seal(message):
            if len(outboxes) < len(self.peers):
                self.window.append(sealed)
            if outboxes:
                frame = block_frame(number, sealed)
                for outbox in outboxes:
                    outbox.append(frame)
        self._undrawn.append(message.flags)
        self._undrawn_frames += message.flags & SHOW
        self.gauge.count(len(message.payload))
        self.gauge.set_full(not self.has_room, now)

    def _call_roll(self, now: float) -> None:
        # Counting calls, not seconds, keeps a pause of the head node itself from being blamed on the nodes.
        self._roll_call_at = now + _ROLL_CALL_SECONDS
        for peer in list(self.peers):
            peer.missed_roll_calls += 1
            if peer.missed_roll_calls * _ROLL_CALL_SECONDS > SILENT_SECONDS:
                self.drop(peer, f"it has been silent for {SILENT_SECONDS} s")

    def _take_frame(self, peer: Peer, kind: int, body: memoryview, now: float) -> None:
        if kind == Kind.STATUS:
            next_block, drawn, peer.idle_seconds = STATUS.unpack(body)
            if not peer.drawn <= drawn <= self._drawn + len(self._undrawn) or next_block < peer.next_block:
                raise PeerError("it reported impossible progress")
            if next_block > peer.next_block:
                peer.announce_at = None
            peer.next_block, peer.drawn = next_block, drawn
        elif kind == Kind.NACK:
            peer.lossy_until = now + _LOSSY_SECONDS
            for block, length, missing in HOLE.iter_unpack(body):
                self._repair(peer, block, length, missing, now)
        elif kind == Kind.NOTICE:
            if (text := read_text(body)) not in self._seen_notices:
                self._seen_notices.add(text)
                self.notices.append(text)
        elif kind == Kind.PICTURE and peer.owes_pictures:
            peer.pictures.append((RECT.unpack(body), []))
        elif kind == Kind.PIXELS and peer.owes_pictures and peer.pictures:
            peer.pictures[-1][1].append(body)
        elif kind == Kind.PICTURES_END:
            if any(sum(map(len, parts)) != 3 * rect[2] * rect[3] for rect, parts in peer.pictures):
                raise PeerError("it sent a picture of the wrong size")
            peer.owes_pictures = False
        elif kind in Verdicts.KINDS:
            self.verdicts.take(peer.name, kind, body)
        elif kind == Kind.FAILED:
            raise PeerError(read_text(body))
        elif kind not in (Kind.ALIVE, Kind.HEARD, Kind.DEAF):
            raise PeerError(f"it sent an unexpected message of kind {kind}")

    def _repair(self, peer: Peer, block: int, length: int, missing: int, now: float) -> None:
        """Repairs go by TCP: they cannot be lost again or forged, and only the node that asked pays for them."""
        sealed = self.window.held(block)
        if sealed is None or not peer.listens:
            return
        if length == len(sealed):
            pieces = [piece for index, piece in enumerate(self._layout.cut(sealed)) if missing >> index & 1]
            peer.channel.send(Kind.REPAIR, b"".join([HOLE.pack(block, length, missing), *pieces]))
            self.window.pacer.lost(peer, block, len(pieces))
            return
        peer.channel.outbox.append(block_frame(block, sealed))
        if not length and missing == NOTHING_ARRIVED:
            self.window.pacer.lost(peer, block, self._layout.count(len(sealed)))
            self._note_unheard(peer, block, now)

    def _note_unheard(self, peer: Peer, block: int, now: float) -> None:
        if block != peer.unheard.stop:
            peer.unheard, peer.unheard_since = range(block, block), now
        peer.unheard = range(peer.unheard.start, block + 1)
        if len(peer.unheard) < _DEAF_BLOCKS or now - peer.unheard_since < _DEAF_SECONDS:
            return
        if not self._may_fall_back:
            raise PeerError("multicast no longer reaches it, and GLWALL_MULTICAST=on rules out TCP")
        self._report(f"multicast no longer reaches node {peer.name}; it now gets its own TCP stream")
        peer.listens = False
        peer.channel.send(Kind.LEAVE)
        peer.channel.outbox += (block_frame(*numbered) for numbered in self.window.blocks_from(peer.next_block))
