"""Whenever a worker unpacks a message, it gets the records that were packed."""

import random
from collections import deque

import pytest

from glwall.protocol.codec.packing import Codec, Delta, Packer
from glwall.protocol.wire.blocks import KEYFRAME, PRESENT, Message
from glwall.renderer.worker.unpack_ahead import UnpackAhead


@pytest.mark.parametrize("delta", [Delta.FULL, Delta.OFF])
@pytest.mark.parametrize("seed", range(2))
def test_records_are_right_through_pauses_keyframes_and_restarts(delta, seed):
    chance, packer = random.Random(seed), Packer(delta, Codec.LZ4)
    waiting, chunks = deque(), deque()
    unpacker = UnpackAhead(waiting, from_start=True)
    needs_keyframe = True
    for _ in range(60):
        while len(waiting) < chance.randint(1, 3):
            flags = PRESENT * chance.randint(0, 1) | KEYFRAME * (needs_keyframe or chance.random() < 0.1)
            needs_keyframe = False
            if flags & KEYFRAME:
                packer.restart()
            chunks.append(chance.randbytes(chance.choice([40, 400, 40_000])))
            waiting.append(Message(0, flags, packer.pack(chunks[-1], bool(flags & PRESENT))))
        if chance.random() < 0.5:
            unpacker.use_pause()
        assert unpacker.records(waiting.popleft()) == chunks.popleft()
        if needs_keyframe := chance.random() < 0.1:
            waiting.clear()
            chunks.clear()
            assert unpacker.take_sources() == {0}
