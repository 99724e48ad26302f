"""A node's windows, one for each screen. NodeGl brings the contexts that draw in them."""

import select
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import glfw

from glwall.renderer.errors import RendererError
from glwall.renderer.native.bindings import library
from glwall.renderer.native.c_api import InputEvent
from glwall.renderer.windows.input import InputListener
from glwall.renderer.windows.monitor_watch import DisplayError, MonitorWatch
from glwall.renderer.windows.pinning import PinnedWindows
from glwall.renderer.windows.swap_group import SwapGroup
from glwall.wall.layout.geometry import Arrangement, NodeLayout, Rect, Size, overlap
from glwall.wall.layout.mapping import Locator
from glwall.wall.layout.monitors import Monitor
from glwall.wall.layout.outputs import Output, Stereo
from glwall.wall.layout.placement import Place, is_upright, place_on_desktop, place_on_monitors, wishes_of
from glwall.wall.layout.pointing import Action, Spot, screen_area
from glwall.wall.layout.regions import covered_pixels

if TYPE_CHECKING:
    from glwall.renderer.windows.shapes import WindowShapes

_DEFAULT_WALL_SEAM = 6
_UNSEEN = Rect(0, 0, 64, 64)  # a window that has never had a monitor


class WindowError(RendererError):
    """The windows cannot be opened."""


class Windows:
    """Use from one thread, and have one at a time in a process.

    A daemon's windows fill its monitors, and each is hidden while its monitor is off. Local ones form a miniature of
    the wall and leave the focus with the program; the default wall's stay hidden until `follow` tells their size.
    """

    def __init__(
        self, node: str, layout: NodeLayout, local: bool, known: Sequence[Monitor] = (), is_shared: bool = False
    ) -> None:
        """`known` are the monitors as the daemon's last windows saw them. Shared windows lie over other shows', and
        cover only `layout.at`, from `reveal` on."""
        self._is_shared = self._is_hidden = is_shared
        self._shapes: WindowShapes | None = None
        self.on_change: Callable[[], None] = lambda: None  # called when `facts` may have changed
        self.changes = 0  # how often `lit` or `upright` may have changed
        self._follows_window = layout.canvas is None
        self._local = local or self._follows_window
        self.notices: list[str] = []  # what these windows cannot do
        self.quad_buffered = _wants_quad_buffer(layout)
        self._listener: InputListener | None = None
        self._inputs: list[bytes] = []
        self._damaged = self._was_resized = False
        self._followed: Arrangement | None = None
        self._windows: list[Any] = []
        self._places: list[Place] = []
        self._pinned: PinnedWindows | None = None
        _start_glfw()
        self._watch = MonitorWatch(known)
        self.display: int = glfw.get_x11_display()  # type: ignore[no-untyped-call]
        try:
            self._open(node, layout, self._local)
        except (glfw.GLFWError, RendererError) as error:
            self._close_watches()
            glfw.terminate()
            raise WindowError(f"cannot open the windows: {error}") from None
        # Once a show runs, a window manager's refusal must not end it.
        glfw.ERROR_REPORTING = "log"
        self.handles: list[int] = [glfw.get_x11_window(window) for window in self._windows]
        self.drawables = [glfw.get_glx_window(window) for window in self._windows] if self.uses_glx else self.handles
        library.glwall_x11_sync(self.display)
        self._connections = select.epoll()
        self._connections.register(library.glwall_x11_descriptor(self.display), select.EPOLLIN)
        if self._pinned is not None:
            self._connections.register(self._watch, select.EPOLLIN)
            self._connections.register(self._pinned, select.EPOLLIN)
        if layout.takes_input and not self._follows_window:
            self._listener = InputListener(self.handles, self._locate)
            self._connections.register(self._listener, select.EPOLLIN)
            if not (local or is_shared):
                self._focus()

    @property
    def uses_glx(self) -> bool:
        return self.quad_buffered or self.swap_group is not None

    def _open(self, node: str, layout: NodeLayout, local: bool) -> None:
        if local:
            if not glfw.get_monitors():
                raise RendererError("the display has no monitor")
            self._desktop = Rect(*glfw.get_monitor_workarea(glfw.get_primary_monitor()))
        # GLFW would read the monitors at each change, and not survive an output that vanishes meanwhile.
        library.glwall_watch_monitors(self.display, False)
        self._settle(layout)
        self.swap_group = None if local else SwapGroup.find(self.display, self.notices.append)

        for hint in (glfw.VISIBLE, glfw.DECORATED, glfw.RESIZABLE, glfw.FOCUSED, glfw.FOCUS_ON_SHOW, glfw.AUTO_ICONIFY):
            glfw.window_hint(hint, False)
        for hint in (glfw.ALPHA_BITS, glfw.DEPTH_BITS, glfw.STENCIL_BITS):
            glfw.window_hint(hint, 0)
        glfw.window_hint(glfw.FLOATING, not local)
        glfw.window_hint_string(glfw.X11_CLASS_NAME, "glwall")
        glfw.window_hint_string(glfw.X11_INSTANCE_NAME, "glwall")
        for index, (area, _) in enumerate(self._places):
            window = self._create(f"glwall {node} {index + 1}", area or _UNSEEN)
            self._windows.append(window)
            glfw.set_window_refresh_callback(window, self._damage)
            glfw.set_framebuffer_size_callback(window, self._note_resizing)
            glfw.set_window_pos_callback(window, self._note_move)
            if not local:
                glfw.set_input_mode(window, glfw.CURSOR, glfw.CURSOR_HIDDEN)
        if self._is_shared:
            from glwall.renderer.windows import shapes  # only here, as Xlib is slow to load

            library.glwall_x11_sync(self.display)
            self._shapes = shapes.WindowShapes([glfw.get_x11_window(window) for window in self._windows])
        if not local:
            self._pinned = PinnedWindows(self.display, self._windows, are_managed=not self._is_shared)
        if not self._follows_window:
            self._move()
        if not local and not library.glwall_stay_awake(self.display):
            self.notices.append("keeping its screens from blanking, which needs libXss.so.1 and MIT-SCREEN-SAVER")
        self._sizes = self._ask_sizes()

    def _settle(self, layout: NodeLayout) -> None:
        monitors = self._watch.monitors
        if self._local:
            places = list(map(Place, place_on_desktop(layout.arrange((64, 64)), self._desktop)))
        else:
            places = place_on_monitors(layout, monitors)
        self._layout, self._places = layout, places
        self.changes += 1
        self.lit = [index for index, (area, _) in enumerate(places) if area and self._shows(index)]  # to be drawn in
        self.upright = [
            self._local or not area or is_upright(layout, index, area, monitors)
            for index, (area, _) in enumerate(places)
        ]
        if layout.takes_input:
            outputs = layout.outputs or [Output("", screen[2:]) for screen in layout.screens]
            self._locators = list(map(Locator, outputs, self.upright))

    def _shows(self, index: int) -> bool:
        at = self._layout.at if self._is_shared else None
        return not self._is_hidden and (at is None or overlap(at, self._layout.screens[index]) is not None)

    def reveal(self) -> None:
        """Just before the first frame. Until its swap, the screens keep the pixels that they have."""
        if self._is_hidden:
            self._is_hidden = False
            self._settle(self._layout)
            self._shape()

    def _shape(self) -> None:
        if self._shapes is None or self._is_hidden:
            return
        layout = self._layout
        outputs = layout.outputs or [Output("", screen[2:]) for screen in layout.screens]
        shapes: list[list[Rect] | None] = [None] * len(self._windows)
        for index, (area, _) in enumerate(self._places):
            if area and layout.at:
                rects = covered_pixels(layout.at, layout.screens[index], outputs[index], self.upright[index], area[2:])
                shapes[index] = None if rects == [area._replace(x=0, y=0)] else rects
        self._shapes.set(shapes)

    def _create(self, title: str, place: Rect) -> Any:
        glfw.window_hint(glfw.POSITION_X, place.x)
        glfw.window_hint(glfw.POSITION_Y, place.y)
        glfw.window_hint(glfw.CLIENT_API, glfw.OPENGL_API if self.uses_glx else glfw.NO_API)
        glfw.window_hint(glfw.STEREO, self.quad_buffered)
        try:
            return glfw.create_window(place.width, place.height, title, None, None)
        except glfw.GLFWError:
            if not self.quad_buffered or self._windows:
                raise
        self.quad_buffered = False
        self.notices.append("quad-buffer stereo, which its driver does not offer; the left eye is shown")
        return self._create(title, place)

    def sizes(self) -> list[Size]:
        """As of the last `poll` or `follow`; costs no round trip to the X server."""
        return self._sizes

    def facts(self) -> dict[str, object]:
        """What a daemon tells of its monitors."""
        wishes = zip(wishes_of(self._layout), self._places, strict=False)  # the default wall has no screens
        return {
            "monitors": [monitor._asdict() for monitor in self._watch.monitors],
            "x_screens": self._watch.x_screens,
            "awaited_monitors": [wish for wish, (area, _) in wishes if area is None],
            "monitor_faults": self.faults(),
        }

    def faults(self) -> list[str]:
        return [f"screen {index + 1}: {fault}" for index, (_, fault) in enumerate(self._places) if fault]

    def fileno(self) -> int:
        """Readable when `poll` has work. Xlib queues events too, so also call `poll` before going to sleep."""
        return self._connections.fileno()

    def poll(self) -> bool:
        """Handles events, and tells whether a window needs repainting."""
        if self._listener is not None:
            events = self._listener.read()
            self._inputs += (event.pack() for event in events)
            # Keys go to the show under the pointer.
            has_entered = not self._local and not self._listener.has_focus and any(event.spot for event in events)
            if has_entered or any(event.action is Action.PRESS for event in events):
                self._focus()
        if self._pinned is not None:
            if self._watch.poll():
                self._rearrange(self._layout)
                self._pinned.check_soon()
                self._damaged = True
            if self._pinned.poll() and self._listener is not None:
                self._focus()
        glfw.poll_events()
        damaged, self._damaged = self._damaged, False
        if damaged:
            self._sizes = self._ask_sizes()
        return damaged

    def take_resizing(self) -> bool:
        """Whether `poll` has found a window resized since the last call."""
        was_resized, self._was_resized = self._was_resized, False
        return was_resized

    def take_inputs(self) -> list[bytes]:
        """What `poll` has found for the head node."""
        inputs, self._inputs = self._inputs, []
        return inputs

    def follow(self, arrangement: Arrangement) -> None:
        """Gives the default wall's windows the size of the program's. Does nothing on any other wall."""
        if not self._follows_window or arrangement == self._followed:
            return
        self._followed = arrangement
        self._places = list(map(Place, place_on_desktop(arrangement, self._desktop, _DEFAULT_WALL_SEAM)))
        self._move()

    def adopt(self, layout: NodeLayout) -> bool:
        """Moves the windows to serve another layout. False if that takes other windows, and then nothing changes."""
        old, new = (
            (each.screen_count, each.canvas is None, each.takes_input, _wants_quad_buffer(each))
            for each in (self._layout, layout)
        )
        if old != new or self._follows_window:
            return old == new
        self._rearrange(layout)
        return True

    def close(self) -> None:
        if self._listener is not None:
            self._listener.close()
        self._close_watches()
        self._connections.close()
        self._windows.clear()
        glfw.terminate()

    def _close_watches(self) -> None:
        self._watch.close()
        if self._shapes is not None:
            self._shapes.close()
        if self._pinned is not None:
            self._pinned.close()

    def _rearrange(self, layout: NodeLayout) -> None:
        old_places, was_lit = self._places, self.lit
        self._settle(layout)
        if self._pinned is not None or self._places != old_places:
            self._move()
        self._shape()
        if self._listener is not None and self.lit[:1] != was_lit[:1]:
            self._focus()
        self.on_change()

    def _move(self) -> None:
        # Not all window managers know of defined monitors, and those fill the whole output.
        outputs = {
            each.area for each in self._watch.monitors if each.is_lit and not each.defined_as and each.has_number
        }
        for index, (window, (area, _)) in enumerate(zip(self._windows, self._places, strict=True)):
            if self._pinned is not None:
                self._pinned.pin(index, area, area in outputs)
            elif area:
                glfw.set_window_size(window, area.width, area.height)
                glfw.set_window_pos(window, area.x, area.y)
                glfw.show_window(window)
        self._sizes = self._ask_sizes()

    def _focus(self) -> None:
        if self._listener is not None:
            self._listener.has_focus = True
        if self.lit and not library.glwall_focus_unmanaged(self.display, self.handles[self.lit[0]]):
            glfw.focus_window(self._windows[self.lit[0]])

    def _locate(self, index: int, event: InputEvent) -> Spot | None:
        x, y = event.x, event.y
        if not _holds(Rect(0, 0, *self._sizes[index]), x, y):  # a drag reports to the window in which it began
            for other, (area, _) in enumerate(self._places):
                if area and _holds(area, event.x_root, event.y_root):
                    index, x, y = other, event.x_root - area.x, event.y_root - area.y
        width, height = self._sizes[index]
        point = self._locators[index].locate((x + 0.5) / width, (y + 0.5) / height)
        on_front, area = screen_area(self._layout, index, self._layout.screens[index])
        return point and Spot(on_front, area.x + point[0] * area.width, area.y + point[1] * area.height)

    def _damage(self, *_event: object) -> None:
        self._damaged = True

    def _note_resizing(self, *_event: object) -> None:
        self._was_resized = True
        self._damage()
        self._note_move()

    def _note_move(self, *_event: object) -> None:
        if self._pinned is not None:
            self._pinned.check_soon()

    def _ask_sizes(self) -> list[Size]:
        return [glfw.get_framebuffer_size(window) for window in self._windows]


def _start_glfw() -> None:
    glfw.ERROR_REPORTING = "raise"
    try:
        glfw.init_hint(glfw.PLATFORM, glfw.PLATFORM_X11)
        glfw.init()
    except glfw.GLFWError:
        raise DisplayError from None


def _wants_quad_buffer(layout: NodeLayout) -> bool:
    return any(output.stereo is Stereo.QUAD_BUFFER for output in layout.outputs)


def _holds(area: Rect, x: int, y: int) -> bool:
    return area.x <= x < area.right and area.y <= y < area.bottom
