"""The head node's end of a show: joins a Sender to its sockets, and to the nodes that come and go."""

import json
import logging
import os
import select
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

from glwall.protocol.delivery.events import (
    EndWanted,
    Event,
    InputReceived,
    NodeInStep,
    NodeLost,
    ReportReceived,
    SnapshotWanted,
    StatsWanted,
    UnsupportedOnNode,
    describe,
)
from glwall.protocol.delivery.liveness import Liveness
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.sender import Sender
from glwall.protocol.delivery.spool import History
from glwall.protocol.delivery.stragglers import Stragglers
from glwall.protocol.net import connect
from glwall.protocol.net.admission import Admission
from glwall.protocol.net.head_sockets import HeadSockets
from glwall.protocol.net.reconnect import Reconnector
from glwall.protocol.net.stats import ShowStats
from glwall.protocol.threads import Crew
from glwall.protocol.wire.blocks import Message, StreamKey
from glwall.protocol.wire.endpoint import Endpoint, Multicast, Network, PeerError
from glwall.protocol.wire.messages import ENDED, Kind, Picture

_SECONDS_TO_EXPLAIN = 10.0
_MOST_INPUTS = 4096
_CROWDED = 8  # runnable threads for each CPU

_log = logging.getLogger(__name__)


class Head:
    """For one thread. Watch `fileno()` for reading; call `pump()` when it is readable or `timeout()` has passed."""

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
        revive: Callable[[Endpoint], Endpoint] | None = None,
        helpers: Mapping[str, str] | None = None,
        require_all: bool = True,
        tells_progress: bool = False,
    ) -> None:
        """Connects (blocking) or raises ConnectError. `report` gets lines for the user, such as a node's loss.

        `revive` comes before each call to a node that the show lacks: it may start one, and tells where it listens.
        `helpers` has the owner of each; the show starts without those that are missing, and unless `require_all`,
        without other nodes too.
        """
        stream = StreamKey.generate()
        nodes = connect.connect_all(
            endpoints, key, stream, patience, helpers or (), require_all, report, tells_progress
        )
        with ExitStack() as resources:
            for node in nodes:
                resources.enter_context(node.connection)
            self._admission = admission = Admission(
                nodes, stream, multicast, network or Network(), report, len(endpoints)
            )
            resources.callback(admission.close)
            self._reconnector = Reconnector(endpoints, key, stream, vet=admission.vet, revive=revive, report=report)
            resources.callback(self._reconnector.close)
            self._poller = resources.enter_context(select.epoll())
            self._resources = resources.pop_all()

        self.capabilities, self.codecs = admission.capabilities, list(admission.codecs)
        self.round_trips = connect.ROUND_TRIPS + admission.round_trips
        self.lost_nodes: dict[str, None] = {}  # all display nodes that were ever dropped, in order
        self._sockets = HeadSockets(self._poller, admission.transmitter, admission.bytes_sent)
        self._resources.callback(self._sockets.close)
        for node in admission.nodes:
            self._connect(node.as_peer(), node)
        self._report = report
        self._poller.register(self._reconnector, select.EPOLLIN)
        self._deadline = now = monotonic()
        self._sender = Sender(
            list(self._sockets.peers.values()),
            stream,
            multicast=multicast,
            sync=sync,
            now=now,
            group=admission.transmitter.group if admission.transmitter else None,
            liveness=Liveness(_crowding),
            spread=Crew("seal"),
        )
        self._membership = self._sender.membership
        self._stragglers = Stragglers(self._sender.events.append, now)
        self._inputs: deque[tuple[str, bytes]] = deque(maxlen=_MOST_INPUTS)
        self._reports: list[tuple[str, bytes]] = []
        self._notices: list[str] = []
        self._wants_snapshot = False
        self._membership.helpers.owners = dict(helpers or {})
        self._membership.helpers.tell_owners(self._membership.peers, is_start=True)
        for endpoint in endpoints:
            if endpoint.name not in self.live_nodes:
                self._reconnector.add(endpoint, is_reported=True)
        self.verdicts = self._sender.verdicts
        self.soft_passes = self._sender.soft_passes
        self._joiners = self._membership.joiners
        self._stats = ShowStats(self._sender)
        self._stats.sample(self.wire_bytes, now)
        self._is_ending = False
        self._end_reason = ""

    @property
    def live_nodes(self) -> list[str]:
        """With those that are joining. While it is empty, `can_send` stays true."""
        return [peer.name for peer in self._membership.peers]

    @property
    def wire_bytes(self) -> int:
        return self._sockets.bytes_sent

    @property
    def spare_frames(self) -> int:
        return self._sender.spare_frames

    @property
    def end_reason(self) -> str:
        """Why the show is to end, if a node has said so."""
        refusals = (state.trouble for state in self._reconnector.states.values() if state.trouble.startswith(ENDED))
        return self._end_reason or next(refusals, "")

    @property
    def keeps_messages(self) -> bool:
        """Whether what is sent may reach a node later, even if there is none now."""
        return self._joiners.keeps_messages

    @property
    def is_drained(self) -> bool:
        return self._sender.is_drained

    @property
    def lacks_frame(self) -> bool:
        """Some joiner has no frame on its way that it can draw."""
        return bool(self._joiners.lacking_frame())

    def fileno(self) -> int:
        return self._poller.fileno()

    def timeout(self) -> float:
        """Seconds until `pump` is due even if `fileno` stays quiet; at most a quarter."""
        return max(0.0, self._deadline - monotonic())

    def pump(self, wait: float = 0.0) -> None:
        peers = self._sockets.peers
        events = self._poller.poll(wait, len(peers) + 3)
        now, sender, reconnector = monotonic(), self._sender, self._reconnector
        if now >= self._stragglers.due_at:
            self._stragglers.sample(self._membership.pacers(), not sender.has_room, sender.barrier.frames, now)
        for fd, mask in events:
            if mask != select.EPOLLIN or fd not in peers:
                self._sockets.note_event(fd, mask)
            if mask != select.EPOLLOUT and (peer := peers.get(fd)):
                self._read(peer, now)
            elif fd == reconnector.fileno():
                reconnector.due_at = now
        if now >= reconnector.due_at and not self._is_ending:
            self._admit(now)
        sender.advance(now)
        self._transmit(now)
        if now >= self._stats.due_at:
            self._sample(now)

    def can_send(self) -> bool:
        """If false, leave the next chunk where it is and ask again after the next `pump`."""
        return self._sender.has_room

    def send(
        self, source: int, payload: bytes | memoryview, show: bool, is_keyframe: bool = False, mid_frame: bool = False
    ) -> None:
        """Never blocks. A keyframe's payload is the first of a Packer, or its first since `restart`."""
        now = monotonic()
        if show:
            self._sender.bandwidth.count_frame(self._sockets.has_queued_bytes)
        self._sender.send(source, payload, show, now, is_keyframe, mid_frame)
        self._transmit(now)

    def send_grant(self, payload: bytes, present: bool) -> None:
        """A frame grant needs nothing from before, so one that is to be presented gives a joiner its picture."""
        now = monotonic()
        self._sender.send(0, payload, present, now, is_keyframe=True, is_grant=True)
        self._transmit(now)

    def can_send_layers(self) -> bool:
        return self._sender.has_room_for_layers

    def send_layers(self, payload: bytes, present: bool, is_keyframe: bool) -> None:
        self._sender.send_layers(payload, present, is_keyframe, now := monotonic())
        self._transmit(now)

    @property
    def view_margins(self) -> bytes:
        return self._sender.view_margins

    def take_reports(self) -> list[tuple[str, bytes]]:
        """What renderers have told of their parts, each after the name of its node."""
        reports, self._reports = self._reports, []
        return reports

    def note_restart(self, source: int, count: int) -> None:
        """The source's next payload is a keyframe, for the `count`th time since its first."""
        self._joiners.restarts[source] = count

    def begin_part(self, source: int, owed_since: int) -> bool:
        """A part of a snapshot follows. Tells whether it is for `send_part`, and not for `send`."""
        return self._joiners.begin_part(source, owed_since, monotonic())

    def wants_part(self, source: int) -> bool:
        return self._joiners.wants_part(source)

    def send_part(self, source: int, payload: bytes | memoryview) -> None:
        """The payload must suit a new Unpacker."""
        self._joiners.take_part(source, payload, now := monotonic())
        self._transmit(now)

    def end_part(self, source: int) -> None:
        self._joiners.end_part(source)
        self._deadline = 0.0

    def send_history(self, source: int, history: History, shows: bool) -> bool:
        """In place of a snapshot. If it returns true, the next payload for `send` must suit a new Unpacker."""
        is_used = self._sender.send_history(source, history, shows)
        self._transmit(monotonic())
        return is_used

    def replay_journal(self) -> list[str]:
        """For when no frame will come. Returns the joiners with screens that this leaves with nothing to show."""
        now, self._deadline = monotonic(), 0.0
        waiting = self._membership.displays(self._joiners.lacking_frame())
        left = [peer for peer in waiting if not self._joiners.rewind(peer, now)]
        return [peer.name for peer in left if peer.backlog and not peer.backlog.was_offered_still]

    def send_still(self, messages: Sequence[Message]) -> None:
        """Gives those joiners a picture to show meanwhile. With no messages, they are only not returned again."""
        self._deadline = 0.0
        for peer in self._membership.displays(self._joiners.lacking_frame()):
            if peer.backlog and not peer.backlog.was_offered_still:
                peer.backlog.was_offered_still = True
                peer.backlog.put_first(messages)

    def end_source(self, source: int) -> None:
        now = monotonic()
        self._sender.end_source(source, now)
        self._transmit(now)

    def cue(self, name: str, payload: bytes) -> None:
        """Gives all nodes a small value between the same two frames. Of several that wait, only the latest goes."""
        now = monotonic()
        self._sender.cues.put(name, payload)
        self._sender.send_cues_if_idle(now)
        self._transmit(now)

    def take_inputs(self) -> list[tuple[str, bytes]]:
        """Each after the name of its node."""
        inputs = list(self._inputs)
        self._inputs.clear()
        return inputs

    def take_snapshot_wish(self) -> bool:
        """Whether, since the last call, a node has begun to wait for a keyframe from every source."""
        wanted, self._wants_snapshot = self._wants_snapshot, False
        return wanted

    def change_wall(self, endpoints: Sequence[Endpoint], helpers: Mapping[str, str] | None = None) -> None:
        """Lets go of the nodes that are no longer listed, calls new or moved ones, and gives the rest their layouts."""
        now, states = monotonic(), self._reconnector.states
        self._membership.helpers.owners = dict(helpers or {})
        wanted = {endpoint.name: endpoint for endpoint in endpoints}
        peers = {peer.name: peer for peer in self._membership.peers}
        for name, state in list(states.items()):
            old, new = state.endpoint, wanted.get(name)
            if new is None or (new.host, new.port) != (old.host, old.port):
                self._reconnector.remove(name)
                if peer := peers.get(name):
                    self._membership.dismiss(peer)
                    self._sockets.hang_up(peer, reset=True)
            elif new.layout != old.layout:
                state.endpoint = new
                if peer := peers.get(name):
                    peer.layout = new.layout
                    self._membership.restart(peer, now)
        for endpoint in endpoints:
            if endpoint.name not in states:
                self._reconnector.add(endpoint)
        self._admission.wall_size = len(endpoints)
        self._transmit(now)

    def require_codecs(self, names: Sequence[str]) -> None:
        """A node that comes in mid-show needs only these of `codecs`."""
        self._admission.codecs = [name for name in self.codecs if name in names]

    def figures(self, *, is_final: bool = False) -> dict[str, Any]:
        """Loss is that of the last few seconds, or if `is_final`, of the whole show."""
        return self._stats.summary(self._reconnector.states, self.wire_bytes, monotonic(), is_final)

    def stop_calling(self) -> None:
        """For when the program has ended, so that no snapshot can come."""
        if not self._is_ending:
            self._is_ending = True
            self._poller.unregister(self._reconnector)

    def take_link_report(self) -> tuple[float | None, float]:
        """The link's rate in bytes a second, if it has shown, and the seconds lost to it since the last call."""
        return self._sender.link_report(monotonic())

    def take_notices(self) -> list[str]:
        """What the nodes could not do; each distinct text comes once in a show."""
        notices, self._notices = self._notices, []
        return notices

    def drain(self, give_up: Callable[[], bool] = lambda: False) -> None:
        """Blocks until every live node has drawn all that was sent; `give_up` is asked several times a second."""
        explain_at = monotonic() + _SECONDS_TO_EXPLAIN
        while not self._sender.is_drained and not give_up():
            self.pump(self.timeout())
            if monotonic() >= explain_at:
                explain_at = inf
                for peer, backlog in self._joiners.backlogs.items():
                    if not backlog.is_drawn:
                        self._report(f"waiting for node {peer.name} to finish joining, so that it has the last frame")

    def pictures(self, give_up: Callable[[], bool] = lambda: False) -> dict[str, list[Picture]]:
        """Drains, then gathers the last shown frame: by node name, one picture a screen. Lost nodes are absent."""
        self.drain(give_up)
        self.round_trips += 1
        asked = self._sender.ask_pictures()
        self.pump()
        while any(peer.owes_pictures for peer in self._membership.peers) and not give_up():
            self.pump(self.timeout())
        return {
            peer.name: [Picture(rect, b"".join(parts)) for rect, parts in peer.pictures]
            for peer in self._membership.peers
            if peer in asked and not peer.owes_pictures
        }

    def close(self) -> None:
        """Hangs up at once; call `drain` first for a tidy end."""
        for peer in list(self._sockets.peers.values()):
            is_tidy = self._sender.has_finished(peer)
            if is_tidy and peer.has_picture:
                peer.channel.send(Kind.GOODBYE)
            self._sockets.hang_up(peer, reset=not is_tidy)
        self._resources.close()

    def _connect(self, peer: Peer, node: connect.Connection) -> None:
        _log.info(
            "node %s enters by %s; its driver is %s",
            peer.name,
            "multicast" if peer.listens else "TCP",
            node.welcome.capabilities.driver,
        )
        self._sockets.bytes_sent += node.bytes_sent
        self._sockets.add(peer, node.connection)

    def _admit(self, now: float) -> None:
        for node in self._reconnector.take_connected(now):
            self._connect(peer := self._reconnector.new_peer(node), node)
            peer.layout = self._reconnector.states[peer.name].endpoint.layout
            self._membership.admit(peer, now, is_layout_new=peer.layout != node.layout)

    def _handle(self, event: Event, now: float) -> None:
        if isinstance(event, NodeLost) and event.reason.startswith(ENDED):
            self._end_reason = event.reason
        elif text := describe(event):
            self._report(text)
        match event:
            case InputReceived(peer, payload):
                self._inputs.append((peer.name, payload))
            case ReportReceived(peer, payload):
                self._reports.append((peer.name, payload))
            case EndWanted(text):
                self._end_reason = text
            case UnsupportedOnNode(text):
                self._notices.append(text)
            case StatsWanted(peer) if peer in self._membership.peers:
                peer.channel.send(Kind.FIGURES, json.dumps(self.figures()).encode())
            case SnapshotWanted(peer):
                _log.info("node %s waits for a snapshot, at message %d", peer.name, peer.drawn)
                self._wants_snapshot = True
            case NodeInStep(peer):
                _log.info("node %s is in step; the program paused %.3f s for it", peer.name, peer.snapshot_seconds)
                self._reconnector.note_in_step(peer, now)
            case NodeLost(peer, reason, owner):
                _log.info("node %s is dropped, at message %d: %s", peer.name, peer.drawn, reason)
                self._sockets.hang_up(peer, reset=True)
                self._reconnector.note_loss(peer, reason, now)
                if self._reconnector.states[peer.name].drops and owner is None:
                    self.lost_nodes[peer.name] = None

    def _sample(self, now: float) -> None:
        self._stats.sample(self.wire_bytes, now)
        self._reconnector.forgive(self._membership.peers, now)
        if _log.isEnabledFor(logging.DEBUG):
            _log.debug("%s", json.dumps(self.figures()))

    def _read(self, peer: Peer, now: float) -> None:
        try:
            data = self._sockets.read(peer)
        except PeerError as error:
            self._membership.drop(peer, str(error))
        else:
            self._sender.take_stream(peer, data, now)

    def _transmit(self, now: float) -> None:
        sender, sockets = self._sender, self._sockets
        if probes := sender.take_probes():
            sockets.multicast_probes(probes)
        next_batch_at = sockets.multicast(sender.delivery.window, now)
        sender.flush(now)
        while sender.events:
            self._handle(sender.events.popleft(), now)
        sockets.write_outboxes()
        self._deadline = sender.deadline if next_batch_at is None else min(sender.deadline, next_batch_at)
        if self._reconnector.due_at < self._deadline and not self._is_ending:
            self._deadline = self._reconnector.due_at
        if self._joiners.backlogs and self._joiners.can_send:
            self._deadline = now


def _crowding() -> float:
    """Nodes may share this machine, and then wait for a CPU with all else that runs here."""
    runnable = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])
    return max(1.0, runnable / (_CROWDED * (os.cpu_count() or 1)))
