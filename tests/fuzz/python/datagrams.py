"""Someone without the key mixes datagrams into a show. The node must still get every message, exactly."""

from collections.abc import Iterator

from glwall.protocol.delivery.reassembly import Reassembly
from glwall.protocol.wire.blocks import BlockEncryptor, Message, StreamKey
from glwall.protocol.wire.datagrams import SMALLEST_DATAGRAM, DatagramLayout, Layouts
from glwall.protocol.wire.messages import HOLE
from tests.fuzz.python.inputs import mutate_parts, part, parts
from tests.protocol.delivery.simulation import datagrams, in_slots

mutate = mutate_parts

_MOST_ARRIVALS = 128  # as in one read

STREAM = StreamKey(bytes(32), 1)
PLAIN, JUMBO = DatagramLayout(SMALLEST_DATAGRAM), DatagramLayout(1501)
SIZES = ((0, PLAIN), (30, JUMBO), (1500, PLAIN), (519, PLAIN), (25_000, PLAIN), (3100, JUMBO), (700, PLAIN))
PAYLOADS = [bytes(index % 251 for index in range(size)) for size, _ in SIZES]
_sealer = BlockEncryptor(STREAM)
BLOCKS = {
    number: (encrypted, layout)
    for payload, (_, layout) in zip(PAYLOADS, SIZES, strict=True)
    for number, encrypted in _sealer.encrypt(Message(0, 0, payload), layout.longest_block)
}
GENUINE = [each for number, (encrypted, layout) in BLOCKS.items() for each in datagrams(layout, number, encrypted)]
FORGED, GENUINE_ONES, ANNOUNCEMENT, REPAIRS = range(4)


def seeds() -> Iterator[bytes]:
    yield part(GENUINE_ONES, bytes(range(len(GENUINE))))
    for index, datagram in enumerate(GENUINE[:8]):
        lossy = part(GENUINE_ONES, bytes(range(index % 2, 12, 2)))
        yield part(FORGED, datagram) + lossy + part(ANNOUNCEMENT, b"\4") + part(REPAIRS) + part(FORGED, datagram)


def repair(node: Reassembly, holes: bytes) -> None:
    for block, length, missing in HOLE.iter_unpack(holes):
        encrypted, layout = BLOCKS[block]
        if length == len(encrypted):
            pieces = layout.cut(encrypted)
            node.take_retransmission(
                block, b"".join(piece for index, piece in enumerate(pieces) if missing >> index & 1)
            )
        else:
            node.take_blocks([(block, encrypted)])


def run(data: bytes) -> None:
    node, arrivals, holes, now = Reassembly(STREAM), [], b"", 0.0
    node.layouts = Layouts(PLAIN, JUMBO)
    for kind, body in [*parts(data), *[(ANNOUNCEMENT, bytes([len(BLOCKS)])), (REPAIRS, b"")] * 3]:
        if kind % 4 == FORGED:
            arrivals.append(body)
        elif kind % 4 == GENUINE_ONES:
            arrivals += (GENUINE[index % len(GENUINE)] for index in body[:64])
        elif kind % 4 == ANNOUNCEMENT:
            node.take_datagrams(in_slots(arrivals[:_MOST_ARRIVALS]), now)
            node.announce(STREAM.first_block + min(sum(body), len(BLOCKS)), now)
            arrivals, now = [], now + 1
            holes += node.take_holes(now)
        else:
            repair(node, holes)
            holes = b""
    assert [message.payload for message in node.messages] == PAYLOADS
