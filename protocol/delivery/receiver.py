"""A display node's state during a show. Takes bytes and the time; what it has to say goes to the channel's outbox."""

import json
import struct

from glwall.protocol.codec.buffers import Spread, one_by_one
from glwall.protocol.crypto.channel import Channel
from glwall.protocol.delivery.reassembly import Reassembly
from glwall.protocol.wire.blocks import ASIDE, CONTROL, MAX_MESSAGE_BYTES, Block, Message, StreamKey
from glwall.protocol.wire.control_messages import Control
from glwall.protocol.wire.datagrams import Arrivals
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.greetings import probes
from glwall.protocol.wire.messages import (
    BACKLOG,
    BLOCK_NUMBER,
    HOLE,
    LAPSE_BLOCKS,
    LAPSE_SECONDS,
    PROGRESS,
    RESTART,
    STATUS,
    SYNCED,
    Group,
    Kind,
    read_text,
)

_PROBES_TO_DOUBT_JUMBO = 2  # plain ones: a node may begin to listen between the first two probes
_LARGEST_COUNT = 1 << 63  # leaves room to count on


def _check_count(count: int) -> None:
    if count > _LARGEST_COUNT:
        raise ValueError("a count is out of range")


class Receiver:
    def __init__(self, channel: Channel, stream: StreamKey, joins: bool = False, spread: Spread = one_by_one) -> None:
        self._channel = channel
        self._stream = stream
        self._reassembly = Reassembly(stream, spread)
        self.messages = self._reassembly.messages
        self.group: Group | None = None  # the one to listen to
        self.drawn = 0  # messages of the shared sequence that are finished
        self.idle_seconds = 0.0  # for which the node has had nothing to do
        self.starved_seconds = 0.0  # of those, with no message at hand, as there may be at a barrier
        self.link_seconds = 0.0  # of those, for which it waited for the rest of a message
        self.released = 0  # messages that all nodes have drawn
        self.notices = 0  # frames other than blocks that have come
        self.pictures_wanted = False
        self.is_in_step = not joins  # else it is sent a backlog, and what it has drawn is not for showing
        self.has_ended = False  # the head node said goodbye
        self.figures: str | None = None  # the head node's latest answer, for the owner to take
        self.helpers: list[str] | None = None  # this node's that are in step, if it has any at all
        self._restarts_heard = self._restarts_reached = 0
        self._has_asked_restart = False
        self._asides_drawn = self._told_asides = 0
        self._has_aside_in_hand = False
        self._backlog_parts = bytearray()
        self._probes: list[bytes] = []  # that it listens for
        self._plain_probes_heard = 0
        self._heard_at = 0.0
        self._told_drawn = self._told_cost = 0
        self._told_block = stream.first_block
        self._ack_cost = float("inf")

    @property
    def deadline(self) -> float | None:
        """When `ask_for_holes` is due."""
        return self._reassembly.deadline if self.is_in_step and self.group else None

    @property
    def is_mid_burst(self) -> bool:
        return self.is_in_step and self._reassembly.is_mid_burst

    @property
    def is_mid_message(self) -> bool:
        return self._reassembly.is_mid_message

    @property
    def awaits_rest(self) -> bool:
        return self._reassembly.has_begun_message

    @property
    def is_restarting(self) -> bool:
        """Whatever it is drawing is of no more use."""
        return self._has_asked_restart or self._restarts_reached < self._restarts_heard

    def is_deaf(self, now: float) -> bool:
        """Whether datagrams that should be coming are not."""
        has_lapsed = self._reassembly.unheard_blocks >= LAPSE_BLOCKS and now - self._heard_at >= LAPSE_SECONDS
        return has_lapsed or bool(self._probes)

    def note_idle(self, seconds: float, is_starved: bool, is_in_transit: bool) -> None:
        self.idle_seconds += seconds
        if is_starved:
            self.starved_seconds += seconds
            self.link_seconds += seconds * is_in_transit

    def take_message(self) -> Message | None:
        """The next one to draw, if it has come. `finish_message` must follow."""
        while self.messages:
            message = self.messages.popleft()
            self._has_aside_in_hand = bool(message.flags & ASIDE)
            if message.flags & CONTROL and self._has_aside_in_hand and message.source == Control.RESTART:
                self._restarts_reached += 1
                self._has_asked_restart = False
                (self.drawn,) = (self._told_drawn,) = RESTART.unpack(message.payload)
                self._asides_drawn = self._told_asides = 0
            elif not self.is_restarting:
                return message
        return None

    def finish_message(self) -> None:
        if self._has_aside_in_hand:
            self._asides_drawn += 1
        else:
            self.drawn += 1

    def ask_restart(self) -> None:
        """For a node that lacks something that only a snapshot can give it."""
        if not self.is_restarting:
            self._has_asked_restart = True
            self._channel.send(Kind.ASK_RESTART)

    def take_stream(self, data: bytes | memoryview, now: float) -> None:
        blocks: list[Block] = []  # that are opened together
        try:
            for kind, body in self._channel.feed(data):
                if kind == Kind.BLOCK:
                    blocks.append((BLOCK_NUMBER.unpack_from(body)[0], body[BLOCK_NUMBER.size :]))
                    continue
                if blocks:
                    self._reassembly.take_blocks(blocks)
                    blocks = []
                self.notices += 1
                self._take_frame(kind, body, now)
            if blocks:
                self._reassembly.take_blocks(blocks)
        except (struct.error, TypeError, ValueError, RecursionError) as error:
            raise PeerError(f"the connection carried a malformed message ({error})") from None

    def take_datagrams(self, arrivals: Arrivals, now: float) -> None:
        if not arrivals.sizes:
            return
        self._heard_at = now
        if self._probes:
            self._look_for_probes(arrivals.joined())
        if self.is_in_step:
            self._reassembly.take_datagrams(arrivals, now)

    def ask_for_holes(self, now: float) -> None:
        """Give it all waiting datagrams first."""
        if self.is_in_step and (holes := self._reassembly.take_holes(now)):
            self._channel.send(Kind.NACK, holes)

    def report(self) -> None:
        """Acknowledges, if there is news that the head node needs."""
        reassembly = self._reassembly
        window_is_filling = reassembly.taken_cost - self._told_cost >= self._ack_cost
        has_drawn = self.drawn != self._told_drawn or self._asides_drawn != self._told_asides
        if has_drawn or (window_is_filling and reassembly.next_block != self._told_block):
            self._told_drawn, self._told_asides, self._told_block = (
                self.drawn,
                self._asides_drawn,
                reassembly.next_block,
            )
            if not reassembly.has_gap:
                self._told_cost = reassembly.taken_cost
            seconds = self.idle_seconds, self.starved_seconds, self.link_seconds
            counts = self.drawn, *seconds, self._restarts_reached, self._asides_drawn
            self._channel.send(Kind.STATUS, STATUS.pack(reassembly.next_block, *counts))

    def _look_for_probes(self, data: bytes) -> None:
        *jumbo, plain = self._probes
        self._plain_probes_heard += data.count(plain)
        hears_jumbo = any(probe in data for probe in jumbo)
        if hears_jumbo or self._plain_probes_heard >= (_PROBES_TO_DOUBT_JUMBO if jumbo else 1):
            self._probes = []
            self._channel.send(Kind.JUMBO_PROBE_OK if hears_jumbo else Kind.PROBE_OK)

    def _take_frame(self, kind: int, body: memoryview, now: float) -> None:
        if kind == Kind.PROGRESS:
            next_unsent, self.released = PROGRESS.unpack(body)
            self._reassembly.announce(next_unsent, now)
        elif kind == Kind.RETRANSMISSION:
            self._reassembly.take_retransmission(HOLE.unpack_from(body)[0], body[HOLE.size :])
        elif kind == Kind.JOIN:
            self._join(Group(*json.loads(bytes(body))))
        elif kind == Kind.LEAVE:
            self.group, self._ack_cost = None, float("inf")
        elif kind == Kind.ASK_PICTURES:
            self.pictures_wanted = True
        elif kind == Kind.RESTART:
            _check_count(*RESTART.unpack(body))
            self.is_in_step, self.helpers = False, None
            self._restarts_heard += 1
            self.messages.append(Message(Control.RESTART, CONTROL | ASIDE, bytes(body)))
        elif kind in (Kind.BACKLOG_PART, Kind.BACKLOG):
            self._take_backlog(kind, body)
        elif kind == Kind.SYNCED:
            self._told_block, self.released = SYNCED.unpack(body)
            _check_count(self._told_block)
            self._reassembly.begin_at(self._stream._replace(first_block=self._told_block))
            self.is_in_step = True
        elif kind == Kind.FIGURES:
            self.figures = read_text(body)
        elif kind == Kind.HELPERS:
            self.helpers = list(map(str, json.loads(bytes(body))))
        elif kind == Kind.GOODBYE:
            self.has_ended = True
        else:
            raise PeerError(f"the connection carried a message of unknown kind {kind}")

    def _take_backlog(self, kind: int, body: memoryview) -> None:
        self._backlog_parts += body[BACKLOG.size :] if kind == Kind.BACKLOG else body
        if self.is_in_step or len(self._backlog_parts) > MAX_MESSAGE_BYTES:
            raise ValueError("a backlog is out of place or too long")
        if kind == Kind.BACKLOG:
            flags, source = BACKLOG.unpack_from(body)
            if flags & CONTROL and source == Control.RESTART:
                raise ValueError("a backlog holds a restart")
            self.messages.append(Message(source, flags, memoryview(self._backlog_parts)))
            self._backlog_parts = bytearray()

    def _join(self, group: Group) -> None:
        if list(map(type, group)) != [str, int, str, int, int, int, int] or (group.port | group.source_port) >> 16:
            raise ValueError("the group is out of range")
        self.group = group
        self._reassembly.layouts = group.layouts()
        layout = self._reassembly.layouts.plain
        self._probes, self._plain_probes_heard = probes(self._stream, group), 0
        # Acknowledge before the head node can run out of window, however small that is.
        self._ack_cost = min(group.window // 4, group.window - layout.cost(layout.longest_block))
