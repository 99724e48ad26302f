"""Compressors behind one interface. Each decompresses to a size that is known beforehand, and never beyond it.

Several threads may use one at once.
"""

import zlib
from enum import IntEnum, StrEnum
from importlib.util import find_spec
from typing import ClassVar, Protocol

import lz4.block
import zstandard

from glwall.protocol.codec import c_api
from glwall.protocol.codec.buffers import Bytes, address


class Codec(StrEnum):
    """The values of GLWALL_COMPRESS."""

    AUTO = "auto"
    ZSTD = "zstd"
    LZ4 = "lz4"
    LZO = "lzo"
    ZLIB = "zlib"
    OFF = "off"


class Method(IntEnum):
    """How one block of a payload is coded."""

    STORED = 0
    ZSTD = 1
    LZ4 = 2
    LZO = 3
    ZLIB = 4
    NARROW = 5
    HUFFMAN = 6


class CodecUnavailable(Exception):
    """The chosen codec is not installed."""


class StreamError(Exception):
    """A payload cannot be unpacked."""


class Compressor(Protocol):
    def compress(self, data: memoryview) -> Bytes: ...

    def decompress(self, data: memoryview, room: memoryview) -> None:
        """Fills `room` exactly, or raises ValueError."""


def _fill(room: memoryview, data: Bytes) -> None:
    if len(data) != len(room):
        raise ValueError(f"it holds {len(data)} bytes but claims {len(room)}")
    room[:] = data


class Stored:
    def compress(self, data: memoryview) -> Bytes:
        return data

    def decompress(self, data: memoryview, room: memoryview) -> None:
        _fill(room, data)


class Zstd:
    LEVEL: ClassVar = 1

    def __init__(self) -> None:
        # Those that no thread is using. Each has tables that are slow to make.
        self._compressors: list[zstandard.ZstdCompressor] = []
        self._decompressors: list[zstandard.ZstdDecompressor] = []

    def compress(self, data: memoryview) -> Bytes:
        try:
            compressor = self._compressors.pop()
        except IndexError:
            compressor = self._new_compressor()
        packed = compressor.compress(data)
        self._compressors.append(compressor)
        return packed

    def decompress(self, data: memoryview, room: memoryview) -> None:
        try:
            decompressor = self._decompressors.pop()
        except IndexError:
            decompressor = zstandard.ZstdDecompressor()
        try:
            # zstandard allocates whatever size the frame claims.
            if zstandard.frame_content_size(data) != len(room):
                raise ValueError("its frame claims another size")
            _fill(room, decompressor.decompress(data, allow_extra_data=False))
        except zstandard.ZstdError as error:
            raise ValueError(error) from error
        finally:
            self._decompressors.append(decompressor)

    def _new_compressor(self) -> zstandard.ZstdCompressor:
        return zstandard.ZstdCompressor(level=self.LEVEL)


class Huffman(Zstd):
    """zstd with its least search. In small residuals, matches come by chance and cost more than they save."""

    def _new_compressor(self) -> zstandard.ZstdCompressor:
        search = zstandard.ZstdCompressionParameters.from_level(
            self.LEVEL, min_match=zstandard.MINMATCH_MAX, hash_log=zstandard.HASHLOG_MIN
        )
        return zstandard.ZstdCompressor(compression_params=search)


class Lz4:
    def compress(self, data: memoryview) -> Bytes:
        return bytes(lz4.block.compress(data, store_size=False))

    def decompress(self, data: memoryview, room: memoryview) -> None:
        try:
            _fill(room, lz4.block.decompress(data, uncompressed_size=len(room)))
        except lz4.block.LZ4BlockError as error:
            raise ValueError(error) from error


class Lzo:
    def __init__(self) -> None:
        try:
            import lzo
        except ImportError as error:
            raise CodecUnavailable(
                "the lzo codec needs python-lzo: install glwall with its [lzo] extra, or choose zstd, lz4 or zlib"
            ) from error
        self._lzo = lzo

    def compress(self, data: memoryview) -> Bytes:
        return bytes(self._lzo.compress(bytes(data), 1, False))

    def decompress(self, data: memoryview, room: memoryview) -> None:
        try:
            _fill(room, self._lzo.decompress(bytes(data), False, len(room)))
        except self._lzo.error as error:
            raise ValueError(error) from error


class Zlib:
    LEVEL: ClassVar = 1

    def compress(self, data: memoryview) -> Bytes:
        return zlib.compress(data, self.LEVEL, -zlib.MAX_WBITS)

    def decompress(self, data: memoryview, room: memoryview) -> None:
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        try:
            result = inflater.decompress(data, len(room))
        except zlib.error as error:
            raise ValueError(error) from error
        if not inflater.eof or inflater.unused_data:
            raise ValueError("it does not end where it should")
        _fill(room, result)


class Narrow:
    """Packs the small numbers that the frame diff leaves: see bitpack.c."""

    def compress(self, data: memoryview) -> Bytes:
        room = bytearray(len(data) + len(data) // 16 + 16)
        return memoryview(room)[: c_api.load().glwall_narrow(address(data), len(data), address(room))]

    def decompress(self, data: memoryview, room: memoryview) -> None:
        if not c_api.load().glwall_widen(address(data), len(data), address(room), len(room)):
            raise ValueError("its blocks do not add up")


COMPRESSORS: dict[Method, type[Compressor]] = {
    Method.STORED: Stored,
    Method.ZSTD: Zstd,
    Method.LZ4: Lz4,
    Method.LZO: Lzo,
    Method.ZLIB: Zlib,
    Method.NARROW: Narrow,
    Method.HUFFMAN: Huffman,
}


def available_codecs() -> list[Codec]:
    return [codec for codec in Codec if codec is not Codec.LZO or find_spec("lzo")]
