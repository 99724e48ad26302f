"""However a program gives GL its moving points, the shim tells their stride, and the frame diff follows them."""

import struct
from contextlib import closing
from pathlib import Path

import pytest

from glwall.protocol.codec.packing import Codec
from tests.capture.shim.snapshots import record
from tests.protocol.codec.test_packing import Stream
from tests.renderer.replay.streams import opcode, split
from tests.support.building import build
from tests.support.records import KIND_BUFFER, OP_DATA, OP_PART
from tests.support.remote_node_gl import RemoteNodeGl

FRAMES, POINTS, POINT_BYTES = 6, 40_000, 20


@pytest.fixture(scope="module")
def capabilities():
    with closing(RemoteNodeGl()) as remote:
        return remote.capabilities()


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(Path(__file__).with_name("moving_points.c"), tmp_path_factory.mktemp("points"))


@pytest.mark.parametrize("way", ["client", "rotating", "orphaned", "named", "mapped", "persistent"])
def test_points_are_followed(desktop, capabilities, program, way):
    chunks = record([str(program), way, str(FRAMES)], desktop.environment(), capabilities, asks_after=()).chunks
    stream, size, hints, frames = Stream(codec=Codec.ZSTD), 0, set(), []
    for chunk in filter(None, chunks):
        heads = [struct.unpack_from("<H6xBB", each.ljust(10)) for each in split(chunk)]
        hints |= {element for code, kind, element in heads if code in (OP_PART, OP_DATA) and kind == KIND_BUFFER}
        ends_frame = heads[-1][0] == opcode("wallPresent")
        size += stream.send(chunk, ends_frame)
        if ends_frame:
            frames.append((size, hints))
            size, hints = 0, set()
    size, hints = frames[FRAMES - 1]
    assert hints - {0} == (set() if way == "client" else {POINT_BYTES})
    assert size < 0.08 * POINTS * POINT_BYTES
