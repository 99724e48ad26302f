"""Gets each message of the shared sequence to the nodes that are in step, by reliable multicast or by TCP."""

from collections.abc import Sequence

from glwall.protocol.codec.buffers import BULK_BYTES, Spread
from glwall.protocol.crypto.channel import block_frame
from glwall.protocol.delivery.events import BackOnMulticast, Emit
from glwall.protocol.delivery.fallback import Fallback
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.retransmit import Retransmitter
from glwall.protocol.delivery.send_window import SendWindow
from glwall.protocol.wire.blocks import BlockEncryptor, Message, StreamKey
from glwall.protocol.wire.datagrams import DatagramLayout, Layouts
from glwall.protocol.wire.messages import HOLE, PROGRESS, Group, Kind

# Announcements cost a packet for each node, so they are prompt only for a node that has lately lost something.
_LAZY_ANNOUNCE_SECONDS = 0.02
_LOSSY_SECONDS = 3.0
_TCP_BLOCK_BYTES = 256 << 10  # while no node listens, a block need not fit a GSO send


class Delivery:
    def __init__(
        self,
        stream: StreamKey,
        group: Group | None,
        may_fall_back: bool,
        emit: Emit,
        spread: Spread,
    ) -> None:
        self._layouts = group.layouts() if group else Layouts()
        self.window = SendWindow(stream.first_block, self._layouts.plain, group.window if group else 0)
        self._peers: list[Peer] = []
        self._encryptor = BlockEncryptor(stream, spread)
        self.fallback = Fallback(self.window, group, may_fall_back, emit)
        self._retransmitter = Retransmitter(self.window, self.fallback)
        self._emit = emit
        self._datagrams_counted = 0

    @property
    def peers(self) -> Sequence[Peer]:
        return self._peers

    @property
    def layout(self) -> DatagramLayout | None:
        """Of the next block, if any node listens. It is jumbo only while all of those hear that."""
        layout = None
        for peer in self._peers:
            if peer.listens:
                if not peer.hears_jumbo:
                    return self._layouts.plain
                layout = self._layouts.jumbo or self._layouts.plain
        return layout

    def add(self, peer: Peer) -> None:
        """It gets everything from the next block on."""
        peer.next_block = peer.announced = self._encryptor.next_block
        if peer.listens and not any(other.listens for other in self._peers):
            self.window.resume(peer.next_block)
        self.count_datagrams()
        self._peers.append(peer)

    def remove(self, peer: Peer) -> None:
        if peer in self._peers:
            self.count_datagrams()
            self._peers.remove(peer)

    def submit(self, message: Message) -> None:
        if not self._peers:
            return
        block_bytes = _TCP_BLOCK_BYTES
        if layout := self.layout:
            block_bytes = layout.longest_block if len(message.payload) >= BULK_BYTES else layout.batch_bytes
        outboxes = [peer.channel.outbox for peer in self._peers if not peer.listens]
        for number, encrypted in self._encryptor.encrypt(message, block_bytes):
            if layout:
                self.window.append(encrypted, layout)
            if outboxes:
                frame = block_frame(number, encrypted)
                for outbox in outboxes:
                    outbox += frame

    def take_acknowledgement(self, peer: Peer, next_block: int) -> None:
        if next_block > peer.next_block:  # it is less until a joiner has heard that it is in step
            peer.next_block, peer.announce_at = next_block, None

    def take_nack(self, peer: Peer, holes: memoryview, now: float) -> None:
        peer.lossy_until = now + _LOSSY_SECONDS
        for block, length, missing in HOLE.iter_unpack(holes):
            self._retransmitter.answer(peer, block, length, missing, now)

    def take_probe_answer(self, peer: Peer, answer: int, now: float) -> None:
        """A node that fell back has all earlier blocks on their way by TCP, so it can listen from the next one on."""
        if not peer.awaits_probe:
            return
        if answer == Kind.MULTICAST_FAILED:
            self.fallback.put_off(peer, now)
            return
        is_in_step = peer in self._peers
        self.remove(peer)
        peer.listens, peer.fell_back, peer.awaits_probe, peer.unheard = True, "", False, range(0)
        peer.hears_jumbo = answer == Kind.JUMBO_PROBE_OK
        if is_in_step:
            self.add(peer)
        self._emit(BackOnMulticast(peer))

    def advance(self, now: float) -> None:
        """Frees what every listener has acknowledged."""
        if listeners := [peer.next_block for peer in self._peers if peer.listens]:
            self.window.acknowledge(min(listeners), now)
        else:
            self.window.clear()

    def announce(self, drawn: int, at_once: bool, deadline: float, now: float) -> float:
        """Tells nodes what has been multicast, and what all have `drawn`. Returns `deadline`, or an earlier one."""
        next_unsent = self.window.next_unsent
        for peer in self._peers:
            if not peer.listens or next_unsent <= max(peer.announced, peer.next_block):
                peer.announce_at = None
            elif now < peer.lossy_until:
                peer.announce_at = now
            elif peer.announce_at is None:
                peer.announce_at = now + _LAZY_ANNOUNCE_SECONDS
            if at_once or (peer.announce_at is not None and peer.announce_at <= now):
                peer.announced, peer.announce_at = next_unsent, None
                peer.channel.send(Kind.PROGRESS, PROGRESS.pack(next_unsent if peer.listens else 0, drawn))
            elif peer.announce_at is not None:
                deadline = min(deadline, peer.announce_at)
        return deadline

    def count_datagrams(self) -> None:
        """Brings each node's `datagrams_offered` up to date."""
        new = self.window.datagrams_sent - self._datagrams_counted
        self._datagrams_counted += new
        for peer in self._peers:
            peer.datagrams_offered += new * peer.listens
