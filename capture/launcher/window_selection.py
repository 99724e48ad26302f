"""Which of the program's windows goes on the wall."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from glwall.capture.launcher.x_windows import Role, XWindows
from glwall.wall.problems import quote

# Toolkits try out the driver on a small window that they never map; SDL's is the largest.
MAX_PROBE_SIDE = 32

# A window with no hints is taken for a splash screen if it has presented no more than this, or has fallen silent.
_SPLASH_FRAMES = 2
_SPLASH_SILENCE_SECONDS = 2.0
_OPENED_TOGETHER_SECONDS = 1.0
_TOOL_SHARE = 0.25  # of the main window's area

_SECONDS_BETWEEN_LOOKS = 0.2  # at the X server
_SECONDS_TO_REPORT = 1.0  # two windows may overlap for a moment as one follows the other
_MOST_REPORTS = 20
_MOST_HIDDEN = 16

_Key = tuple[int, int]  # source, window


@dataclass
class _Window:
    source: int
    x_window: int
    first_frame_at: float
    last_frame_at: float = 0.0
    frames: int = 0
    width: int = 0
    height: int = 0
    visible: bool = False
    role: Role | None = None  # asked for when it first has a rival
    kept_off_since: float = inf
    is_reported: bool = False
    was_hidden_on_wall: bool = False
    was_taken_for_splash: bool = False
    is_no_splash: bool = False

    @property
    def area(self) -> int:
        return self.width * self.height


class WindowChoice:
    """A main window keeps the wall for as long as it is on the screen. docs/commands.md has the rules.

    Only a window that presents a frame can take over. X is asked nothing while there is only one.
    """

    def __init__(
        self, x_windows: XWindows, report: Callable[[str], None], is_layer: Callable[[int], bool] = lambda _: False
    ) -> None:
        """`is_layer` tells whether a top-level window is shown as pixels."""
        self._is_layer = is_layer
        self._x = x_windows
        self._report = report
        self._windows: dict[_Key, _Window] = {}
        self._hidden: dict[_Key, _Window] = {}  # were on the wall; the shim does not tell hidden from destroyed
        self._holder: _Window | None = None
        self._look_at = 0.0
        self._reports: set[str] = set()

    def shows(
        self, source: int, number: int, width: int, height: int, visible: bool, now: float, x_window: int = 0
    ) -> bool:
        """Takes note of a frame, and tells whether it goes on the wall."""
        key = source, number
        if not width * height or (not visible and width <= MAX_PROBE_SIDE and height <= MAX_PROBE_SIDE):
            self.window_gone(source, number)
            return False
        if key not in self._windows:
            self._windows[key] = self._hidden.pop(key, _Window(source, x_window, now))
            self._look_at = now
        window = self._windows[key]
        if not visible:
            window.role = None  # hints are set before a window is mapped
        window.width, window.height, window.visible = width, height, visible
        window.last_frame_at = now
        window.frames += 1
        if window is not self._holder:
            if not self._takes_over(window, now):
                window.kept_off_since = min(window.kept_off_since, now) if visible else inf
                return False
            self._holder = window
            window.kept_off_since = inf
        if visible:
            window.was_hidden_on_wall = False
        return True

    def window_gone(self, source: int, number: int) -> None:
        window = self._windows.pop((source, number), None)
        if window is None:
            return
        if window is self._holder:
            self._holder = None
            window.was_hidden_on_wall |= window.visible
        if window.was_hidden_on_wall:
            self._hidden[source, number] = window
        if len(self._hidden) > _MOST_HIDDEN:
            del self._hidden[next(iter(self._hidden))]

    def source_gone(self, source: int) -> None:
        for key in [key for key in self._windows if key[0] == source]:
            self.window_gone(*key)
        self._hidden = {key: window for key, window in self._hidden.items() if key[0] != source}

    def tend(self, now: float) -> None:
        """Sees to the windows that are kept off the wall, which may present no further frame unless they are asked."""
        waiting = [window for window in self._windows.values() if window.kept_off_since < inf]
        if not waiting:
            return
        self._look_for_holder(max(waiting, key=lambda window: window.last_frame_at), now)
        holder = self._holder
        for window in waiting:
            if holder is None or not holder.visible or self._splash_has_ended(holder, window, now):
                window.kept_off_since = inf
                self._x.expose(window.x_window)
            elif not window.is_reported and now - window.kept_off_since >= _SECONDS_TO_REPORT:
                self._report_kept_off(window, holder)

    def _takes_over(self, rival: _Window, now: float) -> bool:
        holder = self._holder
        if holder is None:
            return True
        if rival.visible and holder.visible:
            self._look_for_holder(rival, now)
            # X tells of the present, and this frame may be older: a program that ends closes its windows in turn.
            if not holder.visible and rival.kept_off_since < inf:
                return False
        if not (holder.visible and rival.visible):
            return (rival.visible, rival.area) > (holder.visible, holder.area)
        if self._role(holder).is_secondary != self._role(rival).is_secondary:
            return self._role(holder).is_secondary
        if rival.was_hidden_on_wall and rival.first_frame_at < holder.first_frame_at:
            return True
        if rival.source != holder.source:
            return False
        if self._share_top_level(holder, rival):
            return rival.area > holder.area
        if rival.was_taken_for_splash and rival.area > _TOOL_SHARE * holder.area:
            rival.is_no_splash = True
            rival.was_taken_for_splash = False
            return True
        if self._splash_has_ended(holder, rival, now):
            holder.was_taken_for_splash = rival.first_frame_at - holder.first_frame_at > _OPENED_TOGETHER_SECONDS
            return True
        return False

    def _splash_has_ended(self, holder: _Window, rival: _Window, now: float) -> bool:
        """For windows whose hints do not tell them apart."""
        if holder.is_no_splash or rival.source != holder.source or rival.area <= holder.area:
            return False
        if self._role(rival).is_secondary and not self._role(holder).is_secondary:
            return False
        return holder.frames <= _SPLASH_FRAMES or now - holder.last_frame_at >= _SPLASH_SILENCE_SECONDS

    def _look_for_holder(self, rival: _Window, now: float) -> None:
        """An idle process does not say that its window has left the screen."""
        holder = self._holder
        if holder is None or not holder.visible or not holder.x_window or now < self._look_at:
            return
        self._look_at = now + _SECONDS_BETWEEN_LOOKS
        # A server that knows neither window is not the one that the program uses.
        if not self._x.is_viewable(holder.x_window) and self._x.is_viewable(rival.x_window):
            holder.visible = False
            holder.was_hidden_on_wall = True

    def _role(self, window: _Window) -> Role:
        if window.role is None:
            window.role = self._x.role(window.x_window)
        return window.role

    def _share_top_level(self, one: _Window, other: _Window) -> bool:
        return self._role(one).top_level == self._role(other).top_level != 0

    def _report_kept_off(self, window: _Window, holder: _Window) -> None:
        window.is_reported = True
        if self._share_top_level(window, holder) or len(self._reports) == _MOST_REPORTS:
            return
        if self._is_layer(self._role(window).top_level):
            return
        name = self._name(window)
        if name not in self._reports:
            self._reports.add(name)
            self._report(
                f"{name} is kept off the wall, which shows {self._name(holder)}; "
                "GLWALL_WINDOW chooses a window by its title"
            )

    def _name(self, window: _Window) -> str:
        title = self._role(window).title
        return f"the window {quote(title)}" if title else f"an untitled window of {window.width}x{window.height}"
