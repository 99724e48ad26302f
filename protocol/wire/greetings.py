"""What a head node and a display node first say to each other, once the handshake has proved the key."""

import hashlib
import json
from enum import StrEnum
from typing import NamedTuple, Self

from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.stream.version import describe_difference
from glwall.protocol.wire.blocks import StreamKey
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import Group, read_text
from glwall.protocol.wire.show_card import ShowCard


class Purpose(StrEnum):
    START = "start"
    JOIN = "join"  # a show that is under way
    INQUIRY = "inquiry"
    STOP = "stop"
    TRIAL = "trial"  # whether the node could draw a layout
    MULTICAST_TEST = "multicast test"


class Hello(NamedTuple):
    build: str
    node: str
    head: str  # its host name, for messages
    layout: str
    stream: StreamKey
    purpose: Purpose = Purpose.START
    card: ShowCard = ShowCard()

    def to_json(self) -> str:
        return json.dumps({**self._asdict(), "stream": [self.stream.key.hex(), self.stream.first_block]})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            fields = json.loads(text)
            key, first_block = fields["stream"]
            stream = StreamKey(bytes.fromhex(key), int(first_block))
            if len(stream.key) != 32 or not 0 < stream.first_block < 1 << 40:
                raise ValueError("the stream key is out of range")
            build, node, head, layout = (str(fields[name]) for name in ("build", "node", "head", "layout"))
            card = ShowCard.from_fields(fields["card"])
            return cls(build, node, head, layout, stream, Purpose(fields["purpose"]), card)
        except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise PeerError(f"its greeting is malformed ({error!r})") from None

    def to_greeting(self, padding: int = 0) -> bytes:
        """The layout may be long, so it follows the rest as it is. Padding tests whether the path takes long frames."""
        return f"{self._replace(layout='').to_json()}{' ' * padding}\n{self.layout}".encode()

    @classmethod
    def from_greeting(cls, greeting: bytes) -> Self:
        fields, _, layout = greeting.partition(b"\n")
        return cls.from_json(fields)._replace(layout=read_text(layout))

    def objection(self, node: str, build: str) -> str | None:
        """Why a daemon of that name and build cannot serve this caller."""
        if self.purpose is Purpose.INQUIRY:
            return None
        if self.build != build:
            return f"{describe_difference(build, self.build)}; install the same version on both"
        if self.node != node:
            return f"the renderer there runs as node {node}, not {self.node}; check --node and the addresses"
        return None


class Welcome(NamedTuple):
    capabilities: Capabilities
    codecs: list[str]
    receive_buffer: int
    warnings: list[str]

    def to_json(self) -> str:
        return json.dumps([self.capabilities.to_json(), *self[1:]])

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            capabilities, codecs, receive_buffer, warnings = json.loads(text)
            return cls(
                Capabilities.from_json(capabilities), [*map(str, codecs)], int(receive_buffer), [*map(str, warnings)]
            )
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise PeerError(f"its answer is malformed ({error!r})") from None


def probes(stream: StreamKey, group: Group) -> list[bytes]:
    """A full datagram of each size, largest first. Only this show can make them, and they are no piece of a block."""
    sizes = filter(None, (group.jumbo_bytes, group.datagram_bytes))
    return [bytes(8) + hashlib.shake_256(b"glwall probe %d" % size + stream.key).digest(size - 8) for size in sizes]
