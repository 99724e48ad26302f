"""The choice of codec follows the link and the data."""

import random
from ctypes import create_string_buffer
from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glwall.protocol.codec.c_api import load
from glwall.protocol.codec.codec_choice import MOST_USES_BETWEEN_TRIALS, TRIAL_BYTES, CodecChooser, LinkPrice
from glwall.protocol.codec.codecs import COMPRESSORS, Method
from glwall.protocol.codec.packing import BLOCK, Codec, Delta, Packer

# Skewed bytes: an entropy coder gains more from them than narrowing does.
RESIDUALS = memoryview(bytes(random.Random(1).choices(range(16), [2**-i + 0.01 for i in range(16)], k=40_000)))
NOISE = memoryview(random.Random(2).randbytes(40_000))


class Counted:
    def __init__(self, method):
        self._compressor, self.uses = COMPRESSORS[method](), 0

    def compress(self, data):
        self.uses += 1
        return self._compressor.compress(data)


def chooser_and_zstd():
    candidates = {method: Counted(method) for method in (Method.NARROW, Method.ZSTD)}
    return CodecChooser(candidates), candidates[Method.ZSTD]


def method_for(chooser, kind, data):
    stretches = chooser.compress_sections(data, [(kind, len(data))])
    return stretches[0][2] if stretches else Method.STORED


def price(rate, waited=0.0):
    link = LinkPrice()
    for _ in range(50):
        link.observe(rate, waited)
    return link.seconds_per_byte


@pytest.mark.parametrize(
    ("rate", "waited", "method"),
    [
        (12.5e6, 0, Method.ZSTD),
        (1.25e9, 0, Method.NARROW),
        (125e6, 0.005, Method.ZSTD),
        (5e9, 0, Method.NARROW),
    ],
)
def test_the_choice_follows_what_binds(rate, waited, method):
    chooser, _ = chooser_and_zstd()
    method_for(chooser, 0, RESIDUALS)
    method_for(chooser, 0, RESIDUALS)
    chooser.set_price(price(rate, waited))
    assert method_for(chooser, 0, RESIDUALS) is method


def test_noise_is_soon_left_alone_and_a_change_is_noticed():
    chooser, zstd = chooser_and_zstd()
    assert method_for(chooser, 0, NOISE) is Method.STORED
    assert {method_for(chooser, 0, NOISE) for _ in range(300)} == {Method.STORED}
    assert zstd.uses < 10
    assert method_for(chooser, 1, RESIDUALS) is Method.ZSTD
    assert [method_for(chooser, 0, RESIDUALS) for _ in range(MOST_USES_BETWEEN_TRIALS)][-1] is Method.ZSTD


def test_a_close_contest_is_soon_left_alone():
    class Alternating:
        def __init__(self, *sizes):
            self._sizes, self.trials = cycle(sizes), 0

        def compress(self, data):
            self.trials += len(data) == TRIAL_BYTES
            return bytes(next(self._sizes) if len(data) == TRIAL_BYTES else 100)

    rivals = {Method.ZSTD: Alternating(30_000, 32_000), Method.LZ4: Alternating(32_000, 30_000)}
    chooser, data = CodecChooser(rivals), memoryview(bytes(TRIAL_BYTES + 1))
    assert {method_for(chooser, 0, data) for _ in range(200)} == set(rivals)
    assert rivals[Method.ZSTD].trials < 10


def test_auto_uses_only_allowed_codecs():
    payload = Packer(Delta.OFF, Codec.AUTO, allowed=[Codec.LZ4]).pack(bytes(range(256)) * 400, True)
    assert BLOCK.unpack_from(payload, 1)[0] == Method.LZ4


@given(st.lists(st.lists(st.integers(0, 255) | st.sampled_from([0, 0, 1]), max_size=40), min_size=1), st.integers(0, 8))
def test_narrowing_is_lossless(runs, shift):
    data = b"\1" + bytes(value >> shift for run in runs for value in run)
    narrow = COMPRESSORS[Method.NARROW]()
    narrow.decompress(memoryview(narrow.compress(memoryview(data))), room := memoryview(bytearray(len(data))))
    assert room == data


@given(st.lists(st.tuples(st.binary(min_size=16, max_size=16), st.integers(0, 8), st.integers(0, 15)), min_size=1))
def test_every_processor_narrows_alike(blocks):
    data = b"".join(bytes(value >> shift for value in block[zeros:]) + bytes(zeros) for block, shift, zeros in blocks)
    narrowed, widened = create_string_buffer(2 * len(data) + 16), create_string_buffer(len(data))
    size = load().glwall_narrow_portably(data, len(data), narrowed)
    assert narrowed[:size] == COMPRESSORS[Method.NARROW]().compress(memoryview(data))
    assert load().glwall_widen_portably(narrowed, size, widened, len(data))
    assert widened.raw == data
