"""Turns a chunk of records into a message payload and back: frame diff, then compression.

A payload is one byte of flags, then a body: the chunk or its diff. With IN_BLOCKS the body is cut into blocks,
each of which is a BLOCK header and the bytes that its method made.
"""

import struct
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from glwall.protocol.codec.buffers import Bytes, Spread, lease, one_by_one, scratch
from glwall.protocol.codec.c_api import MAX_DIFF_BYTES, MAX_SECTIONS
from glwall.protocol.codec.codec_choice import LONGEST_STRETCH, CodecChooser, LinkPrice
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
MAX_BLOCKS = MAX_SECTIONS + MAX_DIFF_BYTES // LONGEST_STRETCH

_LEAST_BULK_SAVING = 0.002  # of a body: for less, both ends would copy all of it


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
        offers = {Codec.LZ4: [Method.LZ4], Codec.ZSTD: [Method.ZSTD, Method.HUFFMAN]}
        return [Method.NARROW, *(method for other in offers if other in usable for method in offers[other])]
    if codec not in usable:
        advice = "install glwall there with its [lzo] extra, or " if codec is Codec.LZO else ""
        raise CodecUnavailable(f"a node lacks the {codec} codec: {advice}choose another")
    return [Method[codec.name]]


class Body(NamedTuple):
    """A chunk or its diff, yet to be compressed."""

    flags: int
    data: memoryview
    sections: list[Section]
    payload: memoryview | None  # in which the data lies already, if it is to be stored


class Packer:
    """`diff_bulk` and `compress` may run at once, on a thread each. `observe_link` may be called meanwhile."""

    def __init__(self, delta: Delta, codec: Codec, allowed: Iterable[Codec] | None = None) -> None:
        """`allowed` holds the codecs that every receiver has."""
        candidates = {method: COMPRESSORS[method]() for method in _methods(codec, allowed)}
        self._chooser = CodecChooser(candidates) if candidates else None
        self._delta, self._codec = delta, codec
        self.restart()
        self._price = LinkPrice() if codec is Codec.AUTO else None

    def for_asides(self) -> "Packer":
        """One whose payloads each suit a new Unpacker. The program waits for it, so left to choose it is quick."""
        return Packer(Delta.OFF, Codec.LZ4 if self._codec is Codec.AUTO else self._codec)

    def restart(self) -> None:
        """The next payload suits a new Unpacker."""
        self._encoder = None if self._delta is Delta.OFF else DiffEncoder(repeats_only=self._delta is Delta.REPEAT)

    def pack(self, chunk: Bytes, ends_frame: bool, source: int = 0, window: int = 0) -> bytes:
        """Every payload must reach the Unpacker, in order. No reference to `chunk` is kept."""
        if self._encoder:
            flags, (data, sections) = IS_DIFF, self._encoder.encode(chunk, ends_frame, source << 32 | window)
        else:
            flags, data, sections = 0, memoryview(chunk).cast("B"), [(0, checked_size(chunk))]
        return b"".join(self._parts(flags, data, sections, one_by_one))

    def diff_bulk(self, chunk: Bytes, ends_frame: bool, source: int, window: int) -> Body:
        """The first half of `pack`. The body may refer to `chunk`."""
        if not self._encoder:
            return Body(0, memoryview(chunk).cast("B"), [(0, checked_size(chunk))], None)
        room = lease()
        room[0] = IS_DIFF
        data, sections = self._encoder.encode(chunk, ends_frame, source << 32 | window, room[1:])
        return Body(IS_DIFF, data, sections, room[: 1 + len(data)])

    def compress(self, body: Body, spread: Spread) -> memoryview:
        """The second half. The payload does not refer to the chunk."""
        parts = self._parts(body.flags, body.data, body.sections, spread)
        if body.payload and sum(map(len, parts)) > (1 - _LEAST_BULK_SAVING) * len(body.payload):
            return body.payload
        room, end = lease(), 0
        for part in parts:
            room[end : end + len(part)] = part
            end += len(part)
        return room[:end]

    def observe_link(self, bytes_per_second: float | None, waited: float) -> None:
        """Takes, once a frame, the link's estimated rate and the seconds that the frame waited for the network."""
        if self._price:
            self._price.observe(bytes_per_second, waited)

    def _parts(self, flags: int, data: memoryview, sections: list[Section], spread: Spread) -> list[Bytes]:
        parts: list[Bytes] = [bytes([flags | IN_BLOCKS])]
        written = 0
        if self._chooser:
            if self._price:
                self._chooser.set_price(self._price.seconds_per_byte)
            for start, end, method, packed in self._chooser.compress_sections(data, sections, spread):
                if len(packed) + 2 * BLOCK.size < end - start:
                    if written < start:
                        parts += _stored(data[written:start])
                    parts += BLOCK.pack(method, end - start, len(packed)), packed
                    written = end
        return parts + _stored(data[written:]) if written else [bytes([flags]), data]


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

    @cached_property
    def _chunk(self) -> memoryview:
        return scratch(MAX_CHUNK_BYTES)[0]

    def unpack(self, payload: Bytes, room: memoryview | None = None, spread: Spread = one_by_one) -> memoryview:
        """Returns the chunk: writable and aligned. It lies in `room`, or else is valid until the next call."""
        # Later diffs build on the lost chunk, and would give wrong calls.
        if self._broken:
            raise StreamError("an earlier payload was corrupt")
        self._broken = True
        chunk = self._unpack(memoryview(payload).cast("B"), room, spread)
        self._broken = False
        return chunk

    def _unpack(self, payload: memoryview, room: memoryview | None, spread: Spread) -> memoryview:
        if not payload or payload[0] > IS_DIFF | IN_BLOCKS:
            raise StreamError("a payload is empty or of an unknown kind")
        flags, body = payload[0], payload[1:]
        place = self._body if flags & IS_DIFF else (self._chunk if room is None else room[:MAX_CHUNK_BYTES])
        if flags & IN_BLOCKS:
            body = self._decompress(body, place, spread)
        elif len(body) > len(place):
            raise StreamError(f"a payload holds more than {len(place)} bytes")
        if flags & IS_DIFF:
            return self._decoder.decode(body, room)
        if len(body) % 4:
            raise StreamError("a chunk is not whole words")
        if not flags & IN_BLOCKS:
            place[: len(body)] = body
        return place[: len(body)]

    def _decompress(self, blocks: memoryview, room: memoryview, spread: Spread) -> memoryview:
        jobs: list[tuple[Compressor, memoryview, memoryview]] = []
        at = filled = 0
        try:
            while len(blocks) - at >= BLOCK.size and len(jobs) < MAX_BLOCKS:
                method, size, stored = BLOCK.unpack_from(blocks, at)
                at += BLOCK.size + stored
                if at > len(blocks) or not 0 < size <= len(room) - filled:
                    raise StreamError(f"a block is cut short, empty, or takes its payload past {len(room)} bytes")
                jobs.append((self._compressor(method), blocks[at - stored : at], room[filled : filled + size]))
                filled += size
            spread(lambda job: job[0].decompress(job[1], job[2]), jobs)
        except (ValueError, CodecUnavailable) as error:
            raise StreamError(f"a block cannot be decompressed: {error}") from error
        if at != len(blocks):
            raise StreamError("a payload has bytes after its last block")
        return room[:filled]

    def _compressor(self, method: int) -> Compressor:
        if method not in self._compressors:
            self._compressors[method] = COMPRESSORS[Method(method)]()
        return self._compressors[method]
