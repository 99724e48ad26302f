"""From a particle's value to one of 256 levels, and from a level to a colour."""

import math
from dataclasses import dataclass

import numpy as np

from glwall.particles.loading import Survey
from glwall.particles.source import Array

LEVELS = 256

MAPS = {
    "ember": ["0d1440", "222f7d", "5b2f96", "b43b85", "f0664a", "fdb93b", "fffbd9"],
    "ice": ["081430", "0e3466", "14619c", "27a2c2", "8edfdc", "ffffff"],
    "rainbow": ["10106a", "1450e6", "10bed2", "28c83c", "ebe128", "f58214", "e61414"],
    "yellow": ["0c0c00", "ffff30"],
}
_WIDEST_LOG_RANGE = 1e8


def palette(name: str) -> Array:
    """A row of red, green and blue, from 0 to 255, for each level."""
    stops = np.array([list(bytes.fromhex(stop)) for stop in MAPS[name]])
    places = np.linspace(0, len(stops) - 1, LEVELS)
    return np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T]).round().astype("u1")


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    is_log: bool

    @classmethod
    def of(cls, survey: Survey, is_log: bool, chosen: tuple[float, float] | None = None) -> "Scale":
        """Linear, whatever was asked, if no value is positive or all are too close for float32's logarithm."""
        low, high = chosen or survey.values
        is_log = is_log and high > 0 and not low < high < 1.01 * low
        if is_log and not (chosen and low > 0):
            low = min(high, max(survey.least_positive or 0, high / _WIDEST_LOG_RANGE))
        if low == high:  # one value, which gets the top colour
            low = high / 10 if is_log else high - (abs(high) or 1)
        return cls(low, high, is_log)

    def line(self, unit: float) -> tuple[float, float]:
        """The start and the slope that take a held value, or its logarithm, to a level."""
        low, high = (math.log2(end / unit) if self.is_log else end / unit for end in (self.low, self.high))
        return low, LEVELS / ((high - low) or 1)

    def levels(self, held_values: Array, unit: float) -> Array:
        """As in the cloud's vertex shader."""
        start, slope = self.line(unit)
        with np.errstate(over="ignore"):
            values = np.log2(np.maximum(held_values, np.float32(1e-37))) if self.is_log else held_values
            return np.asarray(np.clip((values - start) * slope, 0, LEVELS - 1).astype(np.uint16))

    def value_at(self, place: float) -> float:
        """`place` runs from 0 to 1 along the legend."""
        if self.is_log:
            return math.exp(math.log(self.low) + place * (math.log(self.high) - math.log(self.low)))
        return self.low + place * (self.high - self.low)

    def place_of(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        low, high, value = map(math.log, (self.low, self.high, value)) if self.is_log else (self.low, self.high, value)
        return (value - low) / ((high - low) or 1)

    def ticks(self, most: int) -> list[float]:
        """Round values for the legend."""
        if self.is_log and self.high > 30 * self.low:
            powers = range(math.ceil(math.log10(self.low)), math.floor(math.log10(self.high)) + 1)
            return [10.0**power for power in powers[:: math.ceil(len(powers) / most)]]
        least = (self.high - self.low) / (most - 1)
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= least * 0.999)
        return [step * index for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


def suits_log(survey: Survey) -> bool:
    low, high = survey.values
    return low >= 0 and survey.least_positive is not None and high > 50 * survey.least_positive
