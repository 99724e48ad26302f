"""Sound inputs for the C fuzzers to start from, made from the streams that the real shim records of scenes."""

import itertools
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from glwall.protocol.codec.delta import DiffEncoder
from glwall.protocol.codec.pixels import Merge, pack
from glwall.protocol.wire.c_api import JUMBO_SHIFT, LENGTH_SHIFT
from glwall.renderer.views.node_gl import NodeGl
from tests.fuzz.python.inputs import part
from tests.glapi.tracker.random_calls import RandomCalls, setup
from tests.protocol.codec import movers
from tests.protocol.codec.test_pixels import scene
from tests.renderer.replay.streams import COMPATIBILITY, OP_FIRST_CALL, opcode, split
from tests.renderer.replay.test_recorded_streams import recording
from tests.renderer.tile_culling.random_draws import RandomDraws
from tests.support.records import OP_DATA, mesh
from tests.support.scenes import SceneRunner

LONGEST_INPUT = 1 << 15

Stream = list[bytes]  # chunks

_IS_CHUNK, _ENDS_FRAME, _IS_NARROWED = 1, 2, 8  # as in diffs.c
_WITH_DEPTH, _IS_PLAIN, _PIXELS_HEAD = 3, 4, 17  # as in pixels.c and pixels.py
_VIEWS = (0b1_00_01_01_1, 0b1_10_10_11_0)  # as in records.c
_ARRAY_HEAD = 12
_MOST_REPEATS = 8
_LONGEST_CHUNK = 8400  # holds the smallest array that is followed as moving rows


def _opcode(record: bytes) -> int:
    return int.from_bytes(record[:2], "little")


@cache
def _node_gl() -> NodeGl:
    return NodeGl(None)


def scene_streams(scene_runner: SceneRunner, scenes: Iterable[str]) -> list[Stream]:
    return [recording(scene_runner, _node_gl(), name) for name in scenes]


def tracker_streams() -> list[Stream]:
    """They share, delete and push objects far more than any scene does.

    They call no lists, since mutation would soon make one that calls itself twice, and spend the run on it.
    """
    sources = [RandomCalls(seed) for seed in range(8)]
    streams = (setup(COMPATIBILITY) + b"".join(calls.step() for _ in range(100)) for calls in sources)
    calls_list = opcode("glCallList")
    return [[record for record in split(stream) if _opcode(record) != calls_list] for stream in streams]


def moving_streams() -> list[Stream]:
    """Meshes that echo, and the smallest arrays that are coded as moving rows, so that several frames fit an input."""
    streams = [[mesh(1, time, 90) for time in range(4)]]
    for mover in movers.ALL:
        frames = itertools.islice(mover(2400, np.random.default_rng(0)), 6)
        streams.append([movers.as_buffers([rows[: 8200 // rows.shape[1] + 1]])[0] for rows, *_ in frames])
    return streams


def culling_streams() -> list[Stream]:
    """Draws that come again, so that replay scans their buffers and indices. Their repeats must stay."""
    return [[b"".join(RandomDraws(seed, things=2).frames(4))] for seed in range(24)]


def whole_records(stream: Stream) -> Iterator[bytes]:
    return (struct.pack("<I", view) + b"".join(stream) for view in _VIEWS)


def records(stream: Stream) -> Iterator[bytes]:
    """Without most repeats of a call, which take time and reach nothing new."""
    kept, seen, has_arrays = [], Counter(), False
    for record in (record for chunk in stream for record in split(chunk)):
        seen[code := _opcode(record)] += 1
        if code < OP_FIRST_CALL or has_arrays or seen[code] <= _MOST_REPEATS:
            kept.append(record)
        has_arrays = code < OP_FIRST_CALL
    for view in _VIEWS:
        yield struct.pack("<I", view) + b"".join(kept)


tracker = records


def assembly(stream: Stream) -> Iterator[bytes]:
    for record in (record for chunk in stream for record in split(chunk)):
        text = record[_ARRAY_HEAD:].rstrip(b"\0")
        if _opcode(record) == OP_DATA and text.startswith(b"!!ARB"):
            yield text


def diffs(stream: Stream) -> Iterator[bytes]:
    chunks, encoder = [chunk[:_LONGEST_CHUNK] for chunk in stream], DiffEncoder(repeats_only=False)
    yield b"".join(part(0, encoder.encode(chunk, True)[0]) for chunk in chunks)
    yield b"".join(part(_IS_CHUNK | _ENDS_FRAME, chunk) for chunk in chunks)
    yield part(_IS_NARROWED, b"".join(chunks)[:512])


def pieces(stream: Stream) -> Iterator[bytes]:
    """The stream only varies the block's length, and whether its datagrams are jumbo."""
    number = sum(map(len, stream))
    is_jumbo, length = number // 4 % 2, 1 + number % 199
    size, header = (5, 31)[is_jumbo], length << LENGTH_SHIFT | is_jumbo << JUMBO_SHIFT
    datagrams = [
        (header + index).to_bytes(8, "little") + bytes(min(size, length - start))
        for index, start in enumerate(range(0, length, size))
    ]
    yield bytes([2 * (8 + size) - 1]) + b"".join(datagrams)


def pixels(stream: Stream) -> Iterator[bytes]:
    """The stream only varies the picture."""
    number = sum(map(len, stream))
    width, height, how = 1 + number % 23, 1 + number % 37, number % len(Merge)
    patch = scene(number, width, height)
    yield bytes([width - 1, height - 1, _WITH_DEPTH | how << 4]) + pack(patch)[_PIXELS_HEAD:]
    yield bytes([width - 1, height - 1, _WITH_DEPTH | _IS_PLAIN]) + patch.colour.tobytes()
