"""Rectangles of pixels on their way between renderers: packed without loss, and composited as they are unpacked."""

from enum import IntEnum
from struct import Struct
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from glwall.protocol.codec import c_api
from glwall.protocol.codec.buffers import Bytes, address
from glwall.protocol.codec.codecs import StreamError

FAR = c_api.FAR_DEPTH
MAX_SIDE = 1 << 15

_HEADER = Struct("<IIIIB")  # a PixelRect, and whether depth follows

Layer = NDArray[np.uint32]


class PixelRect(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Merge(IntEnum):
    """What becomes of a pixel that arrives."""

    COPY = c_api.MERGE_COPY
    NEARER = c_api.MERGE_NEARER
    NEARER_OR_EQUAL = c_api.MERGE_NEARER_OR_EQUAL
    OVER = c_api.MERGE_OVER


class Patch(NamedTuple):
    """RGBA bytes and perhaps depth, indexed by row and column. Both ends must count rows from the same edge."""

    x: int
    y: int
    colour: Layer
    depth: Layer | None = None

    @classmethod
    def blank(cls, rect: PixelRect, with_depth: bool = False) -> Self:
        """Transparent, and at the far plane."""
        shape = rect.height, rect.width
        return cls(rect.x, rect.y, np.zeros(shape, np.uint32), np.full(shape, FAR, np.uint32) if with_depth else None)

    @property
    def rect(self) -> PixelRect:
        return PixelRect(self.x, self.y, self.colour.shape[1], self.colour.shape[0])

    def part(self, rect: PixelRect) -> "Patch":
        """Shares this one's memory."""
        left, first = rect.x - self.x, rect.y - self.y
        if min(left, first) < 0 or left + rect.width > self.rect.width or first + rect.height > self.rect.height:
            raise StreamError(f"pixels at {tuple(rect)} lie outside {tuple(self.rect)}")
        area = np.s_[first : first + rect.height, left : left + rect.width]
        return Patch(rect.x, rect.y, self.colour[area], None if self.depth is None else self.depth[area])


def _describe(patch: Patch) -> c_api.Pixels:
    colour, depth = patch.colour, patch.depth
    height, width = colour.shape
    for layer in (colour, colour if depth is None else depth):
        is_in_rows = (width == 1 or layer.strides[1] == 4) and (height == 1 or 4 * width <= layer.strides[0])
        is_alike = layer.shape == colour.shape and (height == 1 or layer.strides[0] == colour.strides[0])
        if layer.dtype != np.uint32 or not (is_in_rows and is_alike) or max(width, height) > MAX_SIDE:
            raise ValueError(f"layers are rows of uint32, alike in shape and stride, and at most {MAX_SIDE} a side")
    stride = colour.strides[0] // 4 if height > 1 else width
    depths = None if depth is None else depth.ctypes.data
    return c_api.Pixels(colour=colour.ctypes.data, depth=depths, width=width, height=height, stride=stride)


def pack(patch: Patch, *, trims: bool = True) -> memoryview:
    """With `trims`, only the region of interest costs anything: what differs from the first pixel, band by band."""
    rect, layers = patch.rect, 1 if patch.depth is None else 2
    room = np.empty(_HEADER.size + 4 + rect.height * (64 + layers * (rect.width * 17 + 3) // 4), np.uint8)
    _HEADER.pack_into(room.data, 0, *rect, layers == 2)
    size = 0
    if patch.colour.size:
        size = c_api.load().glwall_pack_pixels(_describe(patch), trims, room.ctypes.data + _HEADER.size)
        if not size:
            raise MemoryError("no memory to pack pixels")
    return room[: _HEADER.size + size].data


def rect_of(packed: Bytes) -> PixelRect:
    if len(packed) < _HEADER.size:
        raise StreamError("packed pixels are cut short")
    return PixelRect(*_HEADER.unpack_from(packed)[:4])


def merge(packed: Bytes, target: Patch, how: Merge = Merge.COPY) -> None:
    """The pixels must lie within `target`, so a sender cannot make its receiver allocate. Raises StreamError."""
    part, body = target.part(rect_of(packed)), memoryview(packed)[_HEADER.size :]
    has_depth = bool(_HEADER.unpack_from(packed)[4])
    if not part.colour.flags.writeable:
        raise ValueError("the target is read-only")
    if part.colour.size and not c_api.load().glwall_merge_pixels(
        address(body), len(body), has_depth, how, _describe(part)
    ):
        raise StreamError("packed pixels are corrupt, or lack the depth to be merged by")
