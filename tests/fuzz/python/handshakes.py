"""Strangers' bytes at both ends of the handshake, and any greeting or answer from a holder of the key."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from glwall.protocol.crypto.channel import Channel
from glwall.protocol.crypto.handshake import Initiator, Link, Responder
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.wire.blocks import BlockDecryptor, StreamKey
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.greetings import Hello, Welcome
from glwall.protocol.wire.messages import Kind
from tests.fuzz.python.inputs import mutate_parts, part, parts

mutate = mutate_parts

KEY = bytes(range(32))
HELLO = Hello("build", "node", "head", "{}", StreamKey(bytes(32), 1))
CAPABILITIES = Capabilities({"gl": (4, 5)}, {"gl": frozenset({"GL_ARB_sync"})}, {3379: 16384}, {35380: 16}, "driver")
TO_NODE, TO_HEAD, SEALED_GREETING, ANSWER = range(4)


def seeds() -> Iterator[bytes]:
    head, node = Initiator(KEY, Link.SHOW, HELLO.to_greeting()), Responder(KEY, Link.SHOW)
    node.feed(head.opening)
    reply = node.take_reply()
    yield part(TO_NODE, head.opening) + part(TO_NODE, head.feed(reply).outbox[0])
    yield part(TO_HEAD, reply)
    yield part(SEALED_GREETING, HELLO.to_greeting())
    yield part(ANSWER, Welcome(CAPABILITIES, ["zstd"], 1 << 20, ["a warning"]).to_json().encode())


def greet(body: bytes) -> None:
    node = Responder(KEY, Link.SHOW)
    node.feed(Initiator(KEY, Link.SHOW, HELLO.to_greeting()).opening)
    channel = Channel(node.channel.secret, is_initiator=True)
    channel.send(Kind.HELLO, body)
    hello = Hello.from_greeting(node.feed(channel.outbox[0]))
    if objection := hello.objection("node", "build"):
        node.channel.fatal_error_frame(objection)
    else:
        assert Hello.from_json(hello.to_json()) == hello
        assert BlockDecryptor(hello.stream, deque()).decrypt([(hello.stream.first_block, bytes(33))])


def run(data: bytes) -> None:
    head, node = Initiator(KEY, Link.SHOW, HELLO.to_greeting()), Responder(KEY, Link.SHOW)
    with suppress(PeerError):
        for kind, body in parts(data):
            if kind % 4 == TO_NODE:
                assert node.feed(body) is None, "a caller got in without the key"
            elif kind % 4 == TO_HEAD:
                assert not head.feed(body), "a node got in without the key"
            elif kind % 4 == SEALED_GREETING:
                greet(body)
            else:
                Capabilities.common([Welcome.from_json(body).capabilities, CAPABILITIES])
