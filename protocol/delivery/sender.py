"""The head node's state during a show. It joins delivery, the barrier and membership, and reads what nodes say.

It takes bytes and the time. What it has to say goes to the peers' outboxes, the multicast window and `events`.
"""

import struct
from collections import deque
from collections.abc import Sequence
from math import isfinite

from glwall.protocol.codec.buffers import Spread, one_by_one
from glwall.protocol.delivery.bandwidth import BandwidthEstimator
from glwall.protocol.delivery.barrier import Barrier
from glwall.protocol.delivery.delivery import Delivery
from glwall.protocol.delivery.events import (
    EndWanted,
    Event,
    InputReceived,
    NodeFault,
    ReportReceived,
    StatsWanted,
    UnsupportedOnNode,
)
from glwall.protocol.delivery.helper_roster import HelperRoster
from glwall.protocol.delivery.lead import Lead
from glwall.protocol.delivery.liveness import Liveness
from glwall.protocol.delivery.membership import Membership
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.soft_passes import SoftPasses
from glwall.protocol.delivery.spool import History, Spool
from glwall.protocol.delivery.verify_results import Verdicts
from glwall.protocol.wire.blocks import END_SOURCE, GRANT, KEYFRAME, LAYER_SOURCE, LAYERS, REPACKED, Message, StreamKey
from glwall.protocol.wire.control_messages import Control, Cues
from glwall.protocol.wire.endpoint import Multicast, PeerError
from glwall.protocol.wire.greetings import probes
from glwall.protocol.wire.messages import FLIPPED, PULSE, SKIPPED, STATUS, Group, Kind, read_text

_LAYER_MESSAGES_IN_FLIGHT = 3
_OLDEST_FLIP_SECONDS = 1e9
_UNSEEN_MESSAGE_SECONDS = 0.01  # a guess at the work in a message that no node draws


class Sender:
    def __init__(
        self,
        peers: Sequence[Peer],
        stream: StreamKey,
        *,
        multicast: Multicast,
        sync: int,
        now: float,
        group: Group | None = None,
        liveness: Liveness | None = None,
        spool: Spool | None = None,
        spread: Spread = one_by_one,
    ) -> None:
        self.events: deque[Event] = deque()  # for the owner to take, after any call
        self.cues = Cues()
        may_fall_back = multicast is not Multicast.ON
        self.delivery = Delivery(stream, group, may_fall_back, self.events.append, spread)
        self.barrier = Barrier(sync, now)
        self.membership = Membership(
            peers,
            self.delivery,
            self.barrier,
            self.cues,
            liveness or Liveness(),
            spool or Spool(),
            self.events.append,
            now,
        )
        self.verdicts = Verdicts()
        self.soft_passes = SoftPasses(self.cues, self.events.append)
        self.deadline = self.membership.check_at
        self._joiners = self.membership.joiners
        self.bandwidth = BandwidthEstimator(now)
        self._lead = Lead()
        self._seen_notices: set[str] = set()
        self._is_mid_frame = self._is_repacked = False
        self._probes = probes(stream, group) if group else []
        self._wants_probe = False
        self.view_margins = b""  # a node's latest word on them
        self._layer_messages = deque([-1] * _LAYER_MESSAGES_IN_FLIGHT, _LAYER_MESSAGES_IN_FLIGHT)  # the latest

    @property
    def has_room(self) -> bool:
        membership, helpers = self.membership, self.membership.helpers
        if self._joiners.backlogs and self._joiners.holds_back(
            self.barrier.sent, membership.displays(membership.peers)
        ):
            return False
        if helpers.owners:
            return not helpers.awaited and self.barrier.has_room(helpers.largest, len(helpers.figures))
        return self.barrier.has_room()

    @property
    def spare_frames(self) -> int:
        """How many more the program may swap without waiting. Each helper may be at a frame of its own."""
        helpers = self.membership.helpers
        return self._lead.frames + (helpers.largest if helpers.owners else 0) - self.barrier.undrawn_frames

    @property
    def has_room_for_layers(self) -> bool:
        """They have room of their own, as a fast program takes all the rest."""
        return self._layer_messages[0] < self.barrier.drawn

    @property
    def is_drained(self) -> bool:
        backlogs = self._joiners.backlogs.values()
        return self.barrier.drawn == self.barrier.sent and all(backlog.is_drawn for backlog in backlogs)

    def has_finished(self, peer: Peer) -> bool:
        return peer.backlog.is_drawn if peer.backlog else self.barrier.drawn == self.barrier.sent

    def send(
        self,
        source: int,
        payload: bytes | memoryview,
        present: bool,
        now: float,
        is_keyframe: bool = False,
        mid_frame: bool = False,
        is_grant: bool = False,
    ) -> None:
        if self.cues.waiting and not self._is_mid_frame:
            for cue in self.cues.take(Control.CUE_FOR_FRAME if present else Control.CUE):
                self._submit(cue, now)
        flags = KEYFRAME * is_keyframe | REPACKED * self._is_repacked | GRANT * is_grant
        self._is_mid_frame, self._is_repacked = mid_frame, False
        if present:
            flags |= self.barrier.frame_flags(len(self.membership.displays(self.membership.peers)), now)
        self._submit(Message(source, flags, payload), now)

    def send_layers(self, payload: bytes, present: bool, is_keyframe: bool, now: float) -> None:
        """Unless they are the whole picture, they may come in the middle of a GL frame."""
        flags = LAYERS | KEYFRAME * is_keyframe
        if present:
            self._is_mid_frame = False
            for cue in self.cues.take(Control.CUE_FOR_FRAME):
                self._submit(cue, now)
            flags |= self.barrier.frame_flags(len(self.membership.displays(self.membership.peers)), now)
        self._layer_messages.append(self.barrier.sent)
        self._submit(Message(LAYER_SOURCE, flags, payload), now)

    def send_history(self, source: int, history: History, shows: bool) -> bool:
        """Gives joiners a source's past. If it tells that some lacked it, the next payload must be packed afresh."""
        is_used = self._joiners.take_history(source, history, shows)
        self._is_repacked |= is_used
        return is_used

    def send_cues_if_idle(self, now: float) -> None:
        """Otherwise they wait for the next frame, and newer ones take their place."""
        if self.barrier.drawn == self.barrier.sent and not self._is_mid_frame and self.has_room:
            for cue in self.cues.take(Control.CUE):
                self._submit(cue, now)

    def end_source(self, source: int, now: float) -> None:
        self._is_mid_frame = False
        self._joiners.end_part(source)
        self._submit(Message(source, END_SOURCE, b""), now)

    def ask_pictures(self) -> list[Peer]:
        asked = [peer for peer in self.membership.peers if peer.has_picture]
        for peer in asked:
            peer.pictures, peer.owes_pictures = [], True
            peer.channel.send(Kind.ASK_PICTURES)
        return asked

    def take_stream(self, peer: Peer, data: bytes | memoryview, now: float) -> None:
        if peer.missed_checks:
            self.membership.liveness.heard(peer)
        try:
            for kind, body in peer.channel.feed(data):
                if kind == Kind.STATUS:
                    self._take_status(peer, body, now)
                else:
                    self._take_frame(peer, kind, body, now)
        except PeerError as error:
            self.membership.drop(peer, str(error))
        except struct.error:
            self.membership.drop(peer, "it sent a malformed message")

    def advance(self, now: float) -> None:
        """Draws the consequences of what the nodes have said. Call it before multicasting."""
        membership, barrier = self.membership, self.barrier
        if now >= membership.check_at:
            membership.check_timeouts(now)
            self._wants_probe = self.delivery.fallback.invite(membership.peers, now)
        self.delivery.advance(now)
        drawn = min([peer.drawn for peer in self.delivery.peers], default=barrier.sent)
        if barrier.drawn < drawn:
            self.verdicts.forget_before(drawn)
            self._joiners.note_work(barrier.note_drawn(drawn, now))
            self.bandwidth.set_full(self._is_full(), now)
            if now >= self._lead.due_at:
                self._lead.review(barrier.frames - barrier.undrawn_frames, self._starved_seconds(), now)
        if self._joiners.backlogs:
            membership.advance_joiners(now)
        if membership.helpers.owners:
            membership.helpers.tell_owners(membership.peers)
        if self.cues.waiting:
            self.send_cues_if_idle(now)

    def take_probes(self) -> Sequence[bytes]:
        """Datagrams to multicast, a few times a second while some node on TCP listens for them."""
        wanted, self._wants_probe = self._wants_probe, False
        return self._probes if wanted else ()

    def flush(self, now: float) -> None:
        """Opens the barrier, announces what has been multicast and sets `deadline`. Call it after multicasting."""
        membership, barrier = self.membership, self.barrier
        deadline = min(membership.check_at, membership.hold_ends_at) if self._joiners.backlogs else membership.check_at
        self.deadline = self.delivery.announce(barrier.drawn, barrier.must_release, deadline, now)
        barrier.must_release = False

    def link_report(self, now: float) -> tuple[float | None, float]:
        if self.bandwidth.is_due(now):
            link_seconds = {peer.name: peer.link_seconds for peer in self.delivery.peers}
            self.bandwidth.end_period(self._starved_seconds(), link_seconds, now)
        return self.bandwidth.bytes_per_second, self.bandwidth.take_wait(now)

    def _is_full(self) -> bool:
        return self.spare_frames <= 0 or not self.has_room

    def _starved_seconds(self) -> dict[str, float]:
        return {peer.name: peer.starved_seconds for peer in self.delivery.peers}

    def _submit(self, message: Message, now: float) -> None:
        barrier, joiners = self.barrier, self._joiners
        if joiners.keeps_messages or message.flags & KEYFRAME:
            joiners.take_shared(message, barrier.sent)
        self.delivery.submit(message)
        barrier.note_sent(message.flags, now)
        if not self.delivery.peers:
            barrier.note_drawn(barrier.sent, now)
            joiners.note_work(_UNSEEN_MESSAGE_SECONDS)
            return
        if joiners.backlogs:
            self.membership.time_hold(now)
        self.bandwidth.count(len(message.payload))
        self.bandwidth.set_full(self._is_full(), now)

    def _take_status(self, peer: Peer, body: memoryview, now: float) -> None:
        next_block, drawn, *seconds, restarts, asides_drawn = STATUS.unpack(body)
        if restarts < peer.restarts:
            return
        if not peer.drawn <= drawn <= self.barrier.sent or not isfinite(sum(seconds)):
            raise PeerError("it reported impossible progress")
        if peer.backlog:
            peer.backlog.advance(drawn, asides_drawn, self.barrier.sent, now)
        else:
            self.delivery.take_acknowledgement(peer, next_block)
        if peer.skipped and peer.skipped[0] < self.barrier.latest_frame < drawn:
            peer.skipped = None
        peer.drawn, peer.reported_at = drawn, now
        peer.idle_seconds, peer.starved_seconds, peer.link_seconds = seconds

    def _take_heartbeat(self, peer: Peer, body: memoryview, now: float) -> None:
        clock, busy, stalled = PULSE.unpack(body)
        if not (isfinite(clock + busy) and 0 <= stalled <= busy):
            raise PeerError("it reported an impossible pulse")
        self.barrier.skew.take_clock(peer.name, clock, now)
        self.membership.take_heartbeat(peer, busy, stalled, now)

    def _take_flip(self, peer: Peer, body: memoryview, now: float) -> None:
        clock, message, flipped_at = FLIPPED.unpack(body)
        if not abs(clock - flipped_at) < _OLDEST_FLIP_SECONDS:
            raise PeerError("it reported an impossible flip")
        self.barrier.skew.take_clock(peer.name, clock, now)
        self.barrier.skew.take_flip(peer.name, message, flipped_at)

    def _take_frame(self, peer: Peer, kind: int, body: memoryview, now: float) -> None:
        emit = self.events.append
        match kind:
            case Kind.NACK:
                self.delivery.take_nack(peer, body, now)
            case Kind.HEARTBEAT:
                self._take_heartbeat(peer, body, now)
            case Kind.FLIPPED:
                self._take_flip(peer, body, now)
            case Kind.INPUT:
                emit(InputReceived(peer, bytes(body)))
            case Kind.REPORT:
                emit(ReportReceived(peer, bytes(body)))
            case Kind.END:
                emit(EndWanted(read_text(body)))
            case Kind.VIEW_MARGINS:
                self.view_margins = bytes(body)
            case Kind.ASK_FIGURES:
                emit(StatsWanted(peer))
            case Kind.NOTICE:
                if (text := read_text(body)) not in self._seen_notices:
                    self._seen_notices.add(text)
                    emit(UnsupportedOnNode(text))
            case Kind.FAULT:
                if peer.fault != (fault := read_text(body)):
                    peer.fault = fault
                    emit(NodeFault(peer, fault))
            case Kind.PICTURE | Kind.PIXELS | Kind.PICTURES_END:
                peer.take_picture(kind, body)
            case Kind.ASK_RESTART:
                self.membership.restart(peer, now)
            case Kind.SKIPPED:
                peer.skipped = None if peer.backlog else (SKIPPED.unpack(body)[0], now)
            case Kind.FAILED:
                raise PeerError(read_text(body))
            case Kind.PROBE_OK | Kind.JUMBO_PROBE_OK | Kind.MULTICAST_FAILED:
                self.delivery.take_probe_answer(peer, kind, now)
            case _ if kind in Verdicts.KINDS:
                self.verdicts.take(peer.name, kind, body)
            case _ if kind in SoftPasses.KINDS:
                self.soft_passes.take(kind, body)
            case _ if kind in HelperRoster.KINDS:
                self.membership.helpers.take(peer, kind, body)
            case _:
                raise PeerError(f"it sent an unexpected message of kind {kind}")
