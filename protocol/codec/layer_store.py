"""The layers' pixels, as the updates so far have left them."""

import numpy as np
from numpy.typing import NDArray

from glwall.protocol.codec import pixels
from glwall.protocol.codec.buffers import Bytes
from glwall.protocol.codec.codecs import StreamError, Zstd
from glwall.protocol.codec.layers import (
    BEGINS_AFRESH,
    ENDS_UPDATE,
    MOVE_ROWS,
    PAINT,
    LayerOperation,
    Stack,
    flags_of,
    operations,
)

MOST_PAINT_PIXELS = 1 << 18

_MOST_PACKED_BYTES = 2 << 20
_MOVED_ROWS = 8  # numpy makes a copy of rows that overlap, which should stay in the cache

Image = NDArray[np.uint32]


class LayerStore:
    def __init__(self) -> None:
        self.stack = Stack()
        self.images: dict[int, Image] = {}
        self.changed_rows: dict[int, range] = {}  # by layer, for the owner to clear
        self.is_complete = False  # no update is half taken
        self._has_begun = False
        self._zstd = Zstd()

    def take(self, payload: Bytes) -> bool:
        """Tells whether an update is now complete. Ignores all before a fresh start. Raises StreamError."""
        flags = flags_of(payload)
        if flags & BEGINS_AFRESH:
            self._has_begun = True
            self.restack(Stack())
        if not self._has_begun:
            return False
        for kind, body in operations(payload):
            if kind == LayerOperation.STACK:
                self.restack(Stack.unpack(body))
            elif kind == LayerOperation.MOVE_ROWS and len(body) == MOVE_ROWS.size:
                self.move_rows(*MOVE_ROWS.unpack(body))
            elif kind == LayerOperation.PAINT and len(body) > PAINT.size:
                layer, size = PAINT.unpack_from(body)
                self._paint(layer, size, body[PAINT.size :])
            else:
                raise StreamError("a layer update has a malformed operation")
        self.is_complete = bool(flags & ENDS_UPDATE)
        return self.is_complete

    def restack(self, stack: Stack) -> list[int]:
        """Returns the layers that are new, which are transparent."""
        kept = {each.id for each in stack.layers if each.id in self.images and self.size(each.id) == each.size}
        self.stack = stack
        self.images = {layer: self.images[layer] for layer in kept}
        self.changed_rows = {layer: rows for layer, rows in self.changed_rows.items() if layer in kept}
        new = [each for each in stack.layers if each.id not in kept]
        for each in new:
            self.images[each.id] = np.zeros(each.size[::-1], np.uint32)
            self.changed_rows[each.id] = range(each.size[1])
        return [each.id for each in new]

    def size(self, layer: int) -> tuple[int, int]:
        return self.images[layer].shape[1], self.images[layer].shape[0]

    def move_rows(self, layer: int, x: int, y: int, width: int, height: int, source_y: int) -> None:
        whole = pixels.Patch(0, 0, self._image(layer))
        target, source = (whole.part(pixels.PixelRect(x, top, width, height)).colour for top in (y, source_y))
        bands = range(0, height, _MOVED_ROWS)
        for first in bands if source_y > y else reversed(bands):
            target[first : first + _MOVED_ROWS] = source[first : first + _MOVED_ROWS]
        self._note(layer, y, height)

    def _paint(self, layer: int, size: int, compressed: memoryview) -> None:
        try:
            if size > _MOST_PACKED_BYTES:
                raise ValueError("they are too many")
            self._zstd.decompress(compressed, packed := memoryview(bytearray(size)))
        except ValueError as error:
            raise StreamError(f"a layer's pixels do not unpack: {error}") from None
        rect = pixels.rect_of(packed)
        if rect.width * rect.height > MOST_PAINT_PIXELS:
            raise StreamError(f"a piece of a layer has more than {MOST_PAINT_PIXELS} pixels")
        pixels.merge(packed, pixels.Patch(0, 0, self._image(layer)))
        self._note(layer, rect.y, rect.height)

    def _image(self, layer: int) -> Image:
        if layer not in self.images:
            raise StreamError(f"there is no layer {layer}")
        return self.images[layer]

    def _note(self, layer: int, y: int, height: int) -> None:
        rows = self.changed_rows.get(layer, range(y, y))
        self.changed_rows[layer] = range(min(rows.start, y), max(rows.stop, y + height))
