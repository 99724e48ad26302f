"""Moves what the shims announce on to the wall, and keeps count."""

import time
from collections import Counter
from collections.abc import Callable

from glwall.capture.choice import WindowChoice
from glwall.capture.link import (
    NOTICE,
    NOTICE_CHUNK,
    NOTICE_FRAME,
    NOTICE_UNSUPPORTED,
    NOTICE_WARNING,
    NOTICE_WINDOW_GONE,
    Link,
    LinkError,
)
from glwall.capture.titles import TitleFilter
from glwall.protocol.head import Head
from glwall.protocol.packing import Packer
from glwall.wall.geometry import Size


class Relay:
    def __init__(self, head: Head, packer: Packer, titles: TitleFilter | None, report: Callable[[str], None]) -> None:
        self.frames = 0  # chosen for the wall, even if it has been lost
        self.window: Size = (0, 0)  # of the last of those
        self.frames_sent = 0
        self._head = head
        self._packer = packer
        self._titles = titles
        self._report = report
        self._choice = WindowChoice()
        self._calls = self._raw_bytes = 0
        self._first_frame_at = self._last_frame_at = 0.0
        self._unsupported: Counter[str] = Counter()
        self._warnings: set[str] = set()

    def forward(self, link: Link, packet: bytes) -> None:
        """Handles one notice. This runs for every frame, so it does little and calls less."""
        if len(packet) < NOTICE.size:
            raise LinkError(f"it sent a notice of only {len(packet)} bytes")
        kind, size, raw_bytes, calls, window, width, height, visible = NOTICE.unpack_from(packet)
        ends_frame = kind == NOTICE_FRAME
        if ends_frame or kind == NOTICE_CHUNK:
            head = self._head
            chunk = link.chunk(size)
            now = time.monotonic()
            if ends_frame and self._titles and not self._titles.admits(link.number, window, _text(packet), now):
                self._choice.window_gone(link.number, window)  # it may have been renamed while on the wall
                show = False
            else:
                show = ends_frame and self._choice.shows(link.number, window, width, height, visible != 0, now)
            if head.live_nodes:
                payload = self._packer.pack(chunk, ends_frame)
                link.free()
                head.send(link.number, payload, show)
                self._calls += calls
                self._raw_bytes += raw_bytes
                if show:
                    self._packer.observe_link(*head.take_link_report())
                    self.frames_sent += 1
                    self._last_frame_at = now
                    self._first_frame_at = self._first_frame_at or self._last_frame_at
            else:
                link.free()
            if show:
                self.frames += 1
                self.window = (width, height)
        elif kind == NOTICE_WINDOW_GONE:
            self._choice.window_gone(link.number, window)
        elif kind == NOTICE_UNSUPPORTED:
            self._count_unsupported(_text(packet), calls)
        elif kind == NOTICE_WARNING:
            if (warning := _text(packet)) not in self._warnings:
                self._warnings.add(warning)
                self._report(f"warning: {warning}")
        else:
            raise LinkError(f"it sent a notice of unknown kind {kind}")

    def end_source(self, link: Link) -> None:
        self._choice.source_gone(link.number)
        self._head.end_source(link.number)

    def take_node_notices(self) -> None:
        for text in self._head.take_notices():
            self._count_unsupported(text, 1)

    def stats(self) -> dict[str, object]:
        seconds = self._last_frame_at - self._first_frame_at
        return {
            "frames": self.frames_sent,
            "calls": self._calls,
            "raw_bytes": self._raw_bytes,
            "wire_bytes": self._head.wire_bytes,
            "round_trips": self._head.round_trips,
            "verified": self._head.verdicts.comparisons,
            "unsupported": dict(sorted(self._unsupported.items())),
            "seconds": round(seconds, 6),
            "fps": round((self.frames_sent - 1) / seconds, 2) if seconds else 0.0,
        }

    def _count_unsupported(self, name: str, uses: int) -> None:
        if name not in self._unsupported:
            self._report(f"unsupported on the wall: {name}")
        self._unsupported[name] += uses


def _text(packet: bytes) -> str:
    return packet[NOTICE.size :].rstrip(b"\0").decode(errors="replace")
