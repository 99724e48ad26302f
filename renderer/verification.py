"""Compares what this node drew with the shadow's picture, for GLWALL_VERIFY."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from PIL import Image, ImageChops, ImageFilter

from glwall.wall.geometry import Rect, Size

TOLERANCE = 8  # of 255, in any channel
ALLOWED_SHARE = 0.001  # of the pixels read

# At another resolution, edges, lines and texture detail fall differently, so only gross faults can be told.
SCALED_TOLERANCE = 32
SCALED_ALLOWED_SHARE = 0.02


@dataclass(frozen=True)
class Sample:
    """One view's part of one swap or read."""

    window: Size
    picture: Rect  # where the window lies on the canvas
    read: Rect  # in the window
    expected: Image.Image
    own: Rect  # on the canvas
    drawn: Image.Image


@dataclass(frozen=True)
class Mismatch:
    """The pictures are of the rectangle that was read. Outside this node's part, `drawn` repeats `expected`."""

    wrong: int
    expected: Image.Image
    drawn: Image.Image


def _count_over(difference: Image.Image, tolerance: int) -> int:
    return sum(reduce(ImageChops.lighter, difference.split()).histogram()[tolerance + 1 :])


def _compare(sample: Sample) -> tuple[int, Image.Image, Size]:
    """Returns the count of wrong pixels, and the drawn picture at the window's scale with its place in the read."""
    scale = [sample.picture[2 + axis] / sample.window[axis] for axis in (0, 1)] * 2
    own = (sample.own.x, sample.own.y, sample.own.right, sample.own.bottom)
    edges = [(own[i] - sample.picture[i % 2]) / scale[i] - sample.read[i % 2] for i in range(4)]
    left, top = (max(0, math.ceil(edge - 1e-6)) for edge in edges[:2])
    right, bottom = (min(sample.read[2 + axis], math.floor(edges[2 + axis] + 1e-6)) for axis in (0, 1))
    if left >= right or top >= bottom:
        return 0, Image.new("RGB", (0, 0)), (0, 0)
    box = (left, top, right, bottom)
    if sample.picture[2:] == sample.window:
        difference = ImageChops.difference(sample.drawn, sample.expected.crop(box))
        return difference.getbbox() and _count_over(difference, TOLERANCE) or 0, sample.drawn, (left, top)

    x0, y0, x1, y1 = (min(max((box[i] - edges[i % 2]) * scale[i], 0), sample.drawn.size[i % 2]) for i in range(4))
    drawn = sample.drawn.resize((right - left, bottom - top), Image.Resampling.BOX, (x0, y0, x1, y1))
    lowest, highest = (sample.expected.filter(f(3)).crop(box) for f in (ImageFilter.MinFilter, ImageFilter.MaxFilter))
    outside = ImageChops.lighter(ImageChops.subtract(lowest, drawn), ImageChops.subtract(drawn, highest))
    return _count_over(outside, SCALED_TOLERANCE), drawn, (left, top)


def judge(samples: Sequence[Sample]) -> Mismatch | None:
    """Takes every view's sample of the same swap or read."""
    first = samples[0]
    results = [_compare(sample) for sample in samples]
    wrong = sum(count for count, _, _ in results)
    if wrong <= first.read.area * (ALLOWED_SHARE if first.picture[2:] == first.window else SCALED_ALLOWED_SHARE):
        return None
    drawn = first.expected.copy()
    for _, part, corner in results:
        drawn.paste(part, corner)
    return Mismatch(wrong, first.expected, drawn)
