"""The mouse and the keys, which change rank 0's view."""

import math
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import glfw
import numpy as np

from glwall.particles.colours import MAPS, Scale
from glwall.particles.share import Share
from glwall.particles.view import View, point

HELP = (
    "drag, arrows: orbit    wheel, + -: zoom    right drag: pan    r: reset    l: log    c: colours    f: front    "
    ", . space: time    b: box    x y z: move    v: values    [ ]: size    h: hide    q: quit"
)

_ARROWS = {glfw.KEY_LEFT: (1, 0), glfw.KEY_RIGHT: (-1, 0), glfw.KEY_UP: (0, -1), glfw.KEY_DOWN: (0, 1)}
_DEGREES_A_KEY, _DEGREES_A_WINDOW = 5, 180
_ZOOM, _GROWTH = 1.2, 1.25
_SECONDS_A_STEP = 0.25  # at least, while playing


class Controls:
    def __init__(self, window: Any, view: View, share: Share) -> None:
        self._window, self._view, self._share = window, view, share
        self._home = replace(view.camera)
        self._put_away = view.highlight  # what b and v bring back
        self._pointer = glfw.get_cursor_pos(window)
        self._stepped_at: float | None = None
        self._actions: dict[str, Callable[[], None]] = {
            **{key: partial(self._magnify, power) for key, power in {"+": 1, "=": 1, "-": -1}.items()},
            **{key: partial(self._step, change) for key, change in {",": -1, ".": 1}.items()},
            **{key: partial(self._resize_highlight, change) for key, change in {"[": -1, "]": 1}.items()},
            **{key: partial(self._move_box, key) for key in "xyzXYZ"},
            "l": partial(self._toggle, "is_log"),
            "h": partial(self._toggle, "shows_legend"),
            " ": partial(self._toggle, "is_playing"),
            "f": partial(self._toggle, "nearest_in_front"),
            "q": partial(glfw.set_window_should_close, window, True),
            "r": self._reset,
            "c": self._next_colours,
            "b": self._toggle_box,
            "v": self._toggle_values,
        }
        glfw.set_char_callback(window, self._on_character)  # not keys, which differ between keyboard layouts
        glfw.set_key_callback(window, self._on_key)
        glfw.set_cursor_pos_callback(window, self._on_motion)
        glfw.set_scroll_callback(window, lambda _window, _across, notches: self._magnify(notches))

    def update(self) -> None:
        """Once a frame. What was asked for just before quitting is still drawn, for a screenshot's sake."""
        before = deepcopy(self._view)
        glfw.poll_events()
        is_drawn = self._stepped_at is not None and self._view == before
        self._view.is_over = is_drawn and bool(glfw.window_should_close(self._window))
        width, height = glfw.get_framebuffer_size(self._window)
        self._view.size = max(width, 1), max(height, 1)
        if not self._view.is_playing or self._stepped_at is None:
            self._stepped_at = time.monotonic()
        elif time.monotonic() - self._stepped_at >= _SECONDS_A_STEP:
            self._stepped_at = time.monotonic()
            self._step(1)

    def _on_character(self, _window: Any, code: int) -> None:
        if action := self._actions.get(chr(code)) or self._actions.get(chr(code).lower()):
            action()

    def _on_key(self, window: Any, key: int, _scancode: int, action: int, _modifiers: int) -> None:
        if action != glfw.RELEASE and key in _ARROWS:
            self._view.camera.orbit(*(_DEGREES_A_KEY * way for way in _ARROWS[key]))
        elif action == glfw.PRESS and key == glfw.KEY_ESCAPE:
            glfw.set_window_should_close(window, True)

    def _on_motion(self, window: Any, x: float, y: float) -> None:
        side = max(1, min(glfw.get_window_size(window)))
        right, down = (x - self._pointer[0]) / side, (y - self._pointer[1]) / side
        self._pointer = x, y
        if glfw.get_mouse_button(window, glfw.MOUSE_BUTTON_LEFT):
            self._view.camera.orbit(-_DEGREES_A_WINDOW * right, _DEGREES_A_WINDOW * down)
        elif glfw.get_mouse_button(window, glfw.MOUSE_BUTTON_RIGHT):
            self._view.camera.pan(-right, down)

    def _magnify(self, power: float) -> None:
        self._view.camera.magnify(_ZOOM**power)

    def _step(self, change: int) -> None:
        self._view.step = (self._view.step + change) % self._share.step_count

    def _toggle(self, setting: str) -> None:
        setattr(self._view, setting, not getattr(self._view, setting))

    def _reset(self) -> None:
        self._view.camera = replace(self._home)

    def _next_colours(self) -> None:
        names = list(MAPS)
        self._view.colours = names[(names.index(self._view.colours) + 1) % len(names)]

    def _toggle_box(self) -> None:
        camera, shown = self._view.camera, self._view.highlight.box
        middle, half = np.array(camera.target), camera.radius / camera.zoom / 5
        box = None if shown else self._put_away.box or (point(middle - half), point(middle + half))
        self._view.highlight, self._put_away = (
            replace(self._view.highlight, box=box),
            replace(self._put_away, box=shown),
        )

    def _toggle_values(self) -> None:
        shown = self._view.highlight.values
        values = None if shown else self._put_away.values or (self._scale().value_at(0.6), math.inf)
        self._view.highlight = replace(self._view.highlight, values=values)
        self._put_away = replace(self._put_away, values=shown)

    def _move_box(self, key: str) -> None:
        if self._view.highlight.box:
            box, axis = np.array(self._view.highlight.box), "xyz".index(key.lower())
            box[:, axis] += (box[1, axis] - box[0, axis]) / (4 if key.islower() else -4)
            self._view.highlight = replace(self._view.highlight, box=(point(box[0]), point(box[1])))

    def _resize_highlight(self, change: int) -> None:
        """Scales the box, or without one moves the low end of the values."""
        highlight = self._view.highlight
        if highlight.box:
            middle = np.mean(highlight.box, axis=0)
            box = middle + (highlight.box - middle) * _GROWTH**change
            self._view.highlight = replace(highlight, box=(point(box[0]), point(box[1])))
        elif highlight.values:
            scale, (low, high) = self._scale(), highlight.values
            low = scale.value_at(scale.place_of(low) - change / 20)
            self._view.highlight = replace(highlight, values=(min(low, high), high))

    def _scale(self) -> Scale:
        return self._share.scale(self._view)
