"""The shim's half of capture/ring/ring.h, for test programs that need exact control over what is announced."""

import mmap
import os
import socket
import struct

SLOTS, SLOT_BYTES = 3, 2 << 20
CHUNK, FRAME, WINDOW_GONE, UNSUPPORTED, WARNING = 1, 2, 3, 4, 5


class Producer:
    def __init__(self, path=None):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.socket.connect(path or os.environ["GLWALL_SOCKET"])
        settings, (ring,), _, _ = socket.recv_fds(self.socket, 1 << 16, 1)
        self.settings = dict(line.split("=") for line in settings.decode().splitlines())
        self.ring = mmap.mmap(ring, SLOTS * SLOT_BYTES)
        self.filled = self.freed = 0

    def notice(self, kind, size=0, calls=0, window=0, shape=(0, 0), visible=True, text=""):
        self.socket.send(struct.pack("<IIQ6I", kind, size, 2 * size, calls, window, *shape, visible, 0) + text.encode())

    def frame(self, mark, window=1, shape=(40, 30), visible=True, kind=FRAME, title="", size=8):
        """Announces one call, whose only argument is `mark`. Returns false once the launcher has hung up."""
        try:
            if self.filled - self.freed == SLOTS:
                self.sync(SLOTS - 1)
            struct.pack_into("<II", self.ring, self.filled % SLOTS * SLOT_BYTES, 100 | 2 << 16, mark)
            self.notice(kind, size, 1, window, shape, visible, title)
        except ConnectionError:
            return False
        self.filled += 1
        return True

    def sync(self, unread=0):
        """Waits until the launcher has taken all but `unread` chunks."""
        while self.filled - self.freed > unread:
            if not self.socket.recv(1):
                raise ConnectionResetError
            self.freed += 1
