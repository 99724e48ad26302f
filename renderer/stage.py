"""All of a node's GL: replays the stream into each view, and shows the result. Use it from one thread."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING

from glwall.protocol.capabilities import Capabilities
from glwall.renderer.errors import RendererError
from glwall.renderer.native import library
from glwall.renderer.probe import probe
from glwall.renderer.verification import Mismatch, Sample, judge
from glwall.renderer.view import View
from glwall.wall.geometry import Arrangement, NodeLayout, Rect, Size

if TYPE_CHECKING:
    from glwall.renderer.windows import Windows


class StageError(RendererError):
    """The node cannot draw at all; the message says why."""


class Stage:
    def __init__(self, windows: Windows | None) -> None:
        display, handles = (windows.display, windows.handles) if windows else (None, [])
        if reason := library.glwall_open(display, (ctypes.c_ulong * len(handles))(*handles), len(handles)):
            raise StageError(f"it cannot start OpenGL: {reason.decode()}")
        self._windows = windows
        self._capabilities = probe()
        self._layout = NodeLayout()
        self._views: list[View] = []
        self._notices: list[str] = []
        self._said: set[str] = set()
        self._samples: list[Sample] = []
        self._shown_window: Size | None = None
        self.arrangement: Arrangement | None = None  # of the last frame shown
        self.compared = False  # whether the last chunk replayed was compared with the shadow's picture
        self.mismatch: Mismatch | None = None  # in that chunk

    def capabilities(self) -> Capabilities:
        return self._capabilities

    def begin(self, layout: NodeLayout) -> None:
        side = library.glwall_longest_side() - 1  # a view may grow by a pixel
        if any(max(screen[2:]) > side for screen in layout.screens):
            raise StageError(f"a screen is longer than the {side} pixels that its driver can draw")
        self._layout = layout
        self._views = [View(layout, group, self._notice, self._samples.append) for group in layout.groups(side)]

    def replay(self, source: int, records: memoryview, show: bool) -> None:
        """Draws a chunk of one process's stream. With `show`, the frame that ends it becomes the one to present."""
        self.compared, self.mismatch = False, None
        if not records:
            return
        address = ctypes.addressof(ctypes.c_char.from_buffer(records))
        for view in self._views:
            view.replay(source, address, records.nbytes, show)
        if self._samples:  # a chunk ends after each thing to verify
            self.compared, self.mismatch = judge(self._samples)
            self._samples.clear()
        if show and (window := self._views[0].shown_window()) != self._shown_window and window:
            self._shown_window, self.arrangement = window, self._layout.arrange(window)

    def finish(self) -> None:
        library.glwall_finish()

    def present(self) -> None:
        """Flips the windows to the last frame shown, or to black before the first."""
        if self._windows is not None:
            sizes = self._windows.sizes()
            for view in self._views:
                for index in view.screens:
                    view.show(index, self.arrangement, sizes[index])

    def end_source(self, source: int) -> None:
        for view in self._views:
            view.end_source(source)

    def pictures(self) -> list[tuple[Rect, bytes]]:
        """Each screen's part of the last frame shown, in RGB with the top row first."""
        if (arrangement := self.arrangement) is None:
            return []
        views = {index: view for view in self._views for index in view.screens}
        return [(screen, views[i].picture(i, arrangement).tobytes()) for i, screen in enumerate(arrangement.screens)]

    def take_notices(self) -> list[str]:
        """What this node could not do since the last call, each thing once."""
        notices, self._notices = self._notices, []
        return notices

    def _notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._notices.append(text)
