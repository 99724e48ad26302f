"""A node with the key says anything: each part is a message of its kind. The head node must not lose the other."""

from collections.abc import Iterator

from glwall.protocol.crypto.channel import SECRET_BYTES, Channel
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.sender import Sender
from glwall.protocol.wire.blocks import StreamKey
from glwall.protocol.wire.endpoint import Multicast
from glwall.protocol.wire.messages import (
    COMPARED,
    FLIPPED,
    HOLE,
    MISMATCH,
    PASS_KEY,
    PULSE,
    RECT,
    SKIPPED,
    SOFT,
    STATUS,
    Group,
    Kind,
)
from tests.fuzz.python.inputs import mutate_parts, part, parts

mutate = mutate_parts

STREAM, SECRET = StreamKey(bytes(32), 1), bytes(range(SECRET_BYTES))
UNSEALED = 255  # in place of a kind
STEP_SECONDS = 0.2


def seeds() -> Iterator[bytes]:
    yield b"".join(
        part(Kind.STATUS, STATUS.pack(2 + frame, 1 + frame, frame / 9, frame / 9, frame / 19, 0, 0))
        for frame in range(12)
    )
    yield b"".join(part(Kind.NACK, HOLE.pack(1 + block, 0, 0) + HOLE.pack(1, 3021, 5)) for block in range(20))
    yield part(Kind.PICTURE, RECT.pack(0, 0, 2, 1)) + part(Kind.PIXELS, bytes(6)) + part(Kind.PICTURES_END)
    mismatch = part(Kind.MISMATCH, MISMATCH.pack(0, 1, 1, 1, 1)) + part(Kind.EVIDENCE, bytes(6))
    yield part(Kind.COMPARED, COMPARED.pack(0)) + mismatch
    yield part(Kind.HEARTBEAT, PULSE.pack(1, 0, 0)) + part(Kind.FLIPPED, FLIPPED.pack(1, 0, 1)) + part(Kind.ASK_FIGURES)
    yield part(Kind.SOFT, SOFT.pack(0, 1, 1) + b"cause") + part(Kind.CHECK_FAILED, PASS_KEY.pack(1))
    joining = (part(Kind.STATUS, STATUS.pack(0, frame, 0, 0, 0, 1, 1)) for frame in range(1, 9))
    yield part(Kind.ASK_RESTART) + b"".join(joining) + part(Kind.SKIPPED, SKIPPED.pack(8))
    for kind in Kind:
        yield part(kind) + part(kind, bytes(16))


def run(data: bytes) -> None:
    wild, sound = peers = [Peer(name, Channel(SECRET, is_initiator=True), listens=True) for name in ("wild", "sound")]
    voices = {peer: Channel(SECRET, is_initiator=False) for peer in peers}
    group = Group("", 0, "", 0, 1472, 1 << 20, 8972)
    sender = Sender(peers, STREAM, multicast=Multicast.AUTO, sync=1, now=0, group=group)
    sender.ask_pictures()

    def say(peer: Peer, kind: int, body: bytes) -> None:
        voices[peer].send(kind, body)
        sender.take_stream(peer, voices[peer].outbox.pop(), now)

    sent = 0
    for step, (kind, body) in enumerate(parts(data)):
        now = step * STEP_SECONDS
        if sender.has_room:
            sender.send(0, bytes(3000), True, now, is_keyframe=bool(wild.backlog))
            sent += 1
        while sender.delivery.window.ready_at() is not None:
            sender.delivery.window.mark_sent(sender.delivery.window.next_unsent, now)
        say(sound, Kind.STATUS, STATUS.pack(sender.delivery.window.next_unsent, sent, 0, 0, 0, 0, 0))
        if kind == UNSEALED:
            sender.take_stream(wild, body, now)
        else:
            say(wild, kind, body)
        sender.advance(now)
        sender.flush(now)
        sender.link_report(now)
        assert sound in sender.membership.peers
        if wild not in sender.membership.peers:
            break
