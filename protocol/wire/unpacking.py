"""From a node's messages to the records that it can replay."""

from functools import cached_property

from glwall.protocol.codec.buffers import Spread, one_by_one
from glwall.protocol.codec.packing import Unpacker
from glwall.protocol.wire.blocks import ASIDE, KEYFRAME, REPACKED, Message


class Streams:
    """A joiner can unpack only from where packing restarts, and replay a source only from its keyframe."""

    def __init__(self, from_start: bool) -> None:
        self.sources: set[int] = set()  # that are being replayed
        self._from_start = from_start
        self._shared = Unpacker() if from_start else None

    @cached_property
    def _asides(self) -> Unpacker:
        return Unpacker()

    def records(
        self, message: Message, room: memoryview | None = None, spread: Spread = one_by_one
    ) -> memoryview | None:
        """As from `Unpacker.unpack`. Every message with records must come here, once and in order."""
        source, flags, payload = message
        if self._from_start or flags & KEYFRAME:
            self.sources.add(source)
        if flags & ASIDE:
            records = self._asides.unpack(payload, room, spread)
        else:
            if flags & (KEYFRAME | REPACKED):
                self._shared = Unpacker()
            if self._shared is None:
                return None
            records = self._shared.unpack(payload, room, spread)
        return records if source in self.sources else None
