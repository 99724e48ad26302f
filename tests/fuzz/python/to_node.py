"""A head node with the key says anything: each part is a message of its kind. The node copes, or hangs up."""

import json
from collections.abc import Iterator
from contextlib import suppress

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from glwall.protocol.crypto.channel import SECRET_BYTES, Channel, block_frame, whole_frames
from glwall.protocol.delivery.receiver import Receiver
from glwall.protocol.wire.blocks import PRESENT, BlockEncryptor, Message, StreamKey
from glwall.protocol.wire.datagrams import LARGEST_DATAGRAM, PLAIN_DATAGRAM, DatagramLayout
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import BACKLOG, HOLE, PROGRESS, RESTART, SYNCED, Group, Kind
from tests.fuzz.python.inputs import mutate_parts, part, parts
from tests.protocol.delivery.simulation import datagrams, in_slots

mutate = mutate_parts

STREAM, SECRET = StreamKey(bytes(32), 1), bytes(range(SECRET_BYTES))
MULTICAST_BLOCK, UNSEALED, DATAGRAM = 253, 254, 255  # in place of a kind


def seeds() -> Iterator[bytes]:
    group = Group("239.255.0.1", 7470, "10.0.0.1", 5000, PLAIN_DATAGRAM, 1 << 20, LARGEST_DATAGRAM)
    ((number, encrypted),) = BlockEncryptor(STREAM).encrypt(
        Message(0, PRESENT, bytes(1600)), DatagramLayout().batch_bytes
    )
    yield (
        part(Kind.JOIN, json.dumps(group).encode())
        + part(DATAGRAM, datagrams(DatagramLayout(), number, encrypted)[0])
        + part(Kind.PROGRESS, PROGRESS.pack(3, 0))
        + part(Kind.RETRANSMISSION, HOLE.pack(number, len(encrypted), 2) + DatagramLayout().cut(encrypted)[1])
    )
    for way in (Kind.BLOCK, MULTICAST_BLOCK):
        yield part(way, b"\0" + AESGCM(STREAM.key).decrypt(number.to_bytes(12), encrypted, None)[-9:])
    yield part(UNSEALED, b"".join(block_frame(number, encrypted)))
    backlog = part(Kind.BACKLOG_PART, b"start") + part(Kind.BACKLOG, BACKLOG.pack(PRESENT, 0) + b"end")
    yield part(Kind.RESTART, RESTART.pack(5)) + backlog + part(Kind.SYNCED, SYNCED.pack(9, 6))
    for kind in Kind:
        yield part(kind) + part(kind, bytes(16))


def run(data: bytes) -> None:
    head, cipher = Channel(SECRET, is_initiator=True), AESGCM(STREAM.key)
    receiver = Receiver(Channel(SECRET, is_initiator=False), STREAM)
    with suppress(PeerError):
        for now, (kind, body) in enumerate(parts(data)):
            if kind == DATAGRAM:
                receiver.take_datagrams(in_slots([body]), now)
            elif kind == UNSEALED:
                whole_frames(memoryview(body))
                receiver.take_stream(body, now)
            elif kind in (Kind.BLOCK, MULTICAST_BLOCK):  # its place in the stream, then what is encrypted
                number = STREAM.first_block + sum(body[:1])
                encrypted = cipher.encrypt(number.to_bytes(12), body[1:], None)
                if kind == Kind.BLOCK:
                    receiver.take_stream(b"".join(block_frame(number, encrypted)), now)
                else:
                    receiver.take_datagrams(in_slots(datagrams(DatagramLayout(), number, encrypted)), now)
            else:
                head.outbox.clear()
                head.send(kind, body)
                receiver.take_stream(head.outbox[0], now)
            if receiver.take_message():
                receiver.finish_message()
            receiver.ask_for_holes(now)
            receiver.report()
