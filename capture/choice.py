"""Which of the program's windows goes on the wall."""

from dataclasses import dataclass

# Toolkits try out the driver on a small window that they never map; SDL's is the largest.
MAX_PROBE_SIDE = 32

# What it takes to succeed a window that has stopped presenting. Anything smaller is taken for one of its tool windows.
SUCCESSION_SECONDS = 2.0
SUCCESSION_FRAMES = 5
SUCCESSION_SHARE = 0.25  # of its area

_Window = tuple[int, int]  # source, window


@dataclass
class _Claim:
    since: float
    frames: int = 0


class WindowChoice:
    """A visible window beats a hidden one, then a larger a smaller; the one on the wall wins ties.

    Only a window that presents a frame can take over, so an idle one never freezes the wall from the background.
    The one on the wall gives way if it stops presenting while a window of comparable size goes on. If it then
    presents again it has shown that it merely pauses, and never gives way like that again, so the wall cannot flap.
    """

    def __init__(self) -> None:
        self._current: _Window | None = None
        self._rank = (False, 0)
        self._claims: dict[_Window, _Claim] = {}  # made since the current window's last frame
        self._succeeded: set[_Window] = set()

    def shows(self, source: int, window: int, width: int, height: int, visible: bool, now: float) -> bool:
        """Takes note of a frame, and tells whether it goes on the wall."""
        key, rank = (source, window), (visible, width * height)
        if not rank[1] or (not visible and width <= MAX_PROBE_SIDE and height <= MAX_PROBE_SIDE):
            self.window_gone(source, window)
            return False
        if self._current is not None and self._current != key and rank <= self._rank:
            if not self._claim(key, rank, now):
                return False
            self._succeeded.add(self._current)
        self._current, self._rank = key, rank
        self._claims.clear()
        return True

    def window_gone(self, source: int, window: int) -> None:
        self._claims.pop((source, window), None)
        self._succeeded.discard((source, window))
        if self._current == (source, window):
            self._current = None

    def source_gone(self, source: int) -> None:
        for key in (self._current, *self._claims, *self._succeeded):
            if key and key[0] == source:
                self.window_gone(*key)

    def _claim(self, key: _Window, rank: tuple[bool, int], now: float) -> bool:
        visible, area = rank
        if not visible or area <= SUCCESSION_SHARE * self._rank[1] or self._current in self._succeeded:
            return False
        claim = self._claims.setdefault(key, _Claim(now))
        claim.frames += 1
        return claim.frames >= SUCCESSION_FRAMES and now - claim.since >= SUCCESSION_SECONDS
