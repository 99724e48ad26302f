"""How a show is going, for --stats and for inquiries."""

from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from glwall.protocol.delivery.fallback import lately
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.sender import Sender
from glwall.protocol.net.reconnect import ReconnectState

_SAMPLE_SECONDS = 1.0
_RATE_SAMPLES = 3
_LOSS_SAMPLES = range(6, 31)  # the fewest that hold enough datagrams
_ENOUGH_DATAGRAMS = 400
_FEWEST_DATAGRAMS = 100  # below which one stray loss would read as a bad link


class _Sample(NamedTuple):
    time: float
    frames: int
    wire_bytes: int
    worked: dict[Peer, float]
    datagrams: dict[Peer, tuple[int, int]]  # lost, offered


class ShowStats:
    """Rates and how busy the nodes are cover the last two or three seconds, and counts the whole show."""

    def __init__(self, sender: Sender) -> None:
        self.due_at = 0.0
        self._sender = sender
        self._samples: deque[_Sample] = deque(maxlen=_LOSS_SAMPLES[-1])

    def sample(self, wire_bytes: int, now: float) -> None:
        self.due_at = now + _SAMPLE_SECONDS
        sender = self._sender
        sender.delivery.count_datagrams()
        worked = {peer: peer.worked for peer in sender.membership.peers if peer.reported_at}
        datagrams = {peer: (peer.lost_datagrams, peer.datagrams_offered) for peer in sender.membership.peers}
        self._samples.append(_Sample(now, sender.barrier.frames, wire_bytes, worked, datagrams))

    def summary(
        self, states: Mapping[str, ReconnectState], wire_bytes: int, now: float, is_final: bool
    ) -> dict[str, Any]:
        sender, then = self._sender, self._ago(_RATE_SAMPLES)
        sender.delivery.count_datagrams()
        seconds = max(now - then.time, 1e-6)
        nodes: dict[str, dict[str, Any]] = {
            name: {"state": "lost", "path": None, "loss": 0.0, "busy": 0.0}
            | {"fault": None, "fell_back": None, "lapses": 0, "stalled_seconds": 0.0, "holds_back": None}
            | {"drops": state.drops, "joins": state.joins, "trouble": state.trouble or None}
            for name, state in states.items()
        }
        for peer in sender.membership.peers:
            worked = peer.worked - then.worked[peer] if peer in then.worked else 0.0
            loss = peer.lost_datagrams / max(1, peer.datagrams_offered) if is_final else self._recent_loss(peer)
            nodes[peer.name] |= {
                "state": "joining" if peer.backlog and not peer.backlog.shows_still else "showing",
                "path": "multicast" if peer.listens else "tcp",
                "fault": peer.fault or None,
                "fell_back": peer.fell_back or None,
                "lapses": len(lately(peer.lapses, now)),
                "stalled_seconds": round(self._stalled_seconds(peer, now), 1),
                "holds_back": peer.holds_back or None,
                "loss": round(min(1.0, loss), 4),
                "busy": round(min(1.0, max(0.0, worked / seconds)), 3),
            }
        group = sender.delivery.fallback.group
        return {
            "frames": sender.barrier.frames,
            "fps": round((sender.barrier.frames - then.frames) / seconds, 2),
            "wire_bytes": wire_bytes,
            "bytes_per_second": round((wire_bytes - then.wire_bytes) / seconds),
            "loss": max((node["loss"] for node in nodes.values()), default=0.0),
            "group": {"address": group.address, "port": group.port} if group else None,
            "datagram_bytes": layout.datagram_bytes if (layout := sender.delivery.layout) else None,
            "skew_ms": sender.barrier.skew.summary(),
            "slowest_node": max(
                (p.name for p in sender.membership.peers), key=lambda name: nodes[name]["busy"], default=None
            ),
            "drops": sum(node["drops"] for node in nodes.values()),
            "joins": sum(node["joins"] for node in nodes.values()),
            "nodes": nodes,
            **({"helpers": sender.membership.helpers.figures} if sender.membership.helpers.owners else {}),
        }

    def _ago(self, samples: int) -> _Sample:
        return self._samples[-min(samples, len(self._samples))]

    def _recent_loss(self, peer: Peer) -> float:
        lost = offered = 0
        for samples in _LOSS_SAMPLES:
            lost_before, offered_before = self._ago(samples).datagrams.get(peer, (0, 0))
            lost, offered = peer.lost_datagrams - lost_before, peer.datagrams_offered - offered_before
            if offered >= _ENOUGH_DATAGRAMS:
                break
        return lost / offered if offered >= _FEWEST_DATAGRAMS else 0.0

    def _stalled_seconds(self, peer: Peer, now: float) -> float:
        """A helper that waits for a still program to draw is missed by no one."""
        backlog = peer.backlog
        if backlog is None or (
            backlog.is_drawn and (backlog.shows_still or peer.name in self._sender.membership.helpers.owners)
        ):
            return 0.0
        return now - backlog.progressed_at
