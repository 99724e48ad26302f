"""Turns a chunk of records into a message payload and back: frame diff, then compression.

A payload is one byte of flags, then a body: the chunk or its diff. With IN_BLOCKS the body is cut into blocks,
each of which is a BLOCK header and the bytes that its method made.
"""

import struct
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property

from glwall.protocol.codec.buffers import Bytes, scratch
from glwall.protocol.codec.c_api import MAX_DIFF_BYTES, MAX_SECTIONS
from glwall.protocol.codec.codec_choice import CodecChooser, LinkPrice
from glwall.protocol.codec.codecs import (
    COMPRESSORS,
    Codec,
    CodecUnavailable,
    Compressor,
    Method,
    StreamError,
    available_codecs,
)
from glwall.protocol.codec.delta import DiffDecoder, DiffEncoder, Section, checked_size
from glwall.protocol.stream.c_api import MAX_CHUNK_BYTES

__all__ = [
    "MAX_PAYLOAD_BYTES",
    "Codec",
    "CodecUnavailable",
    "Delta",
    "Packer",
    "StreamError",
    "Unpacker",
    "available_codecs",
]

IS_DIFF, IN_BLOCKS = 1, 2
BLOCK = struct.Struct("<BII")  # method, bytes of the body, bytes that follow
MAX_PAYLOAD_BYTES = 1 + MAX_DIFF_BYTES + MAX_SECTIONS * BLOCK.size


class Delta(StrEnum):
    """The values of GLWALL_DELTA."""

    FULL = "full"
    REPEAT = "repeat"
    OFF = "off"


def _methods(codec: Codec, allowed: Iterable[Codec] | None) -> list[Method]:
    usable = set(Codec if allowed is None else allowed)
    if codec is Codec.OFF:
        return []
    if codec is Codec.AUTO:
        return [Method.NARROW, *(Method[other.name] for other in (Codec.LZ4, Codec.ZSTD) if other in usable)]
    if codec not in usable:
        advice = "install glwall there with its [lzo] extra, or " if codec is Codec.LZO else ""
        raise CodecUnavailable(f"a node lacks the {codec} codec: {advice}choose another")
    return [Method[codec.name]]


class Packer:
    def __init__(self, delta: Delta, codec: Codec, allowed: Iterable[Codec] | None = None) -> None:
        """`allowed` holds the codecs that every receiver has."""
        candidates = {method: COMPRESSORS[method]() for method in _methods(codec, allowed)}
        self._chooser = CodecChooser(candidates) if candidates else None
        self._delta, self._codec = delta, codec
        self.restart()
        self._price = LinkPrice() if codec is Codec.AUTO else None
        self.observe_link(None, 0)

    def for_asides(self) -> "Packer":
        """One whose payloads each suit a new Unpacker. The program waits for it, so left to choose it is quick."""
        return Packer(Delta.OFF, Codec.LZ4 if self._codec is Codec.AUTO else self._codec)

    def restart(self) -> None:
        """The next payload suits a new Unpacker."""
        self._encoder = None if self._delta is Delta.OFF else DiffEncoder(repeats_only=self._delta is Delta.REPEAT)

    def pack(self, chunk: Bytes, ends_frame: bool, source: int = 0, window: int = 0) -> bytes:
        """Every payload must reach the Unpacker, in order. No reference to `chunk` is kept."""
        if self._encoder:
            return self._compress(IS_DIFF, *self._encoder.encode(chunk, ends_frame, source << 32 | window))
        return self._compress(0, memoryview(chunk).cast("B"), [(0, checked_size(chunk))])

    def observe_link(self, bytes_per_second: float | None, waited: float) -> None:
        """Takes, once a frame, the link's estimated rate and the seconds that the frame waited for the network."""
        if self._price and self._chooser:
            self._price.observe(bytes_per_second, waited)
            self._chooser.set_price(self._price.seconds_per_byte)

    def _compress(self, flags: int, body: memoryview, sections: list[Section]) -> bytes:
        parts: list[Bytes] = [bytes([flags | IN_BLOCKS])]
        written = 0
        for start, end, method, packed in self._chooser.compress_sections(body, sections) if self._chooser else ():
            if len(packed) + 2 * BLOCK.size < end - start:
                parts += _stored(body[written:start])
                parts += BLOCK.pack(method, end - start, len(packed)), packed
                written = end
        return b"".join(parts + _stored(body[written:]) if written else (bytes([flags]), body))


def _stored(data: memoryview) -> list[Bytes]:
    return [BLOCK.pack(Method.STORED, len(data), len(data)), data] if data else []


class Unpacker:
    def __init__(self) -> None:
        self._compressors: dict[int, Compressor] = {}
        self._broken = False

    @cached_property
    def _decoder(self) -> DiffDecoder:
        return DiffDecoder()

    @cached_property
    def _body(self) -> memoryview:
        return scratch(MAX_DIFF_BYTES)[0]

    def unpack(self, payload: Bytes) -> memoryview:
        """Returns the chunk: writable, aligned, and valid until the next call."""
        # Later diffs build on the lost chunk, and would give wrong calls.
        if self._broken:
            raise StreamError("an earlier payload was corrupt")
        self._broken = True
        chunk = self._unpack(memoryview(payload).cast("B"))
        self._broken = False
        return chunk

    def _unpack(self, payload: memoryview) -> memoryview:
        if not payload or payload[0] > IS_DIFF | IN_BLOCKS:
            raise StreamError("a payload is empty or of an unknown kind")
        flags, rest = payload[0], payload[1:]
        room = self._body[: MAX_DIFF_BYTES if flags & IS_DIFF else MAX_CHUNK_BYTES]
        if flags & IN_BLOCKS:
            size = self._decompress(rest, room)
        elif (size := len(rest)) <= len(room):
            room[:size] = rest
        else:
            raise StreamError(f"a payload holds more than {len(room)} bytes")
        if flags & IS_DIFF:
            return self._decoder.decode(room[:size])
        if size % 4:
            raise StreamError("a chunk is not whole words")
        return room[:size]

    def _decompress(self, blocks: memoryview, room: memoryview) -> int:
        at = filled = 0
        for _ in range(MAX_SECTIONS):
            if len(blocks) - at < BLOCK.size:
                break
            method, size, stored = BLOCK.unpack_from(blocks, at)
            at += BLOCK.size + stored
            if at > len(blocks) or not 0 < size <= len(room) - filled:
                raise StreamError(f"a block is cut short, empty, or takes its payload past {len(room)} bytes")
            try:
                data = self._compressor(method).decompress(blocks[at - stored : at], size)
            except (ValueError, CodecUnavailable) as error:
                raise StreamError(f"a block cannot be decompressed: {error}") from error
            if len(data) != size:
                raise StreamError(f"a block holds {len(data)} bytes but claims {size}")
            room[filled : filled + size] = data
            filled += size
        if at != len(blocks):
            raise StreamError("a payload has bytes after its last block")
        return filled

    def _compressor(self, method: int) -> Compressor:
        if method not in self._compressors:
            self._compressors[method] = COMPRESSORS[Method(method)]()
        return self._compressors[method]
