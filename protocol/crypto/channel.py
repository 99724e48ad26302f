"""Frames on a TCP connection, encrypted and authenticated. Takes and gives bytes; knows no socket."""

from collections import deque
from collections.abc import Iterator
from struct import Struct

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from glwall.protocol.codec.buffers import Bytes
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import BLOCK_NUMBER, Kind, read_text

SECRET_BYTES = 64
MAX_BODY_BYTES = 1 << 20

_HEADER = Struct("<I")  # the frame's form in the top byte, then its length
_ENCRYPTED, _BLOCK, _FATAL_ERROR = range(3)
_LAST_NONCE = b"\xff" * 12
_LONGEST = MAX_BODY_BYTES + 17
MAX_FRAME_BYTES = _HEADER.size + _LONGEST


def block_frame(number: int, encrypted: Bytes) -> tuple[Bytes, Bytes]:
    """In two parts. A block is encrypted already, so one frame serves every node."""
    return _HEADER.pack(_BLOCK << 24 | BLOCK_NUMBER.size + len(encrypted)) + BLOCK_NUMBER.pack(number), encrypted


def whole_frames(data: memoryview) -> int:
    """How many of the first bytes `Channel.feed` can take without keeping any."""
    start = 0
    while len(data) - start >= _HEADER.size and (end := _measure(data, start)[1]) <= len(data):
        start = end
    return start


def _measure(data: bytearray | memoryview, start: int) -> tuple[int, int]:
    form, length = divmod(_HEADER.unpack_from(data, start)[0], 1 << 24)
    if form > _FATAL_ERROR or not 16 < length <= _LONGEST:
        raise PeerError("the connection carried a malformed frame")
    return form, start + _HEADER.size + length


class Channel:
    """Each direction has its own key and counts its frames, so none can be replayed, reflected or left out."""

    def __init__(self, secret: bytes, *, is_initiator: bool, frames_read: int = 0) -> None:
        self.secret = secret
        self.outbox: deque[Bytes] = deque()
        forward, backward = AESGCM(secret[:32]), AESGCM(secret[32:])
        self._sending, self._receiving = (forward, backward) if is_initiator else (backward, forward)
        self._frames_written = 0
        self.frames_read = frames_read
        self._partial = bytearray()

    def send(self, kind: Kind, body: bytes | memoryview = b"") -> None:
        encrypted = self._sending.encrypt(self._frames_written.to_bytes(12), kind.to_bytes() + body, None)
        self._frames_written += 1
        self.outbox.append(_HEADER.pack(len(encrypted)) + encrypted)

    def fatal_error_frame(self, text: str) -> bytes:
        """A FAILED outside the count: with it a daemon speaks for a worker that crashed. Send at most one."""
        encrypted = self._sending.encrypt(_LAST_NONCE, text.encode(errors="replace"), None)
        return _HEADER.pack(_FATAL_ERROR << 24 | len(encrypted)) + encrypted

    def feed(self, data: bytes | memoryview) -> Iterator[tuple[int, memoryview]]:
        """Yields each whole frame's kind and body. A block's body lasts only as long as `data`."""
        if self._partial:
            self._partial += data
            if len(self._partial) < _HEADER.size or len(self._partial) < _measure(self._partial, 0)[1]:
                return
            view, self._partial = memoryview(self._partial), bytearray()
        else:
            view = memoryview(data)
        start, available = 0, len(view)
        while available - start >= _HEADER.size:
            form, end = _measure(view, start)
            if end > available:
                break
            body = view[start + _HEADER.size : end]
            start = end
            yield (Kind.BLOCK, body) if form == _BLOCK else self._open(form, body)
        if start < available:
            self._partial += view[start:]

    def _open(self, form: int, encrypted: memoryview) -> tuple[int, memoryview]:
        try:
            if form == _FATAL_ERROR:
                raise PeerError(read_text(self._receiving.decrypt(_LAST_NONCE, encrypted, None)))
            plain = self._receiving.decrypt(self.frames_read.to_bytes(12), encrypted, None)
        except InvalidTag:
            raise PeerError("the connection carried a frame that fails authentication") from None
        self.frames_read += 1
        return plain[0], memoryview(plain)[1:]
