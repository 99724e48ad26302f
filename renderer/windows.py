"""A node's windows, one for each screen. They have no GL context: the stage puts EGL surfaces on them."""

import ctypes
import os
from typing import Any

import glfw

from glwall.renderer.errors import RendererError
from glwall.wall.geometry import Arrangement, NodeLayout, Rect, Size
from glwall.wall.placement import Monitor, PlacementError, place_on_desktop, place_on_monitors

_DEFAULT_WALL_SEAM = 6


class WindowError(RendererError):
    """The windows cannot be opened."""


class Windows:
    """Use from one thread, and have one at a time in a process.

    A daemon's windows fill its monitors. Local ones form a miniature of the wall and leave the focus with the
    program; those of the default wall stay hidden until `follow` tells their size.
    """

    def __init__(self, node: str, layout: NodeLayout, local: bool) -> None:
        self._follows_window = layout.canvas is None
        self._damaged = False
        self._followed: Arrangement | None = None
        self._windows: list[Any] = []
        self._places: list[Rect] = []
        glfw.ERROR_REPORTING = "raise"
        try:
            glfw.init_hint(glfw.PLATFORM, glfw.PLATFORM_X11)
            glfw.init()
        except glfw.GLFWError:
            name = os.environ.get("DISPLAY")
            cause = f"cannot open the X display {name}" if name else "DISPLAY is not set"
            raise WindowError(f"{cause}; set DISPLAY to the screens' X display, or pass --headless") from None
        try:
            self._open(node, layout, local or self._follows_window)
        except (glfw.GLFWError, PlacementError) as error:
            glfw.terminate()
            raise WindowError(f"cannot open the windows: {error}") from None
        # Once a show runs, a window manager's refusal must not end it.
        glfw.ERROR_REPORTING = "log"
        self.display: int = glfw.get_x11_display()  # type: ignore[no-untyped-call]
        self.handles: list[int] = [glfw.get_x11_window(window) for window in self._windows]
        self._fileno: int = ctypes.CDLL("libX11.so.6").XConnectionNumber(ctypes.c_void_p(self.display))

    def _open(self, node: str, layout: NodeLayout, local: bool) -> None:
        monitors = [_describe(monitor) for monitor in glfw.get_monitors()]
        if not monitors:
            raise PlacementError("the display has no monitor")
        self._desktop = Rect(*glfw.get_monitor_workarea(glfw.get_primary_monitor()))
        if local:
            self._places = place_on_desktop(layout.arrange((64, 64)), self._desktop)
        else:
            self._places = place_on_monitors(layout, monitors)
        whole_monitors = dict(zip((monitor.area for monitor in monitors), glfw.get_monitors(), strict=True))

        glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
        for hint in (glfw.VISIBLE, glfw.DECORATED, glfw.RESIZABLE, glfw.FOCUSED, glfw.FOCUS_ON_SHOW, glfw.AUTO_ICONIFY):
            glfw.window_hint(hint, False)
        glfw.window_hint(glfw.FLOATING, not local)
        glfw.window_hint_string(glfw.X11_CLASS_NAME, "glwall")
        glfw.window_hint_string(glfw.X11_INSTANCE_NAME, "glwall")
        for index, place in enumerate(self._places):
            glfw.window_hint(glfw.POSITION_X, place.x)
            glfw.window_hint(glfw.POSITION_Y, place.y)
            # Only a full-screen window is sure to cover a desktop's panels.
            monitor = None if local else whole_monitors.get(place)
            window = glfw.create_window(place.width, place.height, f"glwall {node} {index + 1}", monitor, None)
            self._windows.append(window)
            glfw.set_window_refresh_callback(window, self._damage)
            glfw.set_framebuffer_size_callback(window, self._damage)
            if not local:
                glfw.set_input_mode(window, glfw.CURSOR, glfw.CURSOR_HIDDEN)
            if not self._follows_window:
                glfw.show_window(window)
        self._sizes = self._ask_sizes()

    def sizes(self) -> list[Size]:
        """As of the last `poll` or `follow`; costs no round trip to the X server."""
        return self._sizes

    def fileno(self) -> int:
        """Readable when `poll` has work. Xlib queues events too, so also call `poll` before going to sleep."""
        return self._fileno

    def poll(self) -> bool:
        """Handles events, and tells whether a window needs repainting."""
        glfw.poll_events()
        damaged, self._damaged = self._damaged, False
        if damaged:
            self._sizes = self._ask_sizes()
        return damaged

    def follow(self, arrangement: Arrangement) -> None:
        """Gives the default wall's windows the size of the program's. Does nothing on any other wall."""
        if not self._follows_window or arrangement == self._followed:
            return
        self._followed = arrangement
        self._places = place_on_desktop(arrangement, self._desktop, _DEFAULT_WALL_SEAM)
        for window, place in zip(self._windows, self._places, strict=True):
            glfw.set_window_size(window, place.width, place.height)
            glfw.set_window_pos(window, place.x, place.y)
            glfw.show_window(window)
        self._sizes = self._ask_sizes()

    def close(self) -> None:
        self._windows.clear()
        glfw.terminate()

    def _damage(self, *_event: object) -> None:
        self._damaged = True

    def _ask_sizes(self) -> list[Size]:
        return [glfw.get_framebuffer_size(window) for window in self._windows]


def _describe(monitor: Any) -> Monitor:
    x, y = glfw.get_monitor_pos(monitor)
    width, height = glfw.get_video_mode(monitor).size
    return Monitor(os.fsdecode(glfw.get_monitor_name(monitor)), Rect(x, y, width, height))
