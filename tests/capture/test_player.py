"""The player's side of the link, with the test as the launcher."""

import mmap
import os
import select
import socket
import struct
from contextlib import closing

import pytest

from glwall.capture import player
from glwall.capture.link import MAX_CHUNK_BYTES, NOTICE, NOTICE_FRAME, RING_SLOTS
from glwall.capture.player_needs import shortfalls
from glwall.protocol.recording import Entry, Header, Kind, RecordingError, Writer
from tests.support.records import array


def frame(number, seconds=0):
    return Entry(Kind.FRAME, 0, seconds * 10**6, 0, 0, 7, 64, 48, True, True, data=array(bytes([number] * 4)))


class Source:
    def __init__(self, listener):
        self.connection, self.slot = listener.accept()[0], 0
        ring = os.memfd_create("ring")
        os.ftruncate(ring, RING_SLOTS * MAX_CHUNK_BYTES + 4096)
        self.ring = mmap.mmap(ring, 0)
        socket.send_fds(self.connection, [b"cache=1\n"], [ring])
        os.close(ring)

    def next_frame(self):
        """Its number, and whether it is shown; None at the source's end."""
        while packet := self.connection.recv(1024):
            kind, size, _, _, _, width, *_ = NOTICE.unpack_from(packet)
            if kind == NOTICE_FRAME:
                number = self.ring[self.slot % RING_SLOTS * MAX_CHUNK_BYTES + size - 1]
                self.slot += 1
                self.connection.send(b"\0")
                return number, width > 0
        self.connection.close()
        return None


@pytest.mark.parametrize(("middle", "repeated"), [([], [1, 2, 3]), ([Entry(Kind.RESTART)], [2, 3])])
def test_a_snapshot_is_a_new_source_run_unshown_from_the_last_point_that_stands_alone(
    tmp_path, spawn, middle, repeated
):
    with (tmp_path / "r").open("wb") as file:
        writer = Writer(file, Header([]))
        for entry in (frame(1), *middle, frame(2), frame(3), frame(4, seconds=1000)):
            writer.write(entry)
    with closing(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)) as listener:
        listener.bind(str(tmp_path / "s"))
        listener.listen()
        spawn(player.command(tmp_path / "r", timed=True, looped=False), env={"GLWALL_SOCKET": str(tmp_path / "s")})
        first = Source(listener)
        assert [first.next_frame() for _ in range(3)] == [(1, True), (2, True), (3, True)]
        struct.pack_into("<I", first.ring, RING_SLOTS * MAX_CHUNK_BYTES, 1)
        assert first.next_frame() is None
        second = Source(listener)
        assert [second.next_frame() for _ in repeated] == [(number, False) for number in repeated]
        assert not select.select([second.connection], [], [], 0)[0]  # the fourth frame is not due


def test_what_the_wall_lacks_is_named():
    header, wall = Header([], {"gl": ["GL_a", "GL_b"]}), {"gl.version": "3 1", "gl.extensions": "GL_a GL_c"}
    version, extensions = shortfalls("gl 4.5", header, wall)
    assert "OpenGL 4.5, and this wall has 3.1" in version and extensions.endswith("lacks: GL_b")
    assert list(shortfalls("GL_c", header, wall)) == []
    assert "requires GL_d" in next(shortfalls("GL_d", header, wall))
    with pytest.raises(RecordingError, match=r"needs OpenGL ES 3\.2"):
        next(shortfalls("es 3.2", header, wall))
