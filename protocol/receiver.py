"""A display node's state during a show. Takes bytes and the time; what it has to say goes to the channel's outbox."""

import json
import struct
from collections.abc import Sequence

from glwall.protocol.blocks import StreamKey
from glwall.protocol.channel import Channel
from glwall.protocol.datagrams import Layout
from glwall.protocol.endpoint import PeerError
from glwall.protocol.handshake import probe
from glwall.protocol.messages import BLOCK_NUMBER, ENTER, HOLE, IN_STEP, PROGRESS, STATUS, Group, Kind, read_text
from glwall.protocol.reassembly import Reassembly


class Receiver:
    def __init__(self, channel: Channel, stream: StreamKey, joins: bool = False) -> None:
        self._channel = channel
        self._stream = stream
        self._reassembly = Reassembly(stream)
        self.messages = self._reassembly.messages
        self.group: Group | None = None  # the one to listen to
        self.drawn = 0  # the owner counts the messages that it has finished
        self.idle_seconds = 0.0  # and the time that it had nothing to do
        self.released = 0  # messages that all nodes have drawn
        self.pictures_wanted = False
        self.is_in_step = not joins  # else it is catching up, and what it has drawn is not for showing
        self.has_ended = False  # the head node said goodbye
        self.figures: str | None = None  # the head node's latest answer, for the owner to take
        self.helpers: list[str] | None = None  # this node's that are in step, if it has any at all
        self._has_entered = not joins
        self._catching_up_since = 0
        self._probe: bytes | None = None
        self._told_drawn = self._told_cost = 0
        self._told_block = stream.first_block
        self._ack_cost = float("inf")

    @property
    def deadline(self) -> float | None:
        return self._reassembly.deadline

    @property
    def is_mid_burst(self) -> bool:
        return self._reassembly.is_mid_burst

    def fall_behind(self) -> None:
        """The message in hand is this node's new layout."""
        self.is_in_step, self._catching_up_since = False, self.drawn

    def take_stream(self, data: bytes | memoryview, now: float) -> None:
        try:
            for kind, body in self._channel.feed(data):
                self._take_frame(kind, body, now)
        except (struct.error, TypeError, ValueError, RecursionError) as error:
            raise PeerError(f"the connection carried a malformed message ({error})") from None

    def take_datagrams(self, arrivals: Sequence[bytes | memoryview], now: float) -> None:
        if self._probe is not None and self._probe in b"".join(arrivals):
            self._probe = None
            self._channel.send(Kind.HEARD)
        if self._has_entered:
            self._reassembly.take_datagrams(arrivals, now)

    def ask_for_holes(self, now: float) -> None:
        """Give it all waiting datagrams first."""
        if holes := self._reassembly.take_holes(now):
            self._channel.send(Kind.NACK, holes)

    def report(self) -> None:
        """Acknowledges, if there is news that the head node needs."""
        reassembly = self._reassembly
        window_is_filling = reassembly.taken_cost - self._told_cost >= self._ack_cost
        if self.drawn != self._told_drawn or (window_is_filling and reassembly.next_block != self._told_block):
            self._told_drawn, self._told_block = self.drawn, reassembly.next_block
            if not reassembly.has_gap:
                self._told_cost = reassembly.taken_cost
            self._channel.send(Kind.STATUS, STATUS.pack(reassembly.next_block, self.drawn, self.idle_seconds))

    def _take_frame(self, kind: int, body: memoryview, now: float) -> None:
        if kind == Kind.BLOCK:
            self._reassembly.take_block(BLOCK_NUMBER.unpack_from(body)[0], body[BLOCK_NUMBER.size :])
        elif kind == Kind.PROGRESS:
            next_unsent, self.released = PROGRESS.unpack(body)
            self._reassembly.announce(next_unsent, now)
        elif kind == Kind.REPAIR:
            self._reassembly.take_repair(HOLE.unpack_from(body)[0], bytes(body[HOLE.size :]))
        elif kind == Kind.JOIN:
            self._join(Group(*json.loads(bytes(body))))
        elif kind == Kind.LEAVE:
            self.group, self._ack_cost = None, float("inf")
        elif kind == Kind.ASK_PICTURES:
            self.pictures_wanted = True
        elif kind == Kind.ENTER and not self._has_entered:
            self._told_block, self.drawn = ENTER.unpack(body)
            self._has_entered, self._told_drawn, self._catching_up_since = True, self.drawn, self.drawn
            self._reassembly.begin_at(self._stream._replace(first_block=self._told_block))
        elif kind == Kind.IN_STEP:
            self.is_in_step |= IN_STEP.unpack(body)[0] == self._catching_up_since
        elif kind == Kind.FIGURES:
            self.figures = read_text(body)
        elif kind == Kind.HELPERS:
            self.helpers = list(map(str, json.loads(bytes(body))))
        elif kind == Kind.GOODBYE:
            self.has_ended = True
        else:
            raise PeerError(f"the connection carried a message of unknown kind {kind}")

    def _join(self, group: Group) -> None:
        if list(map(type, group)) != [str, int, str, int, int, int] or (group.port | group.source_port) >> 16:
            raise ValueError("the group is out of range")
        self.group = group
        self._reassembly.layout = layout = Layout(group.datagram_bytes)
        self._probe = probe(self._stream, group.datagram_bytes)
        # Acknowledge before the head node can run out of window, however small that is.
        self._ack_cost = min(group.window // 4, group.window - layout.cost(layout.block_bytes))
