"""Decides whether a wall's picture matches its reference."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

Box = tuple[int, int, int, int]  # left, top, right, bottom

LARGEST_EQUAL_DIFFERENCE = 8  # of 255, in any channel
LARGEST_WRONG_SHARE = 0.001


def screen_mask(size: tuple[int, int], screens: Sequence[Box] | None) -> np.ndarray:
    mask = np.zeros(size[::-1], bool)
    for left, top, right, bottom in screens or [(0, 0, *size)]:
        mask[top:bottom, left:right] = True
    return mask


def wrong_share(actual: Image.Image, expected: Image.Image, screens: Sequence[Box] | None = None) -> float:
    """The share of the screens' pixels that differ. Without `screens` the whole picture counts."""
    assert actual.size == expected.size, f"the picture is {actual.size}, not {expected.size}"
    wrong = np.asarray(ImageChops.difference(actual, expected)).max(axis=2) > LARGEST_EQUAL_DIFFERENCE
    return float(wrong[screen_mask(actual.size, screens)].mean())


def assert_matches(
    actual: Image.Image, expected: Image.Image, folder: Path, screens: Sequence[Box] | None = None
) -> None:
    """On a mismatch, saves both pictures and their difference in `folder`."""
    share = wrong_share(actual, expected, screens)
    if share <= LARGEST_WRONG_SHARE:
        return
    difference = np.asarray(ImageChops.difference(actual, expected)) * screen_mask(actual.size, screens)[..., None]
    pictures = {"actual": actual, "expected": expected, "difference": Image.fromarray(difference)}
    for name, picture in pictures.items():
        picture.save(folder / f"{name}.png")
    paths = ", ".join(str(folder / f"{name}.png") for name in pictures)
    raise AssertionError(f"{share:.3%} of the screens' pixels differ, and {LARGEST_WRONG_SHARE:.1%} may. See {paths}")
