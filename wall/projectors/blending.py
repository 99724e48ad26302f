"""Ramps where screens overlap.

Each screen claims a point by the product of its distances to its nearest side and to its nearest top or bottom edge,
and gets its share of all claims as light. So the shares sum to one wherever any number of screens meet.
"""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from glwall.wall.layout.outputs import MAX_MASK_SIDE, Point, Stereo
from glwall.wall.layout.planes import Plane
from glwall.wall.layout.rects import Rect, Size
from glwall.wall.layout.vectors import minus
from glwall.wall.projectors.maps import Floats
from glwall.wall.projectors.warps import project

_INSET = 1e-5  # screens that only touch do not overlap
_PROBES = 65


def flat_frame(rect: Rect) -> Floats:
    """From a place in a screen's picture to the canvas."""
    return np.array([[rect.width, 0, rect.x], [0, rect.height, rect.y], [0, 0, 1]], float)


def angled_frame(plane: Plane, viewer: Point) -> Floats:
    """From a place in a screen's picture to the direction in which the viewer sees it."""
    origin, right, top = plane.corners
    return np.array([minus(right, origin), minus(origin, top), minus(top, viewer)]).T


def overlapping(frames: Sequence[Floats], modes: Sequence[Stereo]) -> list[list[int]]:
    """For each screen, those that light part of the same place for the same eye."""
    steps = np.linspace(_INSET, 1 - _INSET, _PROBES)
    rim = np.array([point for t in steps for e in steps[[0, -1]] for point in ((t, e, 1), (e, t, 1))]).T
    inverses = np.linalg.inv(np.array(frames))
    touches = np.zeros((len(frames), len(frames)), bool)
    for index, frame in enumerate(frames):
        u, v, w = np.moveaxis(inverses @ frame @ rim, 1, 0)
        touches[index] = ((u > 0) & (u < w) & (v > 0) & (v < w)).any(axis=1)
    touches |= touches.T
    return [
        [j for j in np.flatnonzero(row).tolist() if j != i and {modes[i], modes[j]} != {Stereo.LEFT, Stereo.RIGHT}]
        for i, row in enumerate(touches)
    ]


def share_of_light(u: Floats, v: Floats, frame: Floats, others: Sequence[Floats]) -> Floats:
    # Past its edge a screen keeps the edge's share, or the mask's filtering would leave a dark line there.
    u, v = (np.clip(np.nan_to_num(part), _INSET, 1 - _INSET) for part in (u, v))
    own = _claim(u, v)
    share: Floats = own / sum((_claim(*project(np.linalg.inv(other) @ frame, u, v)) for other in others), own)
    return share


def _claim(u: Floats, v: Floats) -> Floats:
    claim: Floats = np.fmax(np.minimum(u, 1 - u), 0) * np.fmax(np.minimum(v, 1 - v), 0)
    return claim


def enlarged(mask: Floats, size: Size) -> Floats:
    """To at least that size, as a texture would be filtered."""
    width, height = map(max, size, mask.shape[::-1])
    image = Image.fromarray(mask.astype(np.float32, copy=False))
    return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))


def as_png(mask: Floats, rotation: int) -> bytes:
    image = Image.fromarray(np.rint(np.rot90(mask, rotation // 90) * 255).astype(np.uint8))
    image.thumbnail((MAX_MASK_SIDE, MAX_MASK_SIDE), Image.Resampling.BOX)
    with io.BytesIO() as file:
        image.save(file, "PNG")
        return file.getvalue()
