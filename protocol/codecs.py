"""General-purpose compressors behind one interface, with bounded decompression."""

from enum import StrEnum


class Codec(StrEnum):
    AUTO = "auto"
    ZSTD = "zstd"
    LZ4 = "lz4"
    LZO = "lzo"
    ZLIB = "zlib"
    OFF = "off"


class CodecUnavailable(Exception):
    """The chosen codec is not installed."""


class StreamError(Exception):
    """A payload cannot be unpacked."""


def available_codecs() -> list[Codec]:
    return list(Codec)
