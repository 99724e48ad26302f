"""Which of the program's windows goes on the wall."""

# Toolkits try out the driver on a small window that they never map; SDL's is the largest.
MAX_PROBE_SIDE = 32


class WindowChoice:
    """A visible window beats a hidden one, then a larger a smaller; the one on the wall wins ties.

    Only a window that presents a frame can take over, so an idle one never freezes the wall from the background.
    """

    def __init__(self) -> None:
        self._current: tuple[int, int] | None = None
        self._rank = (False, 0)

    def shows(self, source: int, window: int, width: int, height: int, visible: bool) -> bool:
        """Takes note of a frame, and tells whether it goes on the wall."""
        rank = (visible, width * height)
        if not rank[1] or (not visible and width <= MAX_PROBE_SIDE and height <= MAX_PROBE_SIDE):
            self.window_gone(source, window)
            return False
        if self._current is None or self._current == (source, window) or rank > self._rank:
            self._current, self._rank = (source, window), rank
            return True
        return False

    def window_gone(self, source: int, window: int) -> None:
        if self._current == (source, window):
            self._current = None

    def source_gone(self, source: int) -> None:
        if self._current and self._current[0] == source:
            self._current = None
