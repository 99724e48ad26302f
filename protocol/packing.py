"""Turns a chunk of records into a message payload and back: frame diff, then compression."""

from collections.abc import Iterable
from enum import StrEnum

from glwall.protocol.codecs import Codec, CodecUnavailable, StreamError, available_codecs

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

MAX_PAYLOAD_BYTES = (2 << 20) + 64


class Delta(StrEnum):
    FULL = "full"
    REPEAT = "repeat"
    OFF = "off"


class Packer:
    def __init__(self, delta: Delta, codec: Codec, allowed: Iterable[Codec] | None = None) -> None:
        """`allowed` holds the codecs that every receiver has."""

    def pack(self, chunk: bytes | bytearray | memoryview, ends_frame: bool) -> bytes:
        return b"\0" + bytes(chunk)

    def observe_link(self, bytes_per_second: float | None, waited: float) -> None:
        """Takes, once a frame, the link's estimated rate and the seconds that the frame waited for the network."""


class Unpacker:
    def unpack(self, payload: bytes | bytearray | memoryview) -> memoryview:
        return memoryview(bytearray(payload[1:]))
