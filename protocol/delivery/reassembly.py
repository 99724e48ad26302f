"""A display node's half of reliable delivery: joins pieces into blocks and finds out what is missing."""

from collections import deque
from collections.abc import Sequence

from glwall.protocol.codec.buffers import Bytes, Spread, one_by_one
from glwall.protocol.wire.blocks import Block, BlockDecryptor, Message, StreamKey
from glwall.protocol.wire.datagrams import Arrivals, DatagramLayout, Layouts
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import HOLE, NOTHING_ARRIVED, SPOILED

_BLOCKS_AHEAD = 512
# An announcement can overtake the datagrams that it announces, so the newest are lost only once the link is quiet.
_QUIET_SECONDS = 0.001


class _Draft:
    """A block of which some pieces have arrived. They may be forged, and so may its length."""

    __slots__ = ("asked", "data", "last_piece", "layout", "length", "missing")

    def __init__(self, length: int, layout: DatagramLayout) -> None:
        self.length = length  # 0 once only the whole block will do
        self.layout = layout
        self.missing = (1 << layout.count(length)) - 1
        self.last_piece = (self.missing + 1) >> 1  # its bit
        self.data = bytearray(length)
        self.asked = False


class Reassembly:
    def __init__(self, stream: StreamKey, spread: Spread = one_by_one) -> None:
        self.messages: deque[Message] = deque()
        self.layouts = Layouts()
        self._spread = spread
        self.deadline: float | None = None  # when `take_holes` may have more to give
        self.taken_cost = 0  # of all blocks opened so far
        self.unheard_blocks = 0  # of which nothing arrived, since the last datagram
        self._last_news = 0.0
        self.begin_at(stream)

    def begin_at(self, stream: StreamKey) -> None:
        self._decryptor = BlockDecryptor(stream, self.messages, self._spread)
        self._drafts: dict[int, _Draft] = {}
        self._holes: list[bytes] = []
        self._announced = self._examined = self._newest = stream.first_block

    @property
    def next_block(self) -> int:
        return self._decryptor.next_block

    @property
    def has_gap(self) -> bool:
        """Some blocks are open, but wait for an earlier one."""
        return self._decryptor.has_gap

    @property
    def is_mid_message(self) -> bool:
        return bool(self._decryptor.partial_bytes)

    @property
    def has_begun_message(self) -> bool:
        """Some of the next one has arrived, if only a piece of a block."""
        return self._decryptor.next_block in self._drafts or self.is_mid_message

    @property
    def is_mid_burst(self) -> bool:
        """The start of the next block has arrived, and the rest is probably right behind it."""
        draft = self._drafts.get(self._decryptor.next_block)
        return draft is not None and not draft.asked and bool(draft.missing & draft.last_piece)

    def take_datagrams(self, arrivals: Arrivals, now: float) -> None:
        self.unheard_blocks = 0
        decryptor = self._decryptor
        oldest = decryptor.next_block
        whole: dict[int, Bytes] = {}
        for block, length, layout, first, count, pieces in self.layouts.runs(arrivals, oldest, self._spread):
            if block >= oldest + _BLOCKS_AHEAD or block in whole or decryptor.has(block):
                continue
            draft = self._drafts.get(block)
            if draft is None and len(pieces) == length:
                whole[block] = pieces
            else:
                draft = draft or self._drafts.setdefault(block, _Draft(length, layout))
                if draft.asked or not draft.length:
                    continue
                if draft.length != length or draft.layout is not layout:
                    self._spoil(block)
                    continue
                if not (news := draft.missing & ((1 << count) - 1 << first)):
                    continue
                start = first * layout.piece_bytes
                draft.data[start : start + len(pieces)] = pieces
                draft.missing ^= news
                if not draft.missing:
                    whole[block] = draft.data
            self._newest = max(self._newest, block)
            if block < self._announced:
                self._last_news = now
        for block in self._open(list(whole.items())):
            self._spoil(block)

    def take_blocks(self, blocks: Sequence[Block]) -> None:
        """Whole ones, from TCP."""
        has, limit = self._decryptor.has, self._decryptor.next_block + _BLOCKS_AHEAD + len(blocks)
        if max(number for number, _ in blocks) >= limit or self._open([each for each in blocks if not has(each[0])]):
            raise PeerError("the connection carried a block that fails authentication")

    def take_retransmission(self, block: int, pieces: Bytes) -> None:
        draft = self._drafts.get(block)
        if draft is None:
            return
        retransmitted = iter(draft.layout.cut(pieces))
        encrypted = b"".join(
            next(retransmitted, b"") if draft.missing >> index & 1 else piece
            for index, piece in enumerate(draft.layout.cut(draft.data))
        )
        if self._open([(block, encrypted)]):
            self._spoil(block).asked = True
            self._holes.append(HOLE.pack(block, 0, SPOILED))

    def announce(self, next_unsent: int, now: float) -> None:
        if next_unsent > self._announced:
            self._announced, self._last_news = next_unsent, now

    def take_holes(self, now: float) -> bytes:
        """What to ask for, each hole once. Only announced blocks count, so a forgery cannot start a vain wait."""
        self.deadline = None
        block = max(self._examined, self._decryptor.next_block)
        while block < min(self._announced, self._decryptor.next_block + _BLOCKS_AHEAD):
            if not self._decryptor.has(block) and not self._ask(block, now):
                self.deadline = self._last_news + _QUIET_SECONDS
                break
            block += 1
        self._examined = block
        holes, self._holes = self._holes, []
        return b"".join(holes)

    def _ask(self, block: int, now: float) -> bool:
        draft = self._drafts.get(block)
        has_ended = block < self._newest or (draft is not None and not draft.missing & draft.last_piece)
        if not has_ended and now < self._last_news + _QUIET_SECONDS:
            return False
        if draft is None:
            draft = self._spoil(block)
            self.unheard_blocks += 1
            self._holes.append(HOLE.pack(block, 0, NOTHING_ARRIVED))
        else:
            self._holes.append(HOLE.pack(block, draft.length, draft.missing if draft.length else SPOILED))
        draft.asked = True
        return True

    def _spoil(self, block: int) -> _Draft:
        draft = self._drafts[block] = _Draft(0, self.layouts.plain)
        return draft

    def _open(self, blocks: Sequence[Block]) -> list[int]:
        """Returns those that are not authentic."""
        forged = self._decryptor.decrypt(blocks)
        for block, encrypted in blocks:
            if block not in forged:
                self._drafts.pop(block, None)
                self.taken_cost += self.layouts.plain.cost(len(encrypted))
        return forged
