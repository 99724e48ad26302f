"""Chooses a compressor for each kind of data, by trying the candidates now and then."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from glwall.protocol.codec.buffers import Bytes, Spread, one_by_one
from glwall.protocol.codec.codecs import Compressor, Method

ASSUMED_BYTES_PER_SECOND = 125e6  # until the link has been measured
CPU_SECONDS_PER_WIRE_BYTE = 5e-9  # to seal, send, receive and open it
# A second on the link counts for more than a second of CPU: it delays every node, and loss makes it longer.
LINK_WEIGHT = 5
BOUND_LINK_WEIGHT = 48  # while frames wait for the link, the CPU is idle anyway
BINDING_WAIT = 0.3e-3  # seconds a frame
LEAST_SAVING = 0.03  # of the bytes, below which compressing is not worth any time

# Seconds to compress and decompress, for each use and for each byte, on a 2 GHz Xeon. Timing the trials instead
# would make a show's traffic depend on whatever else the head node is doing.
CPU_SECONDS = {
    Method.NARROW: (10e-6, 1.8e-9),
    Method.LZ4: (10e-6, 3e-9),
    Method.LZO: (10e-6, 5e-9),
    Method.HUFFMAN: (35e-6, 6e-9),
    Method.ZSTD: (35e-6, 8e-9),
    Method.ZLIB: (35e-6, 30e-9),
}

SMALLEST_COMPRESSED = 128
# A shorter body is compressed in one call, with a kind of its own: each further call costs more than it saves.
SMALLEST_IN_SECTIONS = 32 << 10
_WHOLE_BODY = -1
# These keep no statistics, so unlike data does not disturb them, and neighbouring sections can share one call.
_JOINABLE = frozenset({Method.STORED, Method.NARROW, Method.LZ4})

LONGEST_STRETCH = 640 << 10  # longer ones are cut, so that threads can share them

TRIAL_BYTES = 64 << 10
CLOSE_CALL = 1.15  # a new winner by less than this is no reason to try sooner
MOST_USES_BETWEEN_TRIALS = 256
MOST_BYTES_BETWEEN_TRIALS = 16 << 20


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

    size: int
    ratios: dict[Method, float] = field(default_factory=dict)
    best: Method = Method.STORED
    interval: int = 1
    uses_left: int = 0
    bytes_left: int = 0

    def cheapest(self, price: float) -> Method:
        costs = self.costs(price)
        return min(costs, key=costs.__getitem__)

    def costs(self, price: float) -> dict[Method, float]:
        costs = {Method.STORED: price * (1 - LEAST_SAVING)}
        for method, ratio in self.ratios.items():
            each_use, each_byte = CPU_SECONDS[method]
            costs[method] = price * ratio + each_byte + each_use / self.size
        return costs


# Its start, end and method; its record, unless it is several sections; its result, if a trial has made that.
_Stretch = tuple[int, int, Method, _Record | None, Bytes | None]


def _cut(stretch: _Stretch) -> list[_Stretch]:
    start, end, method, record, _ = stretch
    if end - start <= LONGEST_STRETCH:
        return [stretch]
    parts = -(-(end - start) // LONGEST_STRETCH)
    cuts = [start + (end - start) * part // parts for part in range(parts + 1)]
    return [(first, last, method, record, None) for first, last in pairwise(cuts)]


class CodecChooser:
    def __init__(self, candidates: Mapping[Method, Compressor]) -> None:
        self._candidates = candidates
        self._records: dict[tuple[int, int], _Record] = {}
        self._price = 1.0  # so high that only size counts

    def set_price(self, seconds_per_byte: float) -> None:
        if 0.8 < seconds_per_byte / self._price < 1.25:
            return
        self._price = seconds_per_byte
        for record in self._records.values():
            record.best = record.cheapest(self._price)

    def compress_sections(
        self, body: memoryview, sections: Iterable[tuple[int, int]], spread: Spread = one_by_one
    ) -> list[tuple[int, int, Method, Bytes]]:
        """Takes each section's kind and end. Gives the start, end, method and result of each stretch that shrinks."""
        stretches = self._plan(body, sections if len(body) >= SMALLEST_IN_SECTIONS else [(_WHOLE_BODY, len(body))])
        if len(body) > LONGEST_STRETCH:
            stretches = [part for stretch in stretches for part in _cut(stretch)]
        candidates = self._candidates

        def compress(stretch: _Stretch) -> Bytes:
            start, end, method, _, tried = stretch
            return tried or candidates[method].compress(body[start:end])

        results = []
        for (start, end, method, record, _), packed in zip(stretches, spread(compress, stretches), strict=True):
            if len(packed) < end - start:
                results.append((start, end, method, packed))
            else:
                for each in [record] if record else self._records.values():
                    each.uses_left *= each.best is not method
        return results

    def _plan(self, body: memoryview, sections: Iterable[tuple[int, int]]) -> list[_Stretch]:
        """The stretches that are not to be stored."""
        stored, records = Method.STORED, self._records
        stretches: list[_Stretch] = []
        joined_method, joined_from, start = stored, 0, 0
        for kind, end in sections:
            size = end - start
            if size >= SMALLEST_COMPRESSED:
                # Set-up time weighs more on short data, so sizes are kept apart too.
                key = kind, size.bit_length() // 2
                record = records.get(key) or records.setdefault(key, _Record(size))
                record.uses_left -= 1
                record.bytes_left -= size
                is_due = record.uses_left <= 0 or record.bytes_left <= 0
                tried = self._try_all(record, body[start:end]) if is_due else None
                best = record.best
                method = best if best in _JOINABLE and not is_due else stored
                if method is not joined_method:
                    if joined_method is not stored:
                        stretches.append((joined_from, start, joined_method, None, None))
                    joined_method, joined_from = method, start
                if method is not best:
                    stretches.append((start, end, best, record, tried))
            start = end
        if joined_method is not stored:
            stretches.append((joined_from, start, joined_method, None, None))
        return stretches

    def _try_all(self, record: _Record, data: memoryview) -> Bytes | None:
        """Returns what the winner made of the data, unless it saw only a sample."""
        start = max(0, len(data) - TRIAL_BYTES) // 2
        sample = data[start : start + TRIAL_BYTES]
        results, is_first = {}, not record.ratios
        for method, compressor in self._candidates.items():
            results[method] = compressor.compress(sample)
            ratio = len(results[method]) / len(sample)
            record.ratios[method] = (record.ratios.get(method, ratio) + ratio) / 2
        record.size = (record.size + len(data)) // 2

        costs = record.costs(self._price)
        best = min(costs, key=costs.__getitem__)
        is_steady = costs[record.best] <= CLOSE_CALL * costs[best] and not is_first
        record.interval = min(2 * record.interval, MOST_USES_BETWEEN_TRIALS) if is_steady else 1
        record.best, record.uses_left, record.bytes_left = best, record.interval, MOST_BYTES_BETWEEN_TRIALS
        return results.get(best) if len(sample) == len(data) else None
