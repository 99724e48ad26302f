"""Streams that the real shim recorded from scenes, cut up and damaged."""

import random
import select
from functools import cache

import pytest

from glwall.capture.process.preload import preloading, private_folder
from glwall.capture.ring.c_api import NOTICE_CHUNK, NOTICE_FRAME, Notice
from glwall.capture.ring.reader import RingListener, encode_settings
from glwall.wall.layout.geometry import NodeLayout, Rect
from tests.renderer.replay.streams import split
from tests.support.processes import running
from tests.support.scenes import Scene

SCENES = ["client_arrays_interleaved", "display_list_state", "unpack_state_textures", "frag_coord_shader"]
SIZE = (80, 64)
ONE_SCREEN = NodeLayout(SIZE, (Rect(0, 0, *SIZE),), (None,))
MUTATIONS = 40


@cache
def recording(scene_runner, node_gl, scene: str, frames: int = 2) -> list[bytes]:
    return record(scene_runner.command(Scene(scene), SIZE, frames), scene_runner.desktop.environment(), node_gl)


def record(command, environment, node_gl) -> list[bytes]:
    chunks = []
    with private_folder() as folder:
        settings = encode_settings(
            node_gl.capabilities(), cache=True, resize=None, verify=False, titles=False, preview=True
        )
        listener = RingListener(folder / "link", settings)
        with running(command, env=preloading(environment, folder / "link")):
            assert select.select([listener.fd], [], [], 60)[0], "the scene made no context"
            link = listener.accept(spare_frames=1 << 30)
            while select.select([link.fd], [], [], 60)[0] and (notice := link.receive()):
                head = Notice.from_buffer_copy(notice)
                kind, size = head.kind, head.bytes
                if kind in (NOTICE_CHUNK, NOTICE_FRAME):
                    chunks.append(bytes(link.chunk(size)))
                    link.free()
        link.close()
        listener.close()
    return chunks


def mutated(chunks: list[bytes], seed: int) -> list[bytes]:
    """Chooses by record, so that the calls are hit as often as the long arrays."""
    chance, records = random.Random(seed), [split(chunk) for chunk in chunks]
    for _ in range(chance.randint(1, 3)):
        chunk = chance.choices(records, [len(each) for each in records])[0]
        index = chance.randrange(len(chunk))
        damaged = bytearray(chunk[index])
        at = 4 * chance.randrange(min(len(damaged) // 4, 12))
        match chance.choice(["bit", "word", "drop", "repeat"]):
            case "bit":
                damaged[at + chance.randrange(4)] ^= 1 << chance.randrange(8)
                chunk[index] = bytes(damaged)
            case "word":
                damaged[at : at + 4] = chance.choice([0, 1, -1, 2**31 - 1, -(2**31)]).to_bytes(4, "little", signed=True)
                chunk[index] = bytes(damaged)
            case "drop":
                del chunk[index]
            case "repeat":
                chunk.insert(chance.randrange(len(chunk)), chunk[index])
    return [b"".join(chunk) for chunk in records]


@pytest.mark.parametrize("scene", SCENES)
def test_picture_is_the_same_wherever_chunks_end(scene_runner, remote_node_gl, scene):
    chunks = recording(scene_runner, remote_node_gl, scene)
    whole = remote_node_gl.replay(*chunks)
    assert len(whole.picture.getcolors(SIZE[0] * SIZE[1])) > 1
    assert remote_node_gl.replay(*(record for chunk in chunks for record in split(chunk))) == whole


@pytest.mark.parametrize("scene", SCENES)
def test_damaged_stream_is_drawn_or_refused(scene_runner, remote_node_gl, scene):
    chunks, crashes, refusals = recording(scene_runner, remote_node_gl, scene), [], 0
    for seed in range(MUTATIONS):
        try:
            refusals += remote_node_gl.replay(*mutated(chunks, seed), layout=ONE_SCREEN).error is not None
        except AssertionError:
            crashes.append(seed)
    assert crashes == []
    assert 0 < refusals < MUTATIONS
