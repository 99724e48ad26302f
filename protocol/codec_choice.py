"""Chooses a compressor for each kind of data, by trying the candidates now and then."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from glwall.protocol.codecs import Compressor, Method
from glwall.protocol.delta_library import Bytes

ASSUMED_BYTES_PER_SECOND = 125e6  # until the link has been measured
CPU_SECONDS_PER_WIRE_BYTE = 5e-9  # to seal, send, receive and open it
# A second on the link counts for more than a second of CPU: it delays every node, and loss makes it longer.
LINK_WEIGHT = 12
BOUND_LINK_WEIGHT = 48  # while frames wait for the link, the CPU is idle anyway
BINDING_WAIT = 0.3e-3  # seconds a frame
DECOMPRESSION_SHARE = 0.4  # of the time to compress
LEAST_SAVING = 0.03  # of the bytes, below which compressing is not worth any time

TRIAL_BYTES = 64 << 10
MOST_USES_BETWEEN_TRIALS = 128
MOST_BYTES_BETWEEN_TRIALS = 8 << 20


class LinkPrice:
    """What a byte on the wire costs, in seconds of CPU."""

    def __init__(self) -> None:
        self._rate = ASSUMED_BYTES_PER_SECOND
        self._waited = 0.0

    def observe(self, bytes_per_second: float | None, waited: float) -> None:
        self._rate = bytes_per_second or self._rate
        self._waited += (waited - self._waited) / 16

    @property
    def seconds_per_byte(self) -> float:
        weight = BOUND_LINK_WEIGHT if self._waited > BINDING_WAIT else LINK_WEIGHT
        return CPU_SECONDS_PER_WIRE_BYTE + weight / self._rate


@dataclass
class _Record:
    """How the candidates have done on one kind of data."""

    ratios: dict[Method, float] = field(default_factory=dict)
    seconds_per_byte: dict[Method, float] = field(default_factory=dict)
    best: Method | None = None
    interval: int = 1
    uses_left: int = 0
    bytes_left: int = 0

    def cheapest(self, price: float) -> Method:
        costs = {Method.STORED: price * (1 - LEAST_SAVING)}
        for method, ratio in self.ratios.items():
            costs[method] = price * ratio + self.seconds_per_byte[method] * (1 + DECOMPRESSION_SHARE)
        return min(costs, key=costs.__getitem__)


class CodecChooser:
    def __init__(self, candidates: Mapping[Method, Compressor], clock: Callable[[], float] = time.thread_time) -> None:
        self._candidates = candidates
        self._clock = clock
        self._records: dict[tuple[int, int], _Record] = {}
        self._price = 1.0  # so high that only size counts

    def set_price(self, seconds_per_byte: float) -> None:
        if 0.8 < seconds_per_byte / self._price < 1.25:
            return
        self._price = seconds_per_byte
        for record in self._records.values():
            record.best = record.cheapest(self._price)

    def compress(self, kind: int, data: memoryview) -> tuple[Method, Bytes]:
        size = len(data)
        # Set-up time weighs more on short data, so sizes are kept apart too.
        key = kind, size.bit_length() // 2
        record = self._records.get(key) or self._records.setdefault(key, _Record())
        record.uses_left -= 1
        record.bytes_left -= size
        tried = self._try_all(record, data) if record.uses_left <= 0 or record.bytes_left <= 0 else {}
        if record.best is None or record.best is Method.STORED:
            return Method.STORED, data
        packed = tried.get(record.best) or self._candidates[record.best].compress(data)
        if len(packed) >= size:
            record.uses_left = 0
            return Method.STORED, data
        return record.best, packed

    def _try_all(self, record: _Record, data: memoryview) -> dict[Method, Bytes]:
        """Returns what the candidates made of the data, unless they saw only a sample of it."""
        start = max(0, len(data) - TRIAL_BYTES) // 2
        sample = data[start : start + TRIAL_BYTES]
        results = {}
        for method, compressor in self._candidates.items():
            began = self._clock()
            results[method] = compressor.compress(sample)
            seconds, ratio = (self._clock() - began) / len(sample), len(results[method]) / len(sample)
            record.ratios[method] = (record.ratios.get(method, ratio) + ratio) / 2
            # A cold cache only ever slows a trial, so a faster one is believed at once.
            before = record.seconds_per_byte.get(method, seconds)
            record.seconds_per_byte[method] = min(seconds, before + (seconds - before) / 4)

        best = record.cheapest(self._price)
        record.interval = min(2 * record.interval, MOST_USES_BETWEEN_TRIALS) if best is record.best else 1
        record.best, record.uses_left, record.bytes_left = best, record.interval, MOST_BYTES_BETWEEN_TRIALS
        return results if len(sample) == len(data) else {}
