"""Plays the launcher to a program under the shim, and asks for snapshots on the way."""

import os
import select
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from glwall.capture.process.preload import preloading, private_folder
from glwall.capture.ring.c_api import NOTICE_CHUNK, NOTICE_FRAME, NOTICE_RESTART, NOTICE_UNSUPPORTED, Notice
from glwall.capture.ring.reader import NOTICE_BYTES, Ring, RingListener, encode_settings
from glwall.protocol.stream.capabilities import Capabilities
from tests.support.processes import running

PATIENCE = 120


@dataclass
class Stream:
    """What one process sent."""

    link: Ring
    frames: int = 0
    taken: list[bytes] = field(default_factory=list)
    ends: dict[int, tuple[int, int]] = field(default_factory=dict)  # each window's area, and its last frame's end
    restarts: list[int] = field(default_factory=list)  # where in `chunks` a joiner may begin
    unsupported: set[str] = field(default_factory=set)

    @property
    def chunks(self) -> list[bytes]:
        """Up to the last frame of the largest window, which is the one that a wall shows."""
        return self.taken[: max(self.ends.values())[1]]

    def for_joiner(self, restart: int = 0) -> list[bytes]:
        return self.chunks[self.restarts[restart] :]

    def take(self, notice: bytes, asks_after: Collection[int]) -> None:
        head = Notice.from_buffer_copy(notice)
        kind, size, window, width, height = head.kind, head.bytes, head.window, head.width, head.height
        if kind in (NOTICE_CHUNK, NOTICE_FRAME):
            self.taken.append(bytes(self.link.chunk(size)))
            self.link.is_keyframe = False
            if kind == NOTICE_FRAME:
                self.frames += 1
                self.ends[window] = width * height, len(self.taken)
                if self.frames in asks_after:
                    self.link.ask_snapshot()
            self.link.free()
        elif kind == NOTICE_RESTART:
            self.link.note_restart()
            self.restarts.append(len(self.taken))
        elif kind == NOTICE_UNSUPPORTED:
            self.unsupported.add(notice[NOTICE_BYTES:].decode())


def record(
    command: Sequence[str],
    environment: Mapping[str, str],
    capabilities: Capabilities,
    asks_after: Collection[int],
    most_frames: int | None = None,
    preview: bool = True,
) -> Stream:
    """The stream with the most frames. A request follows each frame in `asks_after`, by a ring's length at most."""
    streams: dict[int, Stream] = {}
    ended = []
    with private_folder() as folder:
        listener = RingListener(
            folder / "link", encode_settings(capabilities, cache=True, resize=None, preview=preview)
        )
        with running(command, env=preloading(environment, folder / "link")) as program:
            exited = os.pidfd_open(program.pid)
            while (ready := select.select([*streams, listener.fd, exited], [], [], PATIENCE)[0]) != [exited]:
                assert ready, "the program hangs"
                if ready[0] == listener.fd:
                    link = listener.accept(spare_frames=1 << 30)
                    streams[link.fd] = Stream(link)
                elif notice := streams[ready[0]].link.receive():
                    streams[ready[0]].take(notice, asks_after)
                    if streams[ready[0]].frames == most_frames:
                        break
                else:
                    ended.append(streams.pop(ready[0]))
                    ended[-1].link.close()
            else:
                assert program.wait() == 0
            os.close(exited)
        for stream in streams.values():
            stream.link.close()
        listener.close()
    return max([*ended, *streams.values()], key=lambda stream: stream.frames)
