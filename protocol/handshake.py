"""How a head node and a display node prove that they hold the wall's key and agree on fresh ones. No sockets.

head -> node   magic, version, X25519 public key
node -> head   magic, version, X25519 public key, proof
head -> node   Hello, sealed: its proof
node -> head   Welcome, sealed
"""

import hashlib
import hmac
import json
from struct import Struct
from typing import NamedTuple, Self

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from glwall.protocol.blocks import StreamKey
from glwall.protocol.capabilities import Capabilities
from glwall.protocol.channel import SECRET_BYTES, Channel
from glwall.protocol.endpoint import PeerError
from glwall.protocol.messages import Kind

PROTOCOL_VERSION = 1

_MAGIC = b"glwall"
_PREAMBLE = Struct("<6sH")  # the same in every version
_OPENING_BYTES = _PREAMBLE.size + 32
_PROOF_BYTES = 32
ANSWER_BYTES = _OPENING_BYTES + _PROOF_BYTES


class Hello(NamedTuple):
    build: str
    node: str
    head: str  # its host name, for messages
    layout: str
    stream: StreamKey

    def to_json(self) -> str:
        return json.dumps({**self._asdict(), "stream": [self.stream.key.hex(), self.stream.first_block]})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            fields = json.loads(text)
            key, first_block = fields["stream"]
            stream = StreamKey(bytes.fromhex(key), int(first_block))
            return cls(str(fields["build"]), str(fields["node"]), str(fields["head"]), str(fields["layout"]), stream)
        except (KeyError, TypeError, ValueError) as error:
            raise PeerError(f"its greeting is malformed ({error!r})") from None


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
            return cls(Capabilities.from_json(capabilities), list(codecs), int(receive_buffer), list(warnings))
        except (TypeError, ValueError) as error:
            raise PeerError(f"its answer is malformed ({error!r})") from None


def probe(stream: StreamKey, size: int) -> bytes:
    """A datagram of full size that only this show can make, and that is no piece of any block."""
    return bytes(8) + hashlib.shake_256(b"glwall probe" + stream.key).digest(size - 8)


class _Party:
    def __init__(self, key: bytes) -> None:
        self._key = key
        self._private = X25519PrivateKey.generate()
        self.opening = _PREAMBLE.pack(_MAGIC, PROTOCOL_VERSION) + self._private.public_key().public_bytes_raw()
        self._heard = b""

    def _derive(self, transcript: bytes) -> tuple[bytes, bytes]:
        """The channel's secret and the node's proof."""
        try:
            public = X25519PublicKey.from_public_bytes(self._heard[_PREAMBLE.size : _OPENING_BYTES])
            shared = self._private.exchange(public)
        except ValueError:
            raise PeerError("it sent an invalid public key") from None
        derived = HKDF(SHA256(), SECRET_BYTES + _PROOF_BYTES, salt=self._key, info=transcript).derive(shared)
        return derived[:SECRET_BYTES], derived[SECRET_BYTES:]

    def _check_preamble(self, stranger: str) -> None:
        if not _MAGIC.startswith(self._heard[: len(_MAGIC)]):
            raise PeerError(stranger)
        if len(self._heard) >= _PREAMBLE.size and (theirs := _PREAMBLE.unpack_from(self._heard)[1]) != PROTOCOL_VERSION:
            raise PeerError(
                f"it speaks protocol version {theirs} and this machine version {PROTOCOL_VERSION}; "
                "install the same glwall on both"
            )


class HeadHandshake(_Party):
    """Send `opening`, then feed the answer."""

    def __init__(self, key: bytes, hello: Hello) -> None:
        super().__init__(key)
        self._hello = hello

    def feed(self, data: bytes) -> Channel | None:
        """Once the node has proved itself, returns a channel with the Hello in its outbox."""
        self._heard += data
        self._check_preamble(f"what listens there is not a glwall renderer (it said {self._heard[:24]!r})")
        if len(self._heard) < ANSWER_BYTES:
            return None
        secret, proof = self._derive(self.opening + self._heard[:_OPENING_BYTES])
        if not hmac.compare_digest(proof, self._heard[_OPENING_BYTES:]):
            raise PeerError("it has a different key; copy the same key file, from `glwall keygen`, to every machine")
        channel = Channel(secret, at_head=True)
        channel.send(Kind.HELLO, self._hello.to_json().encode())
        return channel


class NodeHandshake(_Party):
    """Feed what the caller says. After each feed, even one that raises, send `take_reply()`."""

    def __init__(self, key: bytes, name: str, build: str) -> None:
        super().__init__(key)
        self.channel: Channel | None = None
        self._name = name
        self._build = build
        self._reply = b""

    def take_reply(self) -> bytes:
        reply, self._reply = self._reply, b""
        return reply

    def feed(self, data: bytes) -> Hello | None:
        if self.channel is None:
            self._heard += data
            if self._heard.startswith(_MAGIC):
                self._reply = self.opening  # lets a head node of another version explain the refusal
            self._check_preamble("it is not a glwall head node")
            self._reply = b""
            if len(self._heard) < _OPENING_BYTES:
                return None
            secret, proof = self._derive(self._heard[:_OPENING_BYTES] + self.opening)
            self.channel, self._reply = Channel(secret, at_head=False), self.opening + proof
            data = self._heard[_OPENING_BYTES:]
        for kind, body in self.channel.feed(data):
            if kind != Kind.HELLO:
                raise PeerError("it did not begin with a greeting")
            hello = Hello.from_json(bytes(body))
            if objection := self._objection(hello):
                self._reply += self.channel.last_word(objection)
                raise PeerError(f"told it: {objection}")
            return hello
        return None

    def _objection(self, hello: Hello) -> str | None:
        if hello.build != self._build:
            return f"it has glwall {self._build} and the head node {hello.build}; install the same version on both"
        if hello.node != self._name:
            return f"the renderer there runs as node {self._name}, not {hello.node}; check --node and the addresses"
        return None
