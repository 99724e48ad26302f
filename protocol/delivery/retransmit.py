"""Answers a node that has missed datagrams. Retransmissions go by TCP: they cannot be lost again or forged."""

from glwall.protocol.crypto.channel import block_frame
from glwall.protocol.delivery.fallback import Fallback
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.send_window import SendWindow
from glwall.protocol.wire.messages import HOLE, NOTHING_ARRIVED, Kind


class Retransmitter:
    def __init__(self, window: SendWindow, fallback: Fallback) -> None:
        self._window = window
        self._fallback = fallback

    def answer(self, peer: Peer, block: int, length: int, missing: int, now: float) -> None:
        held = self._window.held(block)
        if held is None or peer.backlog or not peer.listens:
            return
        encrypted, layout, _ = held
        if length == len(encrypted):
            pieces = [piece for index, piece in enumerate(layout.cut(encrypted)) if missing >> index & 1]
            peer.channel.send(Kind.RETRANSMISSION, b"".join([HOLE.pack(block, length, missing), *pieces]))
            self._count(peer, block, len(pieces))
            return
        peer.channel.outbox.extend(block_frame(block, encrypted))
        if not length and missing == NOTHING_ARRIVED:
            self._count(peer, block, layout.count(len(encrypted)))
            self._fallback.note_unheard(peer, block, now)

    def _count(self, peer: Peer, block: int, datagrams: int) -> None:
        peer.lost_datagrams += datagrams
        self._window.pacer.lost(peer, block, datagrams)
