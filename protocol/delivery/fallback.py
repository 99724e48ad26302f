"""Moves a node that multicast has stopped reaching to TCP, and finds out when it may come back."""

import json
from collections.abc import Sequence

from glwall.protocol.crypto.channel import block_frame
from glwall.protocol.delivery.events import Emit, FellBackToTcp
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.send_window import SendWindow
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import LAPSE_BLOCKS, LAPSE_MEMORY_SECONDS, LAPSE_SECONDS, Group, Kind

_DEAF_BLOCKS = 16
_DEAF_SECONDS = 1.0
# A node that listens gets everything twice, and one that comes back in vain costs a second of retransmissions. So
# the pause doubles with each fall-back.
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 128.0


class Fallback:
    def __init__(self, window: SendWindow, group: Group | None, is_allowed: bool, emit: Emit) -> None:
        self._window = window
        self.group = group
        self._is_allowed = is_allowed
        self._emit = emit

    def note_unheard(self, peer: Peer, block: int, now: float) -> None:
        """Nothing of the block has reached the node."""
        if block != peer.unheard.stop:
            peer.unheard, peer.unheard_since = range(block, block), now
        peer.unheard = range(peer.unheard.start, block + 1)
        blocks, seconds = len(peer.unheard), now - peer.unheard_since
        if blocks >= LAPSE_BLOCKS and seconds >= LAPSE_SECONDS / 2 and peer.unheard_since not in peer.lapses[-1:]:
            peer.lapses = [*lately(peer.lapses, now), peer.unheard_since]
        if blocks >= _DEAF_BLOCKS and seconds >= _DEAF_SECONDS:
            self._fall_back(peer, now)

    def invite(self, peers: Sequence[Peer], now: float) -> bool:
        """Asks nodes that have waited long enough to listen again. Tells whether any is listening for a probe."""
        for peer in peers:
            if self.group and peer.fell_back and not peer.awaits_probe and now >= peer.invite_at:
                peer.awaits_probe = True
                peer.channel.send(Kind.JOIN, json.dumps(self.group).encode())
        return any(peer.awaits_probe for peer in peers)

    def put_off(self, peer: Peer, now: float) -> None:
        earlier = lately(peer.setbacks, now)
        peer.setbacks, peer.awaits_probe = [*earlier, now], False
        peer.invite_at = now + min(_FIRST_PAUSE_SECONDS * 2 ** len(earlier), _LONGEST_PAUSE_SECONDS)

    def _fall_back(self, peer: Peer, now: float) -> None:
        if not self._is_allowed:
            raise PeerError("multicast no longer reaches it, and GLWALL_MULTICAST=on rules out TCP")
        self._emit(FellBackToTcp(peer))
        peer.listens, peer.fell_back = False, "multicast no longer reaches it"
        self.put_off(peer, now)
        peer.channel.send(Kind.LEAVE)
        for block in self._window.blocks_from(peer.next_block):
            peer.channel.outbox += block_frame(*block)


def lately(times: Sequence[float], now: float) -> list[float]:
    return [time for time in times if now - time < LAPSE_MEMORY_SECONDS]
