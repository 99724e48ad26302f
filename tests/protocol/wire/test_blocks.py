"""Blocks that are sealed and opened in place, on several threads."""

import random
from collections import deque

from hypothesis import given
from hypothesis import strategies as st

from glwall.protocol.codec.buffers import lease
from glwall.protocol.threads import Crew
from glwall.protocol.wire.blocks import MAX_MESSAGE_BYTES, PRESENT, BlockDecryptor, BlockEncryptor, Message, StreamKey

STREAM = StreamKey(bytes(32), 5)
NOISE = random.Random(1).randbytes(MAX_MESSAGE_BYTES)
SIZES = st.integers(0, 300) | st.integers(64_380, 64_420) | st.sampled_from([1_100_001, MAX_MESSAGE_BYTES])


@given(st.lists(SIZES, min_size=1, max_size=4), st.sampled_from([64_416, 64_417, 256 << 10]), st.integers(0, 1000))
def test_messages_survive_any_order_and_forgeries_of_any_length(sizes, block_bytes, seed):
    chance, crew = random.Random(seed), Crew("test")
    sent = [Message(index, PRESENT * (index % 2), NOISE[len(NOISE) - size :]) for index, size in enumerate(sizes)]
    encryptor = BlockEncryptor(STREAM, crew)
    blocks = [block for message in sent for block in encryptor.encrypt(message, block_bytes)]
    assert max(len(encrypted) for _, encrypted in blocks) <= block_bytes
    for _ in range(3):
        number, _ = blocks[place := chance.randrange(len(blocks))]
        blocks.insert(place, (number, NOISE[: chance.randrange(block_bytes)]))
        blocks.insert(chance.randrange(len(blocks)), blocks.pop(chance.randrange(len(blocks))))

    decryptor = BlockDecryptor(STREAM, received := deque(), crew)
    while blocks:
        count = chance.randint(1, 12)
        decryptor.decrypt(blocks[:count])
        del blocks[:count]
    assert [message._replace(payload=bytes(message.payload)) for message in received] == sent


def test_a_lease_is_used_again_only_when_no_view_of_it_is_left():
    view = lease()[7:11]
    view[:] = b"mine"
    for other in [lease() for _ in range(20)]:
        other[7:11] = b"gone"
    assert view == b"mine"
    del view
    assert lease()[7:11] == b"mine"
