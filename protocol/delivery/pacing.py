"""How fast to multicast.

A full send buffer already holds the head node to the speed of its own link. Pacing is for a slower link further on,
which shows only as loss. So does a noisy one, where slowing down is of no use. The pacer tells them apart by trying:
it slows down, and if the loss stays, takes that much loss as the background and speeds up again.
"""

from collections import Counter
from collections.abc import Hashable

FASTEST = 1250e6  # bytes a second: 10 Gbit/s
SLOWEST = 8e6  # somewhat under 100 Mbit/s

_BURST_SECONDS = 0.002  # event loops wake to the millisecond
_TRIAL_DATAGRAMS = 1000
_TRIAL_LOSSES = 300
_TOLERATED_LOSS = 0.10  # above the background
_WORST_BACKGROUND = 0.4
_GROWTH = 1.12


class Pacer:
    """Each rate gets a trial: a range of blocks, judged by its unluckiest node once all nodes have them."""

    def __init__(self) -> None:
        self.rate = FASTEST
        self.ready_at = 0.0
        self._background = 0.0
        self._before_cut: tuple[float, float] | None = None  # rate and loss
        self._busy_since: float | None = None
        self._begin_trial()

    def _begin_trial(self) -> None:
        self._blocks = range(0)
        self._is_full = False
        self._datagrams = self._bytes = 0
        self._busy_seconds = 0.0
        self._losses: Counter[Hashable] = Counter()

    def allowance(self, now: float) -> float:
        """The bytes that may leave at once."""
        return min(now - self.ready_at, _BURST_SECONDS) * self.rate

    def sent(self, block: int, size: int, datagrams: int, now: float) -> None:
        self.ready_at = max(self.ready_at, now - _BURST_SECONDS) + size / self.rate
        if self._is_full:
            return
        self._blocks = range(self._blocks.start if self._blocks else block, block + 1)
        self._datagrams += datagrams
        self._bytes += size
        self._is_full = self._datagrams >= _TRIAL_DATAGRAMS
        if self._busy_since is None:
            self._busy_since = now

    def lost(self, node: Hashable, block: int, datagrams: int) -> None:
        if block in self._blocks:
            self._losses[node] += datagrams
            self._is_full |= self._losses[node] >= _TRIAL_LOSSES

    def settled(self, next_block: int, now: float) -> None:
        """Every node has all blocks before `next_block`."""
        if self._busy_since is None or next_block < self._blocks.stop:
            return
        self._busy_seconds += now - self._busy_since
        self._busy_since = None
        if self._is_full:
            self._judge()
            self._begin_trial()

    def _judge(self) -> None:
        # A node that hears nothing at all is cut off, not congested.
        loss = max((lost for lost in self._losses.values() if lost < self._datagrams), default=0) / self._datagrams
        before_cut, self._before_cut = self._before_cut, None
        if loss <= self._background + _TOLERATED_LOSS:
            self._background = min(self._background, (3 * self._background + loss) / 4)
            self.rate = min(FASTEST, self.rate * _GROWTH)
        elif before_cut is not None and 0.75 * before_cut[1] < loss < _WORST_BACKGROUND:
            self._background, self.rate = loss, before_cut[0]
        else:
            self._before_cut = self.rate, loss
            achieved = self._bytes / max(self._busy_seconds, 1e-6)
            self.rate = max(SLOWEST, 0.85 * min(self.rate * (1 - loss), achieved))
