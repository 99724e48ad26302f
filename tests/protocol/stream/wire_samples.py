"""Samples of all that machines send each other. `python -m tests.protocol.stream.wire_samples` stores them.

The stored file is part of the build's name, so nodes whose samples differ refuse each other. The GL stream has no
sample, as the build makes a digest of it. A new format needs one here unless it is a Struct or an IntEnum.
"""

import hashlib
import importlib
import json
import pkgutil
from collections.abc import Iterator
from enum import Enum, IntEnum
from struct import Struct
from types import ModuleType
from typing import get_args
from unittest.mock import Mock, patch

import numpy as np
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from glwall.parts.rank_messages import RankMessage
from glwall.protocol.codec import layers, pixels
from glwall.protocol.codec.codecs import COMPRESSORS, Method
from glwall.protocol.codec.layers import Layer, Stack
from glwall.protocol.codec.packing import IN_BLOCKS, IS_DIFF, Codec, Delta, Packer
from glwall.protocol.crypto import handshake, noise
from glwall.protocol.crypto.channel import Channel, block_frame
from glwall.protocol.files import write_file
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.stream.version import WIRE_SAMPLES
from glwall.protocol.wire import blocks, greetings, messages, sort_last_messages
from glwall.protocol.wire.control_messages import Control, Cues, layout_messages
from glwall.protocol.wire.datagrams import LARGEST_DATAGRAM, SMALLEST_DATAGRAM, DatagramLayout
from glwall.protocol.wire.tagged import pack_tagged
from glwall.renderer.compositing.layer_format import LayerImage
from glwall.renderer.helpers.assignment import Assignment
from glwall.wall.layout.geometry import Fit, NodeLayout, Rect, Sharpness
from glwall.wall.layout.outputs import CameraNames, Output, Profile, ProjectionPlane, Stereo, Viewer, Warp
from glwall.wall.layout.pointing import Action, Event, PointerCue, Spot
from glwall.wall.layout.pose import Pose
from glwall.wall.layout.teams import Split, Team
from tests.support import records

COMMAND = "python -m tests.protocol.stream.wire_samples"

Samples = Iterator[tuple[str, bytes | bytearray | memoryview | str]]

_PACKAGES = ("glwall.protocol", "glwall.renderer", "glwall.wall")
_NOT_SENT = ("glwall.protocol.recording.file", "glwall.protocol.recording.opcodes")
_NAMED_VALUES = (Codec, handshake.Link, greetings.Purpose, Fit, Sharpness, Split, Stereo)  # these travel as text
_LONGEST_STORED = 1024  # bytes; a digest stands for more
_STREAM = blocks.StreamKey(bytes(range(32)), 5)
_HELLO = greetings.Hello("build", "node", "head", "layout", _STREAM)


def take_samples() -> dict[str, str]:
    groups = (_declarations, _connection, _delivery, _frame_diff, _compression, _pixels, _teams, _layout, _input)
    return dict(sorted((name, _as_text(sample)) for group in groups for name, sample in group()))


def _as_text(sample: bytes | bytearray | memoryview | str) -> str:
    if isinstance(sample, str):
        return sample
    if len(sample) > _LONGEST_STORED:
        return f"{len(sample)} bytes with SHA-256 {hashlib.sha256(sample).hexdigest()}"
    return sample.hex()


def _noise(count: int) -> bytes:
    """Unlike a random generator's, these bytes are the same with every version of every library."""
    return hashlib.shake_128(b"noise").digest(count)


def _modules() -> Iterator[ModuleType]:
    for package in _PACKAGES:
        for found in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            if found.name not in _NOT_SENT and ".libglwall" not in found.name:
                yield importlib.import_module(found.name)


def _members(kind: type[Enum]) -> str:
    return " ".join(f"{member.name}={member.value}" for member in sorted(kind, key=lambda member: member.value))


def _declarations() -> Samples:
    """By name and not by module, so that moving or importing one changes nothing."""
    structs: dict[str, set[str]] = {}
    for module in _modules():
        for name, value in vars(module).items():
            if isinstance(value, Struct):
                structs.setdefault(name, set()).add(value.format)
            elif isinstance(value, type) and issubclass(value, IntEnum) and value.__module__ == module.__name__:
                yield f"enum {name}", _members(value)
    for name, formats in structs.items():
        yield f"struct {name}", " ".join(sorted(formats))
    for kind in _NAMED_VALUES:
        yield f"enum {kind.__name__}", _members(kind)
    for module in (blocks, messages, sort_last_messages):
        for name, value in vars(module).items():
            if name.isupper() and isinstance(value, int | str | bytes):
                yield f"constant {name}", repr(value)


def _connection() -> Samples:
    keys = [X25519PrivateKey.from_private_bytes(bytes([seed] * 32)) for seed in (1, 2)]
    with patch.object(noise, "X25519PrivateKey", Mock(generate=keys.pop)):
        head = handshake.Initiator(bytes(32), handshake.Link.SHOW, _HELLO.to_greeting())
        node = handshake.Responder(bytes(32), handshake.Link.SHOW)
        node.feed(head.opening)
    answer = node.take_reply()
    yield "handshake", head.opening + answer + b"".join(head.feed(answer).outbox)
    yield "hello", _HELLO.to_json()
    capabilities = Capabilities({"gl": (4, 5)}, {"gl": frozenset({"GL_A", "GL_B"})}, {1: 2}, {3: 4}, "driver")
    yield "welcome", greetings.Welcome(capabilities, ["zstd"], 1 << 20, ["warning"]).to_json()
    channel = Channel(bytes(range(64)), is_initiator=False)
    for text in (b"first", b"second"):
        channel.send(messages.Kind.NOTICE, text)
    yield "channel", b"".join([*channel.outbox, *block_frame(7, b"sealed")]) + channel.fatal_error_frame("last")


def _delivery() -> Samples:
    message = blocks.Message(3, blocks.PRESENT | blocks.BARRIER, _noise(50))
    yield "blocks", b"".join(encrypted for _, encrypted in blocks.BlockEncryptor(_STREAM).encrypt(message, 64))
    yield "datagrams", b"".join(DatagramLayout(SMALLEST_DATAGRAM).batches(9, _noise(600))[0])
    yield "jumbo datagrams", b"".join(DatagramLayout(LARGEST_DATAGRAM).batches(9, _noise(20))[0])
    yield "datagram limits", str([DatagramLayout(size, 4 << 20).longest_block for size in (1472, LARGEST_DATAGRAM)])
    yield "multicast group", " ".join(messages.Group._fields)
    yield "multicast probe", b"".join(greetings.probes(_STREAM, messages.Group("", 0, "", 0, 24, 0, 40)))
    cues = Cues()
    cues.put("name", b"value")
    yield "controls", repr([tuple(each) for each in (*cues.take(Control.CUE), *layout_messages("layout"))])


def _frame(time: int) -> bytes:
    """Calls that repeat, change, come and go, and arrays of each kind that drift."""
    numbers = np.frombuffer(_noise(1200), np.uint8)
    calls = records.cubes(40, camera=time, turn=time // 2)
    del calls[5 * time : 6 * time]
    return b"".join(
        [
            *calls,
            records.array((numbers + np.float32(time / 64)).astype("<f4").tobytes(), records.KIND_POSITION, 12, 4),
            records.array((numbers + np.uint8(time)).tobytes(), records.KIND_COLOUR, 4, 1),
            records.array((np.arange(300) // 3 + time).astype("<u2").tobytes(), records.KIND_INDEX, 2, 2),
            records.array(np.roll(numbers, time // 3).tobytes(), records.KIND_PIXELS, 4, 1),
            records.call(20, time),
        ]
    )


def _moving_rows(time: int) -> bytes:
    """A field of each type, in rows that shift."""
    start, speed = np.frombuffer(_noise(1200), "<u2").reshape(2, -1)[:, :, None] + 1.0
    place = start + speed * time / 977 + (start + speed) * time * time / 9973
    fields = [place.astype("<f4"), place.astype("<f8"), (place * 99).astype("<u4")]
    fields += [np.tile((place % 65536).astype("<u2"), 2), np.tile((place / 64 % 256).astype("u1"), 4)]
    rows = np.hstack([field.view("u1") for field in fields])
    rows = np.vstack([np.delete(rows, np.arange(time) * 50 + 9, axis=0), rows[::-1] ^ 1])
    return records.array(rows.tobytes(), records.KIND_BUFFER, 24)


def _frame_diff() -> Samples:
    for delta in Delta:
        packer = Packer(delta, Codec.OFF)
        for number, time in enumerate((0, 0, 1, 2, 3, 0)):
            yield f"frame diff {delta} {number}", packer.pack(_frame(time), True)
    packer = Packer(Delta.FULL, Codec.OFF)
    for time in range(5):
        yield f"frame diff of moving rows {time}", packer.pack(_moving_rows(time), True, source=1, window=1 + time // 4)


def _compression() -> Samples:
    yield "payload flags", f"diff={IS_DIFF} blocks={IN_BLOCKS}"
    # Too short to be compressed, so that it shows each codec's framing and not its library's version.
    for method, compressor in COMPRESSORS.items():
        yield f"codec {method.name}", compressor().compress(memoryview(b"glwall"))
    small_numbers = (np.frombuffer(_noise(512), np.int8) >> np.arange(512) // 64).astype(np.int8)
    yield "codec NARROW on small numbers", COMPRESSORS[Method.NARROW]().compress(memoryview(small_numbers.tobytes()))


def _pixels() -> Samples:
    colour = np.zeros((24, 40), np.uint32)
    colour[2:6, 3:11] = np.frombuffer(_noise(128), "<u4").reshape(4, 8)
    colour[8:12, 5:30] = 0xFF102030
    colour[18:22, 10:34] = 0xFF000000 + 0x010203 * np.arange(96).reshape(4, 24)
    depth = np.where(colour, 1000 + 7 * np.arange(960).reshape(24, 40), pixels.FAR).astype(np.uint32)
    for trims in (False, True):
        yield f"pixels, trims={trims}", pixels.pack(pixels.Patch(1, 2, colour), trims=trims)
        yield f"pixels with depth, trims={trims}", pixels.pack(pixels.Patch(1, 2, colour, depth), trims=trims)
    yield "layer stack", Stack((Layer(1, (2, 3), (4, 5, 6, 7), True),), False, (8, 9), (1, 2, 3, 4)).pack()
    yield "layer flags", str((layers.BEGINS_AFRESH, layers.ENDS_UPDATE, layers.IS_FRAME))
    yield "layer image", LayerImage([[b"left", b"right"], [b"mono"]], 7, True).pack()


def _teams() -> Samples:
    assignment = Assignment(
        1, Split.DRAWS, [["a", "b"]], [[(0, 0, 1, 2), (1, 0, 3, 2)]], "host", 4, "00", [("peer", 5)]
    )
    yield "assignment", assignment.to_bytes().decode()
    yield "role", sort_last_messages.Role(1, 2, True, False, "00", "host").pack().decode()
    target = sort_last_messages.PixelDestination("node", "host", 1, 2, 3)
    grant = sort_last_messages.FrameGrant(1, (2, 3), [1, 0], [target], ("next", 4), "00")
    yield "frame grant", grant.pack().decode()
    yield "tagged message", pack_tagged(sort_last_messages.Listening(1)).decode()
    # JSON has these as arrays, in which two fields of one type could change places unseen.
    for kind in (
        Assignment,
        sort_last_messages.Role,
        *get_args(sort_last_messages.RendererReport),
        *get_args(RankMessage),
        sort_last_messages.PixelDestination,
        Output,
        ProjectionPlane,
        Warp,
        Viewer,
        Profile,
        CameraNames,
        Team,
    ):
        yield f"fields of {kind.__name__}", " ".join(kind._fields)


def _layout() -> Samples:
    screen = Rect(1, 2, 30, 40)
    facet = ProjectionPlane(((0.0, 0.0, -1.0), (1.0, 0.0, -1.0), (0.0, 1.0, -1.0)), (50, 60), screen, True)
    output = Output("name", (40, 30), 90, (1.0, 0.5, 0.25), Stereo.LEFT, Warp(2, 2, b"mesh"), b"blend", facet, b"black")
    team = Team(("owner", "helper"), (0, 1), 1)
    layout = NodeLayout((50, 60), (screen,), ("DP-1",), outputs=(output,), front=facet, team=team, device=0)
    yield "layout", layout.to_json()


def _input() -> Samples:
    spot = Spot(True, 1.5, 2.5)
    yield "input event", Event(Action.PRESS, 3, spot).pack()
    yield "pointer cue", PointerCue(spot, True).pack()
    yield "pose cue", Pose((1.0, 2.0, 3.0)).to_bytes()


if __name__ == "__main__":
    write_file(WIRE_SAMPLES, (json.dumps(take_samples(), indent=1) + "\n").encode())
