"""Plays the launcher to a program under the shim, and asks for snapshots on the way."""

import select
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from glwall.capture.link import (
    NOTICE,
    NOTICE_CHUNK,
    NOTICE_FRAME,
    NOTICE_RESTART,
    NOTICE_UNSUPPORTED,
    Listener,
    encode_settings,
)
from glwall.capture.preload import preloading, private_folder
from glwall.protocol.capabilities import Capabilities
from tests.support.processes import running

PATIENCE = 120


@dataclass
class Stream:
    chunks: list[bytes] = field(default_factory=list)
    restarts: list[int] = field(default_factory=list)  # where in `chunks` a joiner may begin
    unsupported: set[str] = field(default_factory=set)

    def for_joiner(self, restart: int = 0) -> list[bytes]:
        return self.chunks[self.restarts[restart] :]


def record(
    command: Sequence[str], environment: Mapping[str, str], capabilities: Capabilities, asks_after: Collection[int]
) -> Stream:
    """Asks after each of those numbers of frames. The program may by then be a ring's length ahead."""
    stream, frames = Stream(), 0
    with private_folder() as folder:
        listener = Listener(folder / "link", encode_settings(capabilities, cache=True, resize=None))
        with running(command, env=preloading(environment, folder / "link")) as program:
            assert select.select([listener.fd], [], [], PATIENCE)[0], "the program made no context"
            link = listener.accept()
            while select.select([link.fd], [], [], PATIENCE)[0] and (notice := link.receive()):
                kind, size, *_ = NOTICE.unpack_from(notice)
                frames += kind == NOTICE_FRAME
                if kind == NOTICE_FRAME and frames in asks_after:
                    link.ask_snapshot()
                if kind in (NOTICE_CHUNK, NOTICE_FRAME):
                    stream.chunks.append(bytes(link.chunk(size)))
                    link.free()
                    link.stands_alone = False
                elif kind == NOTICE_RESTART:
                    link.note_restart()
                    stream.restarts.append(len(stream.chunks))
                elif kind == NOTICE_UNSUPPORTED:
                    stream.unsupported.add(notice[NOTICE.size :].decode())
            assert program.wait(PATIENCE) == 0
        link.close()
        listener.close()
    return stream
