"""How many frames the program may be ahead of the wall. Each one delays the wall's answer to input."""

from collections.abc import Mapping

from glwall.protocol.delivery.bandwidth import growth

SHORT_LEAD = 2
LONG_LEAD = 6  # all that the ring and the network hold

_PERIOD_SECONDS = 0.05
_QUICK_FPS = 150  # below this, a short lead covers the way through the launcher and the network
_IDLE_SHARE = 0.05


class Lead:
    """It is long only while frames are so quick that waiting for each would leave every node idle."""

    def __init__(self) -> None:
        self.frames = SHORT_LEAD
        self.due_at = 0.0
        self._began_at = 0.0
        self._drawn_before = 0
        self._starved_before: Mapping[str, float] = {}

    def review(self, drawn: int, starved_seconds: Mapping[str, float], now: float) -> None:
        """The frames that the wall has drawn and each node's time with nothing to draw are totals for the show."""
        elapsed = now - self._began_at
        idle = min(growth(self._starved_before, starved_seconds))
        is_quick = drawn - self._drawn_before >= _QUICK_FPS * elapsed
        self.frames = LONG_LEAD if is_quick and idle > _IDLE_SHARE * elapsed else SHORT_LEAD
        self._began_at, self._drawn_before, self._starved_before = now, drawn, starved_seconds
        self.due_at = now + _PERIOD_SECONDS
