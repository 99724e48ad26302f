"""A show is one sequence of messages, cut into numbered blocks that are encrypted once for all nodes.

A message's flags and source follow its payload, so that all other blocks are sealed and opened where they lie. The
length of its last block is odd, and that of the others is even.
"""

import secrets
from collections import deque
from collections.abc import Sequence
from enum import Enum, auto
from struct import Struct
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from glwall.protocol.codec.buffers import BULK_BYTES, SHARED_BYTES, Bytes, Spread, lease, one_by_one
from glwall.protocol.wire.endpoint import PeerError

MAX_MESSAGE_BYTES = 4 << 20

PRESENT = 1  # the frame that ends this message goes on the wall
BARRIER = 2  # but not before every node has drawn it
END_SOURCE = 4
_PADDED = 8  # with one byte, to an odd length
KEYFRAME = 16  # packing restarts, and this source's stream needs nothing from before
CONTROL = 32  # see control_messages.py
TIMED = 64  # nodes say when they flip this frame
REPACKED = 128  # packing restarts
ASIDE = 256  # only in a joiner's backlog: it is not of the shared sequence, and is packed on its own
GRANT = 512  # see sort_last_messages.py
LAYERS = 1024  # see protocol/codec/layers.py
NOT_RECORDS = CONTROL | GRANT | LAYERS  # tested in place of `payload_type` where every message passes

STILL_SOURCE = 0xFFFFFFFE  # of a copy of the program's window, which a joiner shows while it waits for a frame
LAYER_SOURCE = 0xFFFFFFFF

_TRAILER = Struct("<HI")  # flags, source
_TAG_BYTES = 16

Block = tuple[int, Bytes]  # its number, and its encrypted bytes


class Payload(Enum):
    RECORDS = auto()  # packed
    CONTROL = auto()
    GRANT = auto()
    LAYERS = auto()


class Message(NamedTuple):
    source: int
    flags: int
    payload: bytes | memoryview

    @property
    def payload_type(self) -> Payload:
        if not self.flags & NOT_RECORDS:
            return Payload.RECORDS
        if self.flags & LAYERS:
            return Payload.LAYERS
        return Payload.CONTROL if self.flags & CONTROL else Payload.GRANT


class StreamKey(NamedTuple):
    key: bytes
    first_block: int  # random, so that another show's datagrams fall outside the window

    @classmethod
    def generate(cls) -> Self:
        return cls(secrets.token_bytes(32), 1 + secrets.randbits(39))


class BlockEncryptor:
    def __init__(self, stream: StreamKey, spread: Spread = one_by_one) -> None:
        self.next_block = stream.first_block
        self._cipher = AESGCM(stream.key)
        self._spread = spread

    def encrypt(self, message: Message, block_bytes: int) -> list[Block]:
        source, flags, payload = message
        size = len(payload)
        if size > MAX_MESSAGE_BYTES:
            raise ValueError(f"a message of {size} bytes is past the limit of {MAX_MESSAGE_BYTES}")
        trailer = _TRAILER.pack(flags, source) if size % 2 else b"\0" + _TRAILER.pack(flags | _PADDED, source)
        room = (block_bytes - _TAG_BYTES) // 2 * 2
        first = self.next_block
        if size + len(trailer) < room:
            self.next_block += 1
            return [(first, self._cipher.encrypt(first.to_bytes(12), b"".join((payload, trailer)), None))]

        rest = memoryview(payload)
        plains: list[Bytes] = []
        while len(rest) + len(trailer) > room:
            cut = min(room, len(rest) // 2 * 2)
            plains.append(rest[:cut])
            rest = rest[cut:]
        plains.append(b"".join((rest, trailer)))
        self.next_block += len(plains)
        free, jobs = lease(), []
        for number, plain in enumerate(plains, first):
            jobs.append((number, plain, free[: len(plain) + _TAG_BYTES]))
            free = free[len(plain) + _TAG_BYTES :]
        return (self._spread if size >= BULK_BYTES else one_by_one)(self._seal, jobs)

    def _seal(self, job: tuple[int, Bytes, memoryview]) -> Block:
        number, plain, place = job
        self._cipher.encrypt_into(number.to_bytes(12), plain, None, place)
        return number, place


class BlockDecryptor:
    """Takes blocks in any order and appends to `messages` in the sender's."""

    def __init__(self, stream: StreamKey, messages: deque[Message], spread: Spread = one_by_one) -> None:
        self.next_block = stream.first_block
        self.partial_bytes = 0  # of the message that has begun
        self._messages = messages
        self._cipher = AESGCM(stream.key)
        self._spread = spread
        self._early: dict[int, bytes] = {}
        self._room: memoryview | None = None  # for that message

    @property
    def has_gap(self) -> bool:
        return bool(self._early)

    def has(self, number: int) -> bool:
        return number < self.next_block or number in self._early

    def decrypt(self, blocks: Sequence[Block]) -> list[int]:
        """Returns the numbers of those that are not authentic."""
        forged, done = [], 0
        while done < len(blocks):
            number, encrypted = blocks[done]
            is_whole_message = len(encrypted) % 2 and not self.partial_bytes
            if number == self.next_block and not is_whole_message and (opened := self._open_in_place(blocks[done:])):
                done += opened
            else:
                done += 1
                try:
                    if not self.has(number):
                        self._early[number] = self._cipher.decrypt(number.to_bytes(12), encrypted, None)
                except InvalidTag:
                    forged.append(number)
            while (plain := self._early.pop(self.next_block, None)) is not None:
                self._take_copy(plain)
        return forged

    def _open_in_place(self, blocks: Sequence[Block]) -> int:
        """Opens those that are next, up to a message's end, straight into the message. Returns how many."""
        room, end = self._room_for_message(), self.partial_bytes
        jobs = []
        for expected, (number, encrypted) in enumerate(blocks, self.next_block):
            size = len(encrypted) - _TAG_BYTES
            if number != expected or number in self._early or not 0 < size <= len(room) - end:
                break
            jobs.append((number, encrypted, room[end : end + size]))
            end += size
            if size % 2:
                break
        spread = self._spread if end - self.partial_bytes >= SHARED_BYTES else one_by_one
        # A forged block may have a false length, so those after it are in doubtful places, and are opened again.
        authentic = [*spread(self._open, jobs), False].index(False)
        for _, _, place in jobs[:authentic]:
            self._take_placed(len(place))
        return authentic

    def _open(self, job: tuple[int, Bytes, memoryview]) -> bool:
        number, encrypted, place = job
        try:
            self._cipher.decrypt_into(number.to_bytes(12), encrypted, None, place)
        except InvalidTag:
            return False
        return True

    def _room_for_message(self) -> memoryview:
        if self._room is None:
            self._room = lease()[: MAX_MESSAGE_BYTES + 1 + _TRAILER.size]
        return self._room

    def _take_copy(self, plain: bytes) -> None:
        if len(plain) % 2 and not self.partial_bytes:
            self.next_block += 1
            self._finish(memoryview(plain))
            return
        place = self._room_for_message()[self.partial_bytes :][: len(plain)]
        if len(place) < len(plain):
            raise PeerError(f"a message is longer than {MAX_MESSAGE_BYTES} bytes")
        place[:] = plain
        self._take_placed(len(plain))

    def _take_placed(self, size: int) -> None:
        self.next_block += 1
        self.partial_bytes += size
        if size % 2:
            whole = self._room_for_message()[: self.partial_bytes]
            self._room, self.partial_bytes = None, 0
            self._finish(whole)

    def _finish(self, whole: memoryview) -> None:
        if (end := len(whole) - _TRAILER.size) < 0:
            raise PeerError("a message is cut short")
        flags, source = _TRAILER.unpack_from(whole, end)
        self._messages.append(Message(source, flags & ~_PADDED, whole[: end - 1 if flags & _PADDED else end]))
