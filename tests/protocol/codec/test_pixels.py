"""Packed pixels come back whole, and merge as the formulas say."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glwall.protocol.codec.codecs import StreamError
from glwall.protocol.codec.pixels import FAR, Merge, Patch, PixelRect, merge, pack

SEEDS, SIDES = st.integers(0, 2**32), st.integers(1, 50)


def scene(seed, width, height, background=0):
    """Noise in a few rectangles, with few depths so that ties happen."""
    random = np.random.default_rng(seed)
    patch = Patch.blank(PixelRect(3, 5, width, height), with_depth=True)
    patch.colour[:] = background
    for _ in range(random.integers(4)):
        (left, right), (low, high) = (np.sort(random.integers(side + 1, size=2)) for side in (width, height))
        shape = high - low, right - left
        patch.colour[low:high, left:right] = random.integers(2**32, size=shape)
        patch.depth[low:high, left:right] = random.choice([0, 1, 2**31, FAR - 1, FAR, random.integers(FAR)], shape)
    return patch


@given(SEEDS, SIDES, SIDES, st.booleans(), st.booleans(), st.sampled_from([0, 0xFF102030]))
def test_a_part_of_a_picture_comes_back_whole(seed, width, height, with_depth, trims, background):
    whole = scene(seed, width + 2, height + 2, background)
    rect = PixelRect(4, 6, width, height)
    sent = whole.part(rect) if with_depth else whole.part(rect)._replace(depth=None)
    target = Patch.blank(whole.rect, with_depth)
    merge(pack(sent, trims=trims), target)
    assert np.array_equal(target.part(rect).colour, sent.colour)
    assert not with_depth or np.array_equal(target.part(rect).depth, sent.depth)
    target.part(rect).colour[:] = 0
    assert not target.colour.any()


@given(SEEDS, SIDES, SIDES, st.sampled_from([Merge.NEARER, Merge.NEARER_OR_EQUAL]))
def test_the_nearer_pixel_wins(seed, width, height, how):
    ours, theirs = scene(seed, width, height, 1), scene(seed + 1, width, height, 2)
    ties = (theirs.depth == ours.depth) & (theirs.depth != FAR) & (how is Merge.NEARER_OR_EQUAL)
    colour = np.where((theirs.depth < ours.depth) | ties, theirs.colour, ours.colour)
    depth = np.minimum(theirs.depth, ours.depth)
    merge(pack(theirs), ours, how)
    assert np.array_equal(ours.colour, colour) and np.array_equal(ours.depth, depth)


@given(SEEDS, SIDES, SIDES, st.sampled_from([0, 0x80402010]))
def test_blending_is_rounded_to_the_nearest(seed, width, height, background):
    ours, theirs = scene(seed, width, height), scene(seed + 1, width, height, background)
    front, back = (patch.colour.view(np.uint8).reshape(height, width, 4).astype(float) for patch in (theirs, ours))
    expected = np.minimum(np.round(front + back * (1 - front[..., 3:] / 255)), 255)
    merge(pack(theirs._replace(depth=None)), ours, Merge.OVER)
    assert np.array_equal(ours.colour.view(np.uint8).reshape(height, width, 4), expected)


def test_only_the_region_of_interest_costs_bytes():
    patch = Patch.blank(PixelRect(0, 0, 1000, 1000), with_depth=True)
    patch.colour[500:516, 500:516] = np.random.default_rng(1).integers(2**32, size=(16, 16))
    assert len(pack(patch)) < 4000 < 100_000 < len(pack(patch, trims=False))


@given(SEEDS, st.integers(0, 10_000), st.integers(0, 255))
def test_damaged_pixels_stay_inside_their_box(seed, place, value):
    patch = scene(seed, 20, 20)
    packed, room = bytearray(pack(patch)), Patch.blank(PixelRect(0, 0, 40, 40), with_depth=True)
    with pytest.raises(StreamError):
        merge(packed[: place % len(packed)], room.part(patch.rect))
    packed[place % len(packed)] = value
    try:
        merge(packed, room.part(patch.rect))
    except StreamError as error:
        assert "pixels" in str(error)
    room.part(patch.rect).colour[:] = 0
    assert not room.colour.any()
