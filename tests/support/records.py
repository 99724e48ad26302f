"""Call streams like those of real programs, for the tests of the frame diff."""

import struct

import numpy as np

OP_PART, OP_DATA = 1, 2
KIND_PLAIN, KIND_INDEX, KIND_POSITION, KIND_NORMAL, KIND_COLOUR, KIND_TEXCOORD, KIND_ATTRIBUTE, KIND_PIXELS = range(8)
KIND_BUFFER = 8
MAX_PIECE_BYTES = 192 << 10


def record(opcode: int, body: bytes = b"") -> bytes:
    body += bytes(-len(body) % 4)
    return struct.pack("<HH", opcode, 1 + len(body) // 4) + body


def call(opcode: int, *arguments: float) -> bytes:
    return record(opcode, struct.pack(f"<{len(arguments)}f", *arguments))


def array(data: bytes, kind: int = KIND_PLAIN, element: int = 0, component: int = 0) -> bytes:
    pieces = [data[start : start + MAX_PIECE_BYTES] for start in range(0, len(data) or 1, MAX_PIECE_BYTES)]
    opcodes = [OP_PART] * (len(pieces) - 1) + [OP_DATA]
    return b"".join(
        record(opcode, struct.pack("<IBBBB", len(piece), kind, element, component, 0) + piece)
        for opcode, piece in zip(opcodes, pieces, strict=True)
    )


def cubes(count: int, camera: float = 0, turn: float = 0) -> list[bytes]:
    """The calls of each object in a frame of display lists; the first is the camera."""
    return [call(10, camera, 0, 0, 1)] + [
        call(11) + call(12, i % 50, i // 50, 0) + call(10, 7 * i + turn, 1, 0.5, 0.2) + call(13, 1) + call(14)
        for i in range(count)
    ]


def mesh(seed: int, time: int, vertices: int = 600) -> bytes:
    """A draw call whose vertices drift and whose light changes a little from one `time` to the next."""
    random = np.random.default_rng(seed)
    positions = (random.uniform(64, 128, (vertices, 3)) + time / 1024).astype("<f4")
    colours = (random.integers(0, 200, (vertices, 4)) + time).astype("u1")
    indices = (np.arange(vertices - 2)[:, None] + [0, 1, 2]).astype("<u2")
    return (
        array(positions.tobytes(), KIND_POSITION, 12, 4)
        + array(colours.tobytes(), KIND_COLOUR, 4, 1)
        + array(indices.tobytes(), KIND_INDEX, 2, 2)
        + call(20, seed)
    )
