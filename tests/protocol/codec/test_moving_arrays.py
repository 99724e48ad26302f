"""Arrays that move come back exactly, and cheaply, however their rows shift and however they are sent."""

import itertools
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glwall.protocol.codec.packing import Codec, Delta, Packer, StreamError, Unpacker
from tests.protocol.codec import movers
from tests.protocol.codec.movers import as_buffers, as_client_arrays, as_mapped, as_plain_bytes
from tests.protocol.codec.test_packing import Stream
from tests.support.records import KIND_BUFFER, KIND_PIXELS, array, call

SETTLED = 4  # frames, after which there is all the past that is used


def frames(mover, count, length, seed=1):
    return itertools.islice(mover(count, np.random.default_rng(seed)), length)


def shares(mover, way=as_buffers, count=30_000, length=8):
    """What each frame takes of its raw size."""
    stream = Stream(codec=Codec.ZSTD)
    return [
        stream.send_frame(list(movers.chunks(way(arrays, number)))) / sum(rows.nbytes for rows in arrays)
        for number, arrays in enumerate(frames(mover, count, length))
    ]


@pytest.mark.parametrize(
    ("mover", "most"),
    [
        (movers.swarm, 0.06),
        (movers.short_lived_swarm, 0.2),
        (movers.swarm_of_doubles, 0.06),
        (movers.swarm_in_two_arrays, 0.06),
        (movers.swarm_in_four_arrays, 0.07),
        (movers.billboards, 0.07),
        (movers.pool, 0.07),
        (movers.domains, 0.06),
        (movers.fountain, 0.08),
        (movers.reversed_fountain, 0.13),
        (movers.gas, 0.06),
        (movers.galaxy, 0.24),
        (movers.quantised, 0.16),
        (movers.waves, 0.1),
        # Their noise alone takes 0.49, 0.70 and 0.5.
        (movers.liquid, 0.57),
        (movers.liquid_of_doubles, 0.73),
        (movers.crystal, 0.57),
        (movers.shuffled, 1.0),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
@pytest.mark.parametrize("way", [as_buffers, pytest.param(as_plain_bytes, marks=pytest.mark.full), as_mapped])
def test_what_moves_is_predicted(mover, most, way):
    # Blocks are cut elsewhere in each frame, and a short one is not followed.
    assert np.mean(shares(mover, way)[SETTLED:]) < most + 0.04 * (way is as_mapped)


@pytest.mark.parametrize("mover", [movers.swarm_in_two_arrays, movers.swarm_in_four_arrays])
def test_client_arrays_are_followed(mover):
    assert max(shares(mover, as_client_arrays)[SETTLED:]) < 0.07


def test_particles_in_a_texture_are_followed():
    assert shares(movers.swarm, lambda arrays, _: [array(arrays[0].tobytes(), KIND_PIXELS, 16, 4)])[-1] < 0.06


def test_a_wrong_hint_of_the_stride_does_no_harm():
    assert shares(movers.swarm, lambda arrays, _: [array(arrays[0].tobytes(), KIND_BUFFER, 12)])[-1] < 0.06


def test_rows_are_followed_across_chunks_and_the_rings_end():
    assert max(shares(movers.swarm, count=200_000, length=24)[SETTLED:]) < 0.06


@pytest.mark.full
def test_a_frame_larger_than_the_first_ring_is_followed():
    assert shares(movers.swarm, count=2_500_000, length=7)[-1] < 0.06


def test_rows_are_followed_beside_and_after_rows_that_cannot_be():
    stream = Stream(codec=Codec.ZSTD)
    followed = frames(movers.swarm, 30_000, 30)
    for number, hopeless in enumerate(frames(movers.shuffled, 30_000, 50, seed=2)):
        stream.send(as_buffers(hopeless)[0], ends_frame=number < 20)
        if number >= 20:
            size = stream.send(as_buffers(next(followed))[0])
    assert size < 0.06 * hopeless[0].nbytes


def test_an_array_that_is_sent_only_now_and_then_keeps_its_past():
    stream = Stream(codec=Codec.ZSTD)
    for arrays in frames(movers.swarm, 30_000, 5):
        size = stream.send(b"".join(as_buffers(arrays)))
        for turn in range(3):
            stream.send(array(bytes([turn]) * 64) + call(10, turn))
    assert size < 0.06 * arrays[0].nbytes


@pytest.mark.parametrize("are_processes", [False, True])
def test_windows_and_processes_each_follow_their_own_rows(are_processes):
    stream = Stream(codec=Codec.ZSTD)
    for turn in zip(*(frames(movers.swarm, 40_000, 6, seed) for seed in range(3)), strict=True):
        each = [list(movers.chunks(as_buffers(arrays), 200_000)) for arrays in turn]
        sends = [(owner, number) for owner, chunks in enumerate(each) for number in range(len(chunks))]
        size = 0
        for owner, number in sorted(sends, key=lambda send: send[are_processes]):
            ends = number == len(each[owner]) - 1
            size += stream.send(each[owner][number], ends, owner * are_processes, ends * (1 + owner))
    assert size < 0.06 * 3 * turn[0][0].nbytes


@given(st.sampled_from(movers.ALL), st.integers(0, 255), st.integers(0, 3), st.integers(0, 2**32))
@settings(max_examples=60)
def test_any_bits_among_moving_rows_come_back(mover, element, cut, seed):
    stream, random = Stream(), np.random.default_rng(seed)
    awkward = [0, 1, 0x80000000, 0x7F800000, 0xFF800000, 0x7FC00001, 0x7F800001, 0x7F7FFFFF, 0x7FF00000, 0x00800000]
    for rows, *_ in frames(mover, 4000, 6, seed):
        words = rows.copy().view("u4").ravel()
        words[random.integers(0, len(words), 200)] = random.choice(awkward, 200)
        stream.send(array(words[cut:].tobytes()[: -cut or None], KIND_BUFFER, element))


@pytest.mark.parametrize("mover", [movers.swarm_of_doubles, movers.fountain, movers.quantised])
def test_damage_is_refused_or_gives_whole_words(mover):
    packer, random = Packer(Delta.FULL, Codec.OFF), np.random.default_rng(2)
    *earlier, last = (packer.pack(as_buffers(arrays)[0], True) for arrays in frames(mover, 1200, 4))
    refused = 0
    for at in [*range(1, 60), *range(-30, 0)]:
        unpacker, damaged = Unpacker(), bytearray(last)
        size = [len(unpacker.unpack(payload)) for payload in earlier][-1]
        damaged[at] ^= 1 << random.integers(8)
        refused += 1
        with suppress(StreamError):
            assert len(unpacker.unpack(damaged)) == size
            refused -= 1
    assert refused > 20
