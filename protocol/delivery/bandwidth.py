"""Tells whether the network is what holds a show back, for the choice of codec."""

from collections.abc import Callable, Mapping

_PERIOD_SECONDS = 0.1
_BOUND_SHARE = 0.25  # less waiting than this comes as easily from a busy CPU
_SUSPECT_SHARE = 0.1  # of a period in which the pipeline was full and the nodes idle, for any reason
_FORGOTTEN_RATE = 125e6
_RECOVERY = 1.1  # a period: a link that no longer binds may be faster than it seemed


def growth(before: Mapping[str, float], totals: Mapping[str, float]) -> list[float]:
    """Of each node's total. With no node there is one zero."""
    return [total - before.get(name, total) for name, total in totals.items()] or [0.0]


class BandwidthEstimator:
    """The link binds if the pipeline is full, even the busiest node has nothing to draw, and bytes are under way.

    That is so while a node waits for the rest of a message, or if a frame finds the last still queued for the link.
    Without this, a busy head node would pass for a slow link, and would spend yet more of its CPU on compression.
    """

    def __init__(self, now: float) -> None:
        self.bytes_per_second: float | None = None  # known only while the link is, or lately was, the limit
        self._waiting_share = 0.0
        self._period_began = self._last_report = now
        self._bytes = self._frames = self._queued_frames = 0
        self._suspects_link = True
        self._full_seconds = 0.0
        self._full_since: float | None = None
        self._starved_before: Mapping[str, float] = {}
        self._link_before: Mapping[str, float] = {}

    def count(self, size: int) -> None:
        self._bytes += size

    def count_frame(self, finds_queue: Callable[[], bool]) -> None:
        """`finds_queue` costs system calls, so it is asked only after a period that the link may have slowed."""
        self._frames += 1
        self._queued_frames += self._suspects_link and finds_queue()

    def set_full(self, full: bool, now: float) -> None:
        if self._full_since is not None:
            self._full_seconds += now - self._full_since
        self._full_since = now if full else None

    def is_due(self, now: float) -> bool:
        return now - self._period_began >= _PERIOD_SECONDS

    def end_period(self, starved_seconds: Mapping[str, float], link_seconds: Mapping[str, float], now: float) -> None:
        """The seconds are each node's totals for the show."""
        self.set_full(self._full_since is not None, now)
        elapsed = now - self._period_began
        idle = min(growth(self._starved_before, starved_seconds))
        self._suspects_link = min(self._full_seconds, idle) > _SUSPECT_SHARE * elapsed
        queued = elapsed * self._queued_frames / max(self._frames, 1)
        in_transit = max(queued, *growth(self._link_before, link_seconds))
        self._waiting_share = min(self._full_seconds, idle, in_transit) / elapsed
        rate = self._bytes / elapsed
        if self._waiting_share > _BOUND_SHARE and rate:
            self.bytes_per_second = (rate + (self.bytes_per_second or rate)) / 2
        else:
            self._waiting_share = 0.0
            if self.bytes_per_second is not None:
                recovered = max(rate, self.bytes_per_second * _RECOVERY)
                self.bytes_per_second = recovered if recovered < _FORGOTTEN_RATE else None
        self._period_began, self._full_seconds = now, 0.0
        self._bytes = self._frames = self._queued_frames = 0
        self._starved_before, self._link_before = starved_seconds, link_seconds

    def take_wait(self, now: float) -> float:
        """Seconds spent waiting for the network since the last call."""
        elapsed, self._last_report = now - self._last_report, now
        return self._waiting_share * elapsed
