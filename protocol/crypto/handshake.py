"""How the two ends of any link prove that they hold its key, and agree on fresh ones. No sockets.

initiator -> responder   preamble, first Noise message
responder -> initiator   preamble, second Noise message
initiator -> responder   the greeting, encrypted: its proof. A long one goes in parts
responder -> initiator   WELCOME, or the reason for a refusal, encrypted
"""

import secrets
from enum import StrEnum
from struct import Struct

from glwall.protocol.crypto import noise
from glwall.protocol.crypto.channel import MAX_BODY_BYTES, Channel
from glwall.protocol.wire.endpoint import MAX_LAYOUT_BYTES, PeerError, WrongKey
from glwall.protocol.wire.messages import Kind

PROTOCOL_VERSION = 3

_MAGIC = b"glwall"
_PREAMBLE = Struct("<6sH")  # the same in every version
_OWN_PREAMBLE = _PREAMBLE.pack(_MAGIC, PROTOCOL_VERSION)
_OPENING_BYTES = _PREAMBLE.size + noise.MESSAGE_BYTES
_LONGEST_SHORT_GREETING = 8 << 10
_MOST_BYTES_BEFORE_PROOF = 64 << 10
_LONGEST_GREETING = MAX_LAYOUT_BYTES + 4 * _LONGEST_SHORT_GREETING  # with its other fields and padding


class Link(StrEnum):
    """It is in the Noise prologue, so a handshake for one kind of link never opens another."""

    SHOW = "show"  # from a head node to a daemon, with the wall's key
    PEER = "peer"  # between renderers, or between the ranks' programs
    RANK = "rank"  # from a rank's launcher to rank 0's


class Stranger(PeerError):
    """The other end is not glwall."""


class OtherProtocol(PeerError):
    def __init__(self, version: int) -> None:
        self.difference = f"it speaks protocol version {version} and this machine version {PROTOCOL_VERSION}"
        super().__init__(f"{self.difference}; install the same glwall on both")


def _check_preamble(heard: bytes, stranger: str) -> None:
    if not _MAGIC.startswith(heard[: len(_MAGIC)]):
        raise Stranger(stranger)
    if len(heard) >= _PREAMBLE.size and (theirs := _PREAMBLE.unpack_from(heard)[1]) != PROTOCOL_VERSION:
        raise OtherProtocol(theirs)


class Initiator:
    """Send `opening`, then feed the answer."""

    def __init__(self, key: bytes, link: Link, greeting: bytes) -> None:
        self._noise = noise.HandshakeState(key, _OWN_PREAMBLE + link.encode())
        self.opening = _OWN_PREAMBLE + self._noise.write_message()
        self._greeting = memoryview(greeting)
        self._heard = b""

    def feed(self, data: bytes) -> Channel | None:
        """Once the responder has proved itself, returns a channel with the greeting in its outbox."""
        self._heard += data
        _check_preamble(self._heard, f"what listens there is not a glwall renderer (it said {self._heard[:24]!r})")
        if len(self._heard) < _OPENING_BYTES:
            return None
        try:
            self._noise.read_message(self._heard[_PREAMBLE.size :])
        except noise.NoiseError:
            advice = "copy the same key file, from `glwall keygen`, to every machine"
            raise WrongKey(f"it has a different key; {advice}") from None
        channel, rest = Channel(self._noise.split(), is_initiator=True), self._greeting
        if len(rest) > _LONGEST_SHORT_GREETING:
            channel.send(Kind.HELLO_PART)  # the proof must be short
        while len(rest) > MAX_BODY_BYTES:
            channel.send(Kind.HELLO_PART, rest[:MAX_BODY_BYTES])
            rest = rest[MAX_BODY_BYTES:]
        channel.send(Kind.HELLO, rest)
        return channel


class Responder:
    """Feed what the initiator says. After each feed, even one that raises, send `take_reply()`."""

    def __init__(self, key: bytes, link: Link) -> None:
        self.channel: Channel | None = None
        self._key = key
        self._link = link
        self._heard = self._reply = b""
        self._greeting = bytearray()
        self._unproven_bytes = 0

    @property
    def has_proof(self) -> bool:
        """An opening proves nothing, since anyone can repeat one."""
        return self.channel is not None and self.channel.frames_read > 0

    def take_reply(self) -> bytes:
        reply, self._reply = self._reply, b""
        return reply

    def feed(self, data: bytes) -> bytes | None:
        """Returns the greeting, once it is whole."""
        if self.channel is None:
            self._heard += data
            self.channel = self._answer_opening()
            if self.channel is None:
                return None
            data = self._heard[_OPENING_BYTES:]
        for kind, body in self.channel.feed(data):
            if kind not in (Kind.HELLO_PART, Kind.HELLO):
                raise PeerError("it did not begin with a greeting")
            self._greeting += body
            if len(self._greeting) > _LONGEST_GREETING:
                raise PeerError(f"its greeting is longer than {MAX_LAYOUT_BYTES >> 20} MiB")
            if kind == Kind.HELLO:
                return bytes(self._greeting)
        self._unproven_bytes += 0 if self.has_proof else len(data)
        if self._unproven_bytes > _MOST_BYTES_BEFORE_PROOF:
            raise PeerError("its greeting is too long")
        return None

    def _answer_opening(self) -> Channel | None:
        """A refusal is answered too, so that the initiator can name its cause."""
        try:
            _check_preamble(self._heard, "it is not a glwall head node")
        except OtherProtocol:
            self._reply = _OWN_PREAMBLE
            raise
        if len(self._heard) < _OPENING_BYTES:
            return None
        state = noise.HandshakeState(self._key, _OWN_PREAMBLE + self._link.encode())
        try:
            state.read_message(self._heard[_PREAMBLE.size : _OPENING_BYTES])
            self._reply = _OWN_PREAMBLE + state.write_message()
        except (noise.NoiseError, ValueError):
            self._reply = _OWN_PREAMBLE + secrets.token_bytes(noise.MESSAGE_BYTES)
            raise WrongKey("it has a different key") from None
        return Channel(state.split(), is_initiator=False)
