"""All of a node's GL: replays the stream into each view, and shows the result. Use it from one thread."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import TYPE_CHECKING

from glwall.protocol.stream.capabilities import Capabilities
from glwall.renderer.errors import RendererError
from glwall.renderer.native.bindings import library
from glwall.renderer.native.probe import probe
from glwall.renderer.views.frusta import eye_views, eyes_of
from glwall.renderer.views.outputs import Outputs, open_gl, pack
from glwall.renderer.views.softness import Softness
from glwall.renderer.views.verification import Mismatch, Sample, judge
from glwall.renderer.views.view import ScreenCrop, View, read_crop
from glwall.wall.layout.framing import FRAMING_CUE, NO_MARGINS, Margins
from glwall.wall.layout.geometry import Arrangement, NodeLayout, Rect, Size, overlap
from glwall.wall.layout.pose import Pose

if TYPE_CHECKING:
    from glwall.renderer.views.layers import Layers
    from glwall.renderer.windows.windows import Windows


class NodeGlError(RendererError):
    """The node cannot draw at all; the message says why."""


class NodeGl:
    def __init__(self, windows: Windows | None) -> None:
        if reason := open_gl(windows):
            raise NodeGlError(f"it cannot start OpenGL: {reason.decode()}")
        self._windows = windows
        self._outputs: Outputs | None = None
        self._has_new_frame = False
        self._capabilities = probe()
        self._layout = NodeLayout()
        self._views: list[View] = []
        self._crops: list[tuple[ScreenCrop | None, ...]] = []  # with all layers
        self._gl_crops: dict[tuple[int, int], ScreenCrop | None] = {}  # by screen and eye
        self._layers: Layers | None = None
        self._frame: Rect | None = None  # what was last fitted to the wall, from the window's top left
        self._shows_gl = self._has_layers = False
        self._margins = self._found_view = NO_MARGINS
        self.view_news: Margins | None = None  # under GLWALL_SHOW=view: where that now lies, for the owner to take
        self._pose: Pose | None = None
        self._notices: list[str] = []
        self._faults: list[str] = []
        self._said: set[str] = set()
        self._samples: list[Sample] = []
        self._shown_window: Size | None = None
        self.softness = Softness()
        self.arrangement: Arrangement | None = None  # of the last frame shown
        self.compared = False  # whether the last chunk replayed was compared with the shadow's picture
        self.mismatch: Mismatch | None = None  # in that chunk

    @property
    def layout(self) -> NodeLayout:
        return self._layout

    @property
    def views(self) -> list[View]:
        return self._views

    def capabilities(self) -> Capabilities:
        return self._capabilities

    def begin(self, layout: NodeLayout) -> None:
        """Takes up a layout. Whatever was replayed or shown under an earlier one is gone."""
        side = library.glwall_longest_side() - 1  # a view may grow by a pixel
        if any(max(screen[2:]) > side for screen in layout.screens):
            raise NodeGlError(f"a screen is longer than the {side} pixels that its driver can draw")
        for view in self._views:
            view.close()
        self._layout = layout
        self._shown_window = self.arrangement = self._frame = None
        self._drop_layers()
        self._crops = [(None,) * len(eyes_of(layout, index)) for index in range(layout.screen_count)]
        self._views = [
            View(each, self.notice, self._samples.append, self.softness)
            for each in eye_views(layout, side)
            if not layout.at or any(overlap(layout.at, layout.screens[index]) for index in each.screens)
        ]
        self._follow_pose()
        self._reframe(self._margins)
        if self._outputs is not None:
            self._outputs.close()
        self._outputs = Outputs(layout, self._windows, self.notice) if self._windows else None

    def idle(self, node: str, address: str) -> None:
        """After `begin`: until the first frame, `present` shows who the screens are."""
        if self._outputs is not None:
            self._outputs.idle(node, address)

    def cue(self, name: str, payload: bytes) -> bool:
        """Takes a value from the head node, between frames. Tells whether the last frame must be presented again."""
        if name == "pose":
            try:
                self._pose = Pose.from_bytes(payload)
            except ValueError as error:
                self.notice(f"head tracking, as {error}")
            self._follow_pose()
        elif name == FRAMING_CUE and (margins := Margins.unpack(payload)) != self._margins:
            self._reframe(margins)
        return name == "pointer" and self._outputs is not None and self._outputs.point(payload)

    def soften(self, keys: Iterable[int]) -> None:
        """Between frames. The passes stay soft for the rest of the show, under later layouts too."""
        new_keys = set(keys) - self.softness.softened
        self.softness.softened |= new_keys
        for view in self._views:
            view.soften(new_keys)

    def parts(self, index: int) -> tuple[ScreenCrop | None, ...]:
        """A screen's share of the last frame shown: one crop, or the left eye's and the right's. None is black."""
        return self._crops[index]

    def replay(self, source: int, records: memoryview, show: bool) -> None:
        """Draws a chunk of one process's stream. With `show`, the frame that ends it becomes the one to present."""
        self.compared, self.mismatch = False, None
        if not records:
            return
        address = ctypes.addressof(ctypes.c_char.from_buffer(records))
        for view in self._views:
            view.replay(source, address, records.nbytes, show)
        if self._samples:  # a chunk ends after each thing to verify
            self.judge_samples()
        self._has_new_frame |= show
        if show and (window := self._views[0].shown_window()) != self._shown_window and window:
            self._show_gl(window)
        if show and self._layout.finds_view and self._shown_window:
            self._find_view(source, self._shown_window)

    def take_layers(self, payload: bytes | memoryview) -> bool:
        """A piece of a layer update. Tells whether the picture has changed."""
        if self._layers is None:
            from glwall.renderer.views.layers import Layers  # only here, as numpy is slow to load

            self._layers = Layers(self.notice)
        if not self._layers.take(payload):
            return False
        if not (stack := self._layers.stack).has_gl:
            self._shown_window, self._shows_gl, self._has_new_frame = None, False, True
            self._frame, self.arrangement = Rect(0, 0, *stack.window), self._layout.arrange(stack.window)
            self._gl_crops = {}
        self._compose()
        return self._frame is not None

    def judge_samples(self) -> None:
        if self._samples:
            self.compared, self.mismatch = judge(self._samples)
            self._samples.clear()

    def expect_pixels(self, window: Size) -> None:
        """In place of `replay`: the frame to present is of such a window, and will be written into the views."""
        self._has_new_frame = True
        if window != self._shown_window:
            for view in self._views:
                view.shape(window)
            self._show_gl(window)

    def finish(self) -> None:
        """After each frame."""
        if self._has_layers and self._shows_gl:
            self._compose()
        library.glwall_finish()

    def present(self) -> None:
        """Flips the windows to the last frame shown, or to black before the first."""
        if self._outputs is not None:
            for index, crops in enumerate(self._crops):
                self._outputs.show(index, crops, self.arrangement)
            self._outputs.flip(self._has_new_frame)
        self._has_new_frame = False
        if self._windows is not None and self._windows.take_resizing():
            self.present()  # a driver may learn a window's new size only at a swap

    def end_source(self, source: int) -> None:
        for view in self._views:
            view.end_source(source)

    def end_sources(self) -> None:
        for view in self._views:
            view.end_sources()

    def pictures(self) -> list[tuple[Rect, bytes]]:
        """Each screen's part of the last frame shown, in RGB with the top row first."""
        if (arrangement := self.arrangement) is None:
            return []
        return [
            (screen, pack(self._layout, i, [read_crop(crop, screen[2:]) for crop in self._crops[i]]).tobytes())
            for i, screen in enumerate(arrangement.screens)
        ]

    def shows_wrong_guess(self) -> bool:
        return bool(self._layout.outputs) and any(view.shows_wrong_guess() for view in self._views)

    def take_notices(self) -> list[str]:
        """What this node could not do since the last call, each thing once."""
        notices, self._notices = self._notices, []
        return notices

    def take_faults(self) -> list[str]:
        """Why this node's own picture is wrong, each cause once."""
        if library.glwall_take_shortage():
            self.fault("its driver ran out of memory, so its picture may be wrong")
        faults, self._faults = self._faults, []
        return faults

    def fault(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._faults.append(text)

    def _follow_pose(self) -> None:
        for view in self._views:
            view.follow(self._pose)

    def _reframe(self, margins: Margins) -> None:
        """The last frame stays as it was drawn."""
        self._margins, self._shown_window = margins, None
        for view in self._views:
            view.frame(margins)

    def _find_view(self, source: int, window: Size) -> None:
        if (found := self._views[0].find_view(source, window)) is not None and found != self._found_view:
            self._found_view = self.view_news = found

    def _show_gl(self, window: Size) -> None:
        self._shown_window, self._shows_gl = window, True
        self._frame = self._margins.frame(window)
        self.arrangement = self._layout.arrange(self._frame[2:])
        self._gl_crops = {
            (index, view.eye_view.eye): view.crop(place, window)
            for view in self._views
            for index, place in view.eye_view.screens.items()
        }
        self._compose()

    def _compose(self) -> None:
        """Layers that were made for a picture with GL do not go with one that has none, nor the other way."""
        layers, screens = self._layers, range(self._layout.screen_count)
        crops = {(i, eye): self._gl_crops.get((i, eye)) for i in screens for eye in eyes_of(self._layout, i)}
        self._has_layers = bool(layers and layers.stack.layers and layers.stack.has_gl == self._shows_gl)
        if layers and self._has_layers and self._frame:
            for view in self._views:
                layers.compose(view.eye_view, self._frame, crops)
        self._crops = [tuple(crops[i, eye] for eye in eyes_of(self._layout, i)) for i in screens]

    def _drop_layers(self) -> None:
        if self._layers is not None:
            self._layers.close()
        self._layers, self._gl_crops = None, {}
        self._shows_gl = self._has_layers = False

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._notices.append(text)
