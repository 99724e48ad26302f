"""A corrupt payload gives a StreamError or some chunk: never a crash, and never more memory than a chunk needs."""

import os
import struct
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glwall.protocol.codec.codecs import COMPRESSORS, Method
from glwall.protocol.codec.packing import BLOCK, IN_BLOCKS, Codec, Delta, Packer, StreamError, Unpacker
from glwall.protocol.stream.c_api import MAX_CHUNK_BYTES
from tests.protocol.codec import movers
from tests.support.records import KIND_PIXELS, array, cubes, mesh

ROOT = Path(__file__).parents[3]


def frame(time):
    objects = cubes(30, turn=time)
    return b"".join(
        [
            *objects[3 * time :],
            mesh(1, time, 60),
            array(bytes(range(time, 200)) * 3, KIND_PIXELS, 3, 1),
            *objects[: 3 * time],
            mesh(2, time // 2, 40),
        ]
    )


def block(method, size, data):
    return bytes([IN_BLOCKS]) + BLOCK.pack(method, size, len(data)) + bytes(data)


@given(st.sampled_from(Delta), st.sampled_from(Codec), st.data())
@settings(max_examples=300)
def test_a_damaged_payload_is_refused_or_gives_whole_words(scheme, codec, data):
    packer, unpacker = Packer(scheme, codec), Unpacker()
    unpacker.unpack(packer.pack(frame(0), True))
    payload = bytearray(packer.pack(frame(1), True))
    for at, value in data.draw(st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255)), min_size=1, max_size=3)):
        payload[at % len(payload)] = value
    with suppress(StreamError):
        chunk = unpacker.unpack(payload)
        assert len(chunk) % 4 == 0
        assert len(chunk) <= MAX_CHUNK_BYTES


def test_every_truncation_of_a_diff_is_refused():
    payload = Packer(Delta.FULL, Codec.ZSTD).pack(frame(0), True)
    for size in range(0, len(payload), 7):
        with pytest.raises(StreamError):
            Unpacker().unpack(payload[:size])


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("claim", [0, 1024, 2 * MAX_CHUNK_BYTES, 0xFFFFFFFC])
def test_a_block_that_holds_more_than_allowed_is_refused(method, claim):
    bomb = COMPRESSORS[method]().compress(memoryview(bytearray(2 * MAX_CHUNK_BYTES)))
    with pytest.raises(StreamError, match="block"):
        Unpacker().unpack(block(method, claim, bomb))


@pytest.mark.parametrize("method", Method)
def test_a_block_that_holds_less_than_it_claims_is_refused(method):
    with pytest.raises(StreamError, match="block"):
        Unpacker().unpack(block(method, 2048, COMPRESSORS[method]().compress(memoryview(bytes(1024)))))


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "empty"),
        (b"\x04", "unknown kind"),
        (b"\0abc", "whole words"),
        (bytes(MAX_CHUNK_BYTES + 5), "more than"),
        (block(99, 4, b"abcd"), "99 is not a valid Method"),
        (block(Method.STORED, 4, b"abcd") + b"x", "after its last block"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_names_the_cause(payload, cause):
    with pytest.raises(StreamError, match=cause):
        Unpacker().unpack(payload)


def test_a_diff_without_the_frame_before_it_is_refused_and_so_is_all_that_follows():
    packer, unpacker = Packer(Delta.FULL, Codec.OFF), Unpacker()
    first = packer.pack(frame(0), True)
    with pytest.raises(StreamError, match="does not follow"):
        unpacker.unpack(packer.pack(frame(1), True))
    with pytest.raises(StreamError, match="earlier payload"):
        unpacker.unpack(first)


@pytest.mark.full  # the fuzzers run briefly without this mark, also under sanitizers
def test_the_c_decoders_survive_damage_under_sanitizers(tmp_path):
    program, sources = (
        tmp_path / "damage_diffs",
        [
            Path(__file__).with_name("damage_diffs.c"),
            *ROOT.glob("protocol/codec/delta*.c"),
            *ROOT.glob("protocol/codec/*/*.c"),
            ROOT / "protocol/codec/bitpack.c",
        ],
    )
    flags = ["-O1", "-g", "-fno-strict-aliasing", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    subprocess.run(["cc", *flags, "-I", ROOT, *sources, "-o", program, "-lm"], check=True)
    moving = movers.swarm_of_doubles(300, np.random.default_rng(0))
    frames = [frame(time) + movers.as_buffers(next(moving))[0] for time in range(6)]
    chunks = b"".join(struct.pack("<I", len(chunk)) + chunk for chunk in frames)
    environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
    result = subprocess.run([program, "20000"], input=chunks, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    accepted, refused = map(int, result.stdout.split())
    assert min(accepted, refused) > 1000, "the damage does not reach both outcomes"
