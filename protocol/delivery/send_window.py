"""The head node's half of reliable multicast: blocks wait for room and for their time, and stay until acknowledged."""

from collections import deque
from collections.abc import Iterator

from glwall.protocol.codec.buffers import Bytes
from glwall.protocol.delivery.pacing import Pacer
from glwall.protocol.wire.blocks import Block
from glwall.protocol.wire.datagrams import DatagramLayout

DueBlock = tuple[int, Bytes, DatagramLayout]  # after its number
_Entry = tuple[Bytes, DatagramLayout, int]  # a block, how it travels, and what it takes of the window


class SendWindow:
    def __init__(self, first_block: int, plain: DatagramLayout, capacity: int) -> None:
        """`capacity` is the smallest of the nodes' receive buffers."""
        self.pacer = Pacer()
        self.next_unsent = first_block
        self.datagrams_sent = 0
        self._oldest = first_block
        self._cost = plain.cost
        self._room = self._capacity = capacity
        self._waiting: deque[_Entry] = deque()
        self._in_flight: dict[int, _Entry] = {}

    def append(self, encrypted: Bytes, layout: DatagramLayout) -> None:
        self._waiting.append((encrypted, layout, self._cost(len(encrypted))))

    def ready_at(self) -> float | None:
        """When the next block may leave; None if there is none, or no room for it."""
        if not self._waiting or (self._in_flight and self._waiting[0][2] > self._room):
            return None
        return self.pacer.ready_at

    def due_blocks(self, now: float) -> list[DueBlock]:
        """The next one, which must be ready, and as many more as there is room and time for."""
        blocks: list[DueBlock] = []
        room, allowance = self._room, self.pacer.allowance(now)
        for number, (encrypted, layout, cost) in enumerate(self._waiting, self.next_unsent):
            if blocks and (cost > room or allowance < 0):
                break
            blocks.append((number, encrypted, layout))
            room -= cost
            allowance -= len(encrypted)
        return blocks

    def mark_sent(self, block: int, now: float) -> None:
        if block != self.next_unsent or not self._waiting:
            return  # the window has been cleared since it was due
        encrypted, layout, cost = self._in_flight[self.next_unsent] = self._waiting.popleft()
        self._room -= cost
        datagrams = layout.count(len(encrypted))
        self.pacer.sent(self.next_unsent, len(encrypted), datagrams, now)
        self.datagrams_sent += datagrams
        self.next_unsent += 1

    def acknowledge(self, next_block: int, now: float) -> None:
        """Every listening node has all blocks before `next_block`."""
        while self._oldest < min(next_block, self.next_unsent):
            self._room += self._in_flight.pop(self._oldest)[2]
            self._oldest += 1
        self.pacer.settled(self._oldest, now)

    def clear(self) -> None:
        """For when no node listens any more."""
        self._waiting.clear()
        self._in_flight.clear()

    def resume(self, next_block: int) -> None:
        """For when one listens again."""
        self.clear()
        self.pacer, self._room = Pacer(), self._capacity
        self.next_unsent = self._oldest = next_block

    def held(self, block: int) -> _Entry | None:
        return self._in_flight.get(block)

    def blocks_from(self, first: int) -> Iterator[Block]:
        """Sent or not."""
        blocks = enumerate((*self._in_flight.values(), *self._waiting), self._oldest)
        return ((number, encrypted) for number, (encrypted, _, _) in blocks if number >= first)
