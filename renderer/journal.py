"""The messages since the last snapshot, from which an owner can draw again what it left to others."""

from collections import deque
from collections.abc import Iterator
from time import monotonic

from glwall.protocol.blocks import CONTROL, END_SOURCE, SHOW, STANDS_ALONE, Message

MOST_BYTES = 1 << 30

# A snapshot makes the program pause, and a long journal makes recovery slow.
_BYTES_TO_SNAPSHOT = 256 << 20
_FRAMES_TO_SNAPSHOT = 3000
_SECONDS_TO_SNAPSHOT = 30.0
_FRAMES_TO_SETTLE = 8  # a snapshot's parts may come a little after its start
_BYTES_A_MESSAGE = 200


class Journal:
    def __init__(self) -> None:
        self.bytes = 0
        self._messages: deque[tuple[int, Message]] = deque()
        self._starts: dict[int, int] = {}  # by source: its latest message that stands alone
        self._frames = 0  # since the latest of those
        self._is_settled = False
        self._base_bytes, self._settled_at = 0, monotonic()

    def __iter__(self) -> Iterator[tuple[int, Message]]:
        return iter(self._messages)

    def add(self, number: int, message: Message) -> None:
        self._messages.append((number, message._replace(payload=bytes(message.payload))))
        self.bytes += len(message.payload) + _BYTES_A_MESSAGE
        if message.flags & STANDS_ALONE:
            self._starts[message.source], self._frames, self._is_settled = number, 0, False
        elif message.flags & END_SOURCE and not message.flags & CONTROL:
            self._starts.pop(message.source, None)
        self._frames += message.flags & SHOW
        if self._frames == _FRAMES_TO_SETTLE and not self._is_settled:
            first = min(self._starts.values(), default=number)
            while self._messages[0][0] < first:
                self.bytes -= len(self._messages.popleft()[1].payload) + _BYTES_A_MESSAGE
            self._is_settled, self._base_bytes, self._settled_at = True, self.bytes, monotonic()

    def take_wish(self) -> bool:
        """Whether a snapshot is due. It says so once."""
        is_old = self._frames > _FRAMES_TO_SNAPSHOT and monotonic() - self._settled_at > _SECONDS_TO_SNAPSHOT
        is_due = self._is_settled and (is_old or self.bytes - self._base_bytes > _BYTES_TO_SNAPSHOT)
        self._is_settled &= not is_due
        return is_due
