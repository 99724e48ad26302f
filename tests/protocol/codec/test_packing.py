"""Whatever is packed comes back exactly, and what resembles the last frame comes cheaply."""

import ctypes
import mmap
import random
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glwall.protocol.codec.buffers import lease
from glwall.protocol.codec.packing import (
    Codec,
    CodecUnavailable,
    Delta,
    Packer,
    Unpacker,
    available_codecs,
)
from glwall.protocol.stream.c_api import MAX_CHUNK_BYTES
from glwall.protocol.threads import Crew
from glwall.protocol.wire.blocks import MAX_MESSAGE_BYTES
from tests.support.records import KIND_COLOUR, KIND_PIXELS, KIND_POSITION, array, call, cubes, mesh, record


class Stream:
    def __init__(self, scheme=Delta.FULL, codec=Codec.OFF):
        self.packer, self.unpacker = Packer(scheme, codec), Unpacker()

    def send(self, chunk, ends_frame=True, source=0, window=0):
        """Checks the round trip, and returns the payload's size."""
        payload = self.packer.pack(chunk, ends_frame, source, window)
        result = self.unpacker.unpack(payload)
        assert bytes(result) == bytes(chunk)
        assert len(payload) <= MAX_MESSAGE_BYTES
        result[:] = bytes(len(result))  # replay may write to it
        return len(payload)

    def send_frame(self, chunks):
        return sum(self.send(chunk, number == len(chunks)) for number, chunk in enumerate(chunks, 1))


@st.composite
def arrays(draw):
    """Arrays that resemble each other, so that partners and copies are found, under any hints."""
    size = draw(st.sampled_from([0, 47, 48, 50, 96, 600, 601, 4000]))
    source = np.random.default_rng(draw(st.integers(0, 2))).integers(0, draw(st.sampled_from([1, 3, 256])), 4400, "u1")
    data = source[draw(st.sampled_from([0, 0, 12, 400])) :][:size] + np.uint8(draw(st.integers(0, 2)))
    data[:: draw(st.sampled_from([4, 100, 1000]))] = draw(st.integers(0, 255))
    hints = st.sampled_from([(2, 12, 4), (4, 4, 1), (1, 2, 2), (7, 3, 1), (6, 16, 8), (0, 0, 0)])
    return array(data.tobytes(), *draw(hints | st.tuples(*[st.integers(0, 255)] * 3)))


calls = st.builds(record, st.integers(0, 12), st.binary(max_size=40))
passages = calls | arrays() | st.builds(lambda turn: b"".join(cubes(8, turn=turn)), st.integers(0, 2))


@st.composite
def shows(draw):
    """Chunks that draw on one small stock of records, as frames do."""
    stock = draw(st.lists(passages, min_size=1, max_size=12))
    chunks = st.lists(st.sampled_from(stock), max_size=20).map(b"".join)
    return draw(st.lists(st.tuples(chunks, st.booleans(), st.integers(0, 5), st.integers(0, 2)), max_size=10))


@given(shows(), st.sampled_from(Delta), st.sampled_from(Codec))
@settings(max_examples=300)
def test_any_records_come_back(show, scheme, codec):
    stream = Stream(scheme, codec)
    for chunk, ends_frame, source, window in show:
        stream.send(chunk, ends_frame, source, window)


@given(
    st.lists(st.lists(st.sampled_from([0, 2, 48, 0x000F0002, 0x00010008, 0xFFFF0001]), max_size=60)),
    st.sampled_from(Delta),
)
def test_words_that_only_look_like_records_come_back(chunks, scheme):
    stream = Stream(scheme)
    for words in chunks:
        stream.send(np.array(words, "<u4").tobytes())


@pytest.mark.parametrize("codec", Codec)
@pytest.mark.parametrize("scheme", Delta)
def test_noise_in_a_largest_chunk_hardly_grows(scheme, codec):
    chunk = array(random.Random(1).randbytes(MAX_CHUNK_BYTES - 11 * 12))
    assert len(chunk) == MAX_CHUNK_BYTES
    assert Stream(scheme, codec).send(chunk) < len(chunk) + 100


@pytest.mark.parametrize("scheme", [Delta.FULL, Delta.REPEAT])
def test_largest_chunks_of_smallest_steps_fit(scheme):
    stream, words = Stream(scheme), np.full(MAX_CHUNK_BYTES // 4, 0x00010008, "<u4")
    for period in 1, 2, 5:
        words[::period] += 1
        stream.send(words.tobytes())
    noise = random.Random(2)
    for _ in range(2):
        stream.send(b"".join(array(noise.randbytes(16) + bytes(32)) for _ in range(MAX_CHUNK_BYTES // 60)))


@pytest.mark.parametrize("codec", [codec for codec in Codec if codec is not Codec.OFF])
def test_each_codec_compresses(codec):
    chunk = b"".join(cubes(2500))
    assert Stream(Delta.OFF, codec).send(chunk) < len(chunk) / 3


@pytest.mark.parametrize("scheme", [Delta.FULL, Delta.REPEAT])
def test_a_still_or_orbiting_frame_takes_tens_of_bytes(scheme):
    stream = Stream(scheme, Codec.AUTO)
    stream.send(b"".join(cubes(2500)))
    assert stream.send(b"".join(cubes(2500))) < 20
    assert stream.send(b"".join(cubes(2500, camera=0.1))) < 50


def test_a_changed_argument_costs_less_than_a_byte():
    stream = Stream(codec=Codec.ZSTD)
    stream.send(b"".join(cubes(2500, turn=1)))
    assert stream.send(b"".join(cubes(2500, turn=2))) < 2500


def test_only_the_full_diff_survives_insertion_and_reordering():
    frame = cubes(2500)
    changed = [call(30, 1), *frame[1500:], *frame[700:1400], call(31), *frame[:700]]
    sizes = {}
    for scheme in Delta.FULL, Delta.REPEAT:
        stream = Stream(scheme)
        stream.send(b"".join(frame))
        sizes[scheme] = stream.send(b"".join(changed))
    assert sizes[Delta.FULL] < 300
    assert sizes[Delta.REPEAT] > 50_000


def test_repeat_counts_positions_in_calls_not_bytes():
    stream, rest = Stream(Delta.REPEAT), b"".join(cubes(100))
    stream.send(call(30) + rest)
    assert stream.send(call(31, 1, 2, 3) + rest) < 40


@pytest.mark.parametrize("scheme", [Delta.FULL, Delta.REPEAT])
def test_a_frame_may_be_cut_into_other_chunks_than_the_last(scheme):
    stream, frame = Stream(scheme), cubes(3000)
    stream.send_frame([b"".join(frame[:1000]), b"".join(frame[1000:])])
    assert stream.send_frame([b"".join(frame[:10]), b"", b"".join(frame[10:2222]), b"".join(frame[2222:])]) < 80


@pytest.mark.parametrize("scheme", [Delta.FULL, Delta.REPEAT])
def test_a_frame_longer_than_the_history_is_diffed_as_far_as_that_goes(scheme):
    stream, noise = Stream(scheme), random.Random(3)
    chunks = [b"".join(record(9, noise.randbytes(65532)) for _ in range(32)) for _ in range(18)]
    stream.send_frame(chunks)
    assert 2 * len(chunks[0]) <= stream.send_frame(chunks) < 2 * len(chunks[0]) + 1000


def scenery(seed):
    noise = random.Random(seed)
    return b"".join(call(9, noise.random(), noise.random()) for _ in range(500))


@pytest.mark.parametrize("scheme", [Delta.FULL, Delta.REPEAT])
@pytest.mark.parametrize("chunks", [1, 3])
def test_windows_that_present_in_turn_each_keep_their_history(scheme, chunks):
    stream = Stream(scheme)
    for _ in range(3):
        sizes = [
            stream.send(scenery(10 * window + chunk), chunk == chunks, window=window * (chunk == chunks))
            for window in range(1, 9)
            for chunk in range(1, chunks + 1)
        ]
    assert max(sizes) < 30


@pytest.mark.parametrize("scheme", [Delta.FULL, Delta.REPEAT])
def test_processes_whose_chunks_mingle_each_keep_their_history(scheme):
    stream, noise = Stream(scheme), random.Random(7)
    for _ in range(4):
        sizes = [
            stream.send(scenery(10 * source + chunk), chunk == 2, source, int(chunk == 2))
            for chunk in range(3)
            for source in noise.sample(range(4), 4)
        ]
    assert max(sizes) < 30


def test_a_new_window_starts_from_the_last_ones_frame():
    stream = Stream()
    stream.send(scenery(1))
    assert max(stream.send(scenery(1), window=window) for window in range(1, 20)) < 30


def test_moving_meshes_are_predicted_from_the_last_frame_in_any_order():
    stream = Stream(codec=Codec.AUTO)
    first = stream.send(b"".join(mesh(seed, 0, 600 + seed) for seed in range(20)))
    assert stream.send(b"".join(mesh(seed, 1, 600 + seed) for seed in reversed(range(20)))) < first / 10


def test_meshes_of_one_shape_find_their_own_partners():
    stream = Stream(codec=Codec.AUTO)
    sizes = [stream.send(b"".join(mesh(seed, time) for seed in range(50))) for time in range(3)]
    assert max(sizes[1:]) < sizes[0] / 10


@pytest.mark.parametrize(("kind", "element", "component"), [(KIND_POSITION, 12, 4), (KIND_COLOUR, 4, 1)])
def test_words_that_were_equal_and_still_are_cost_about_a_bit(kind, element, component):
    stream, random = Stream(), np.random.default_rng(8)
    corners, uses = random.integers(0, 100, (20, element), "u1"), random.integers(0, 20, 601)
    for _ in range(3):
        corners[:, ::component] += random.integers(0, 9, (20, element // component), "u1")
        size = stream.send(array(corners[uses].tobytes(), kind, element, component))
    assert size < 0.15 * len(uses) * element


def test_a_batch_of_earlier_arrays_is_copied():
    stream, noise = Stream(), random.Random(4)
    parts = [noise.randbytes(12 * 500) for _ in range(4)]
    stream.send(array(b"".join(parts), KIND_POSITION, 12, 4))
    stream.send(call(30))
    assert stream.send(array(parts[3] + parts[0] + parts[2], KIND_POSITION, 12, 4)) < 100


def test_a_smooth_texture_is_predicted_from_its_own_pixels():
    steps = np.random.default_rng(5).integers(-2, 3, (512 * 512, 1))
    chunk = array((steps.cumsum(axis=0) * [1, 1, 1, 0] + [0, 40, 90, 255]).astype("u1").tobytes(), KIND_PIXELS, 4, 1)
    assert Stream(codec=Codec.ZSTD).send(chunk) < 0.7 * Stream(Delta.OFF, Codec.ZSTD).send(chunk)


def test_arrays_stay_cheap_and_exact_as_the_ring_wraps():
    stream, noise = Stream(), random.Random(6)
    buffer = bytearray(noise.randbytes(1_900_000))
    stream.send(array(bytes(buffer)))
    for _ in range(40):
        at = noise.randrange(len(buffer) - 100)
        buffer[at : at + 100] = noise.randbytes(100)
        assert stream.send(array(bytes(buffer))) < 1000


@pytest.mark.parametrize("scheme", Delta)
def test_a_chunk_is_borrowed_only_for_the_call(scheme):
    chunk, stream = mesh(0, 0), Stream(scheme, Codec.AUTO)
    with mmap.mmap(-1, len(chunk)) as ring:  # closing fails while a view is out
        ring.write(chunk)
        with memoryview(ring) as slot:
            stream.send(slot)
    stream.send(memoryview(chunk))
    result = stream.unpacker.unpack(stream.packer.pack(bytearray(chunk), True))
    assert ctypes.addressof(ctypes.c_char.from_buffer(result)) % 8 == 0


@pytest.mark.parametrize("scheme", Delta)
@pytest.mark.parametrize("size", [3, MAX_CHUNK_BYTES + 4])
def test_an_impossible_chunk_is_refused(scheme, size):
    with pytest.raises(ValueError, match=f"not {size} bytes"):
        Packer(scheme, Codec.OFF).pack(bytes(size), True)


def test_absent_lzo_is_named_with_its_cure(monkeypatch):
    with pytest.raises(CodecUnavailable, match=r"a node lacks the lzo codec.*\[lzo\]"):
        Packer(Delta.FULL, Codec.LZO, allowed=[Codec.ZSTD])
    monkeypatch.setitem(sys.modules, "lzo", None)
    assert set(Codec) - set(available_codecs()) == {Codec.LZO}
    with pytest.raises(CodecUnavailable, match=r"python-lzo.*\[lzo\]"):
        Packer(Delta.FULL, Codec.LZO)


@pytest.mark.parametrize("scheme", [Delta.FULL, Delta.OFF])
@pytest.mark.parametrize("codec", available_codecs())
def test_bulk_chunks_stay_whole_while_later_ones_are_worked_on(scheme, codec):
    chance, crew, packer, unpacker = random.Random(1), Crew("test"), Packer(scheme, codec), Unpacker()
    noise, ramp = chance.randbytes(MAX_CHUNK_BYTES), bytes(range(256)) * 4096
    chunks = [noise, ramp + noise[: 1 << 20], noise[::-1], b"", ramp]
    bodies = [packer.diff_bulk(chunk, chunk is ramp, 0, 0) for chunk in chunks]
    payloads = [packer.compress(body, crew) for body in bodies]
    assert [unpacker.unpack(payload, lease(), crew) for payload in payloads] == chunks
    assert len(payloads[0]) < 1.001 * len(noise)
    assert codec is Codec.OFF or len(payloads[-1]) < len(ramp) / 2
