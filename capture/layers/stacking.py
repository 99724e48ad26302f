"""Turns the chosen windows and the pointer into layer updates. It is imported only when there is one to show."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from glwall.capture.layers.choice import Placed, TopLevel
from glwall.capture.layers.pointer import Cursor
from glwall.capture.layers.window_pixels import WindowPixels, WindowUnfit
from glwall.capture.layers.x_images import ImageReader
from glwall.protocol.codec.layer_diff import LayerEncoder
from glwall.protocol.codec.layer_store import Image
from glwall.protocol.codec.layers import LONGEST_LAYER_SIDE, MOST_LAYER_PIXELS, MOST_LAYERS, Layer, Stack
from glwall.protocol.codec.pixels import PixelRect
from glwall.wall.layout.geometry import Rect, bounding_box

_POINTER_LAYER = 0  # no window has this id


class Stacker:
    """In each turn, `refresh` every window that is wanted, then `update`, then `release_others`."""

    def __init__(self, display: Any, is_own: Callable[[int], bool], report: Callable[[str], None]) -> None:
        self._display = display
        self._is_own = is_own
        self._report = report
        self._reader = ImageReader(display)
        self._encoder = LayerEncoder()
        self._windows: dict[int, WindowPixels] = {}
        self._wanted: set[int] = set()
        self._damage: dict[int, Rect] = {}

    @property
    def is_unsettled(self) -> bool:
        return any(window.is_unsettled for window in self._windows.values())

    def begin_afresh(self) -> None:
        self._encoder = LayerEncoder()

    def take_damage(self, event: Any) -> None:
        if window := self._windows.get(event.drawable.id):
            window.note_damage(event.area)

    def refresh(self, window: TopLevel, seconds_if_plain: float, now: float, hole: Rect | None = None) -> bool:
        """Tells whether the window has a picture."""
        if window.id not in self._windows:
            self._windows[window.id] = WindowPixels(self._display, window.id, self._reader, self._is_own)
        self._wanted.add(window.id)
        pixels = self._windows[window.id]
        try:
            if changed := pixels.refresh(window.epoch, hole, seconds_if_plain, now):
                self._damage[window.id] = bounding_box((changed, self._damage.get(window.id, changed)))
        except WindowUnfit as reason:
            self._report(f"a window of the program cannot go on the wall, as {reason}")
        return pixels.image is not None

    def release_others(self) -> None:
        for window_id in self._windows.keys() - self._wanted:
            self._windows.pop(window_id).close()
            self._damage.pop(window_id, None)
        self._wanted = set()

    def update(self, stack: Stack, base: Placed | None, over: Sequence[Placed], cursor: Cursor | None) -> list[bytes]:
        """`stack` has no layers yet. `base` lies under the GL picture, or stands for it."""
        layers: list[Layer] = []
        images: dict[int, Image] = {}
        room = MOST_LAYER_PIXELS

        def add(layer_id: int, image: Image, place: Rect, is_opaque: bool, is_under_gl: bool = False) -> None:
            nonlocal room
            if image.size <= room and len(layers) < MOST_LAYERS and max(map(abs, place)) <= LONGEST_LAYER_SIDE:
                room -= image.size
                images[layer_id] = image
                layers.append(Layer(layer_id, (image.shape[1], image.shape[0]), place, is_opaque, is_under_gl))

        for placed in (base, *over):
            if placed and (pixels := self._windows[placed.window.id]).image is not None:
                add(placed.window.id, pixels.image, placed.place, pixels.is_opaque, placed is base)
        if cursor:
            add(_POINTER_LAYER, np.array(cursor.pixels, np.uint32).reshape(cursor.size[::-1]), cursor.place, False)
            self._damage[_POINTER_LAYER] = Rect(0, 0, *cursor.size)
        damage = {
            layer: PixelRect(x, y, min(width, image.shape[1] - x), min(height, image.shape[0] - y))
            for layer, (x, y, width, height) in self._damage.items()
            if (image := images.get(layer)) is not None
        }
        self._damage = {}
        return self._encoder.update(stack._replace(layers=tuple(layers)), images, damage)

    def close(self) -> None:
        self._reader.close()
