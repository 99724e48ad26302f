"""Moves what the shims announce on to a sink, and keeps count."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

from glwall.capture.launcher.joiner_sink import JoinerSink
from glwall.capture.launcher.stats import StreamCounts
from glwall.capture.launcher.titles import TitleFilter
from glwall.capture.launcher.window_selection import WindowChoice
from glwall.capture.launcher.x_windows import XWindows
from glwall.capture.ring.c_api import (
    NOTICE_CHUNK,
    NOTICE_FRAME,
    NOTICE_HISTORY,
    NOTICE_INFORMATION,
    NOTICE_LAYERS,
    NOTICE_PART_BEGIN,
    NOTICE_PART_END,
    NOTICE_RESTART,
    NOTICE_UNSUPPORTED,
    NOTICE_WARNING,
    NOTICE_WINDOW_GONE,
)
from glwall.capture.ring.reader import NOTICE_BYTES, Ring, RingError, notice_fields, text_of
from glwall.capture.services.base import Chunk, Service, hooks
from glwall.capture.services.program_window import ProgramWindow
from glwall.capture.services.sink import Sink
from glwall.protocol.codec.packing import Packer
from glwall.wall.layout.geometry import Size

_NOTICE = notice_fields(
    "kind", "bytes", "raw_bytes", "calls", "window", "width", "height", "visible", "waits", "x_window"
)


class Relay:
    def __init__(
        self,
        sink: Sink,
        joiners: JoinerSink,
        packer: Packer,
        titles: TitleFilter | None,
        report: Callable[[str], None],
        services: Sequence[Service] = (),
    ) -> None:
        self.frames = 0  # chosen for the wall, even if it has been lost
        self.program_window = ProgramWindow()  # of the last of those
        self.is_wall_current = True  # the last of those was sent
        self.frames_sent = self.chunks = 0
        self.has_pixel_window = False  # a window with no GL is on the wall, and is still open
        self._pixel_frames = self._last_pixel_frame = 0
        self._shown_chunk = (-1, 0)  # of the last frame: its source, and its place among that one's chunks
        self._sink = sink
        self._joiners = joiners
        self._packer = packer
        self._titles = titles
        self._report = report
        self._choice = WindowChoice(XWindows(self.program_window.display), report, self.program_window.is_layer)
        self._calls = self._raw_bytes = 0
        self._first_frame_at = self._last_frame_at = 0.0
        self._unsupported: Counter[str] = Counter()
        self._warnings: set[str] = set()
        self._on_chunk, self._on_notice = hooks(services, Service.on_chunk), hooks(services, Service.on_notice)
        self._on_frame, self._on_end = hooks(services, Service.on_frame), hooks(services, Service.on_source_end)
        self._on_joiner, self._on_played = hooks(services, Service.on_joiner), hooks(services, Service.on_played_layers)

    @property
    def window(self) -> Size:
        """The size of what was last fitted to the wall."""
        return self.program_window.frame[2:]

    @property
    def gl_frames(self) -> int:
        return self.frames - self._pixel_frames

    @property
    def shows_gl(self) -> bool:
        return self.frames > self._last_pixel_frame

    @cached_property
    def aside_packer(self) -> Packer:
        return self._packer.for_asides()

    @cached_property
    def _part_packer(self) -> Packer:
        """Not the same, as other threads use it."""
        return self._packer.for_asides()

    def ask_snapshots(self, rings: Iterable[Ring]) -> None:
        for hook in self._on_joiner:
            hook()
        for ring in rings:
            if ring.recorded is None:
                ring.ask_snapshot()
            elif chunks := range(ring.keyframe, ring.chunks):
                source, shown = self._shown_chunk
                frame = shown if source == ring.number and shown in chunks else None
                history = partial(ring.recorded.history, ring.number, chunks, frame, self.aside_packer)
                if self._joiners.send_history(ring.number, history, shows=frame is not None):
                    self._packer.restart()

    def packer_for(self, ring: Ring) -> Packer | None:
        """That of the ring's next chunks, if they can be packed ahead of their turn."""
        if ring.sends_aside:
            return self._part_packer if self._joiners.wants_part(ring.number) else None
        is_wanted = self._sink.live_nodes or self._joiners.keeps_messages
        return self._packer if is_wanted and not ring.is_keyframe else None

    def forward(self, ring: Ring, packet: bytes, payload: bytes | memoryview | None) -> None:
        """Handles one notice, whose chunk may be packed already. It runs for every frame, so it calls little."""
        if len(packet) < NOTICE_BYTES:
            raise RingError(f"it sent a notice of only {len(packet)} bytes")
        kind, size, raw_bytes, calls, window, width, height, visible, waits, x_window = _NOTICE.unpack_from(packet)
        ends_frame = kind == NOTICE_FRAME
        if ends_frame or kind == NOTICE_CHUNK:
            sink = self._sink
            chunk = ring.chunk(size)
            ring.frames += ends_frame
            ring.is_waiting = waits
            now = time.monotonic()
            if ends_frame and self._titles and not self._titles.admits(ring.number, window, text_of(packet), now):
                self._choice.window_gone(ring.number, window)  # it may have been renamed while on the wall
                present = False
            else:
                present = ends_frame and self._choice.shows(
                    ring.number, window, width, height, visible != 0, now, x_window
                )
            is_keyframe = ring.is_keyframe
            ring.is_keyframe = False
            for hook in self._on_notice:
                hook(ring.number, packet, chunk, present)
            for hook in self._on_chunk:
                hook(
                    Chunk(ring.number, chunk, ends_frame, present, is_keyframe, (width, height), now, calls, raw_bytes)
                )
            self.chunks += 1
            if is_keyframe:
                ring.keyframe = ring.chunks
            ring.chunks += size > 0
            is_sent = bool(sink.live_nodes)
            if ring.sends_aside:
                if self._joiners.wants_part(ring.number):
                    self._joiners.send_part(ring.number, payload or self._part_packer.pack(chunk, False))
                ring.free()
            elif is_sent or self._joiners.keeps_messages:
                if is_keyframe:
                    self._packer.restart()
                payload = payload or self._packer.pack(chunk, ends_frame, ring.number, window)
                ring.free()
                sink.send(ring.number, payload, present, is_keyframe, not ends_frame)
            else:
                ring.free()
            if is_sent:
                self._calls += calls
                self._raw_bytes += raw_bytes
                if present:
                    self._packer.observe_link(*sink.take_link_report())
                    self._count_sent_frame(now)
            if present:
                self._shown_chunk = ring.number, ring.chunks - 1
                self._note_frame((width, height), x_window, is_sent)
            return
        if kind in (NOTICE_PART_BEGIN, NOTICE_PART_END, NOTICE_HISTORY):
            self._route(ring, kind, calls, window, text_of(packet))
            return
        if kind == NOTICE_LAYERS:
            piece = bytes(ring.chunk(size)[:calls])
            ring.free()
            for hook in self._on_played:
                hook(piece)
            return
        if kind == NOTICE_RESTART:
            ring.note_restart()
            self._joiners.note_restart(ring.number, ring.restarts)
        elif kind == NOTICE_WINDOW_GONE:
            self._choice.window_gone(ring.number, window)
        elif kind == NOTICE_UNSUPPORTED:
            self._count_unsupported(text_of(packet), calls)
        elif kind in (NOTICE_WARNING, NOTICE_INFORMATION):
            if (text := text_of(packet)) not in self._warnings:
                self._warnings.add(text)
                self._report(f"warning: {text}" if kind == NOTICE_WARNING else text)
        else:
            raise RingError(f"it sent a notice of unknown kind {kind}")
        for hook in self._on_notice:
            hook(ring.number, packet, b"", False)

    def note_pixel_frame(self, size: Size, x_window: int) -> None:
        """A frame with no GL has been sent."""
        self._last_pixel_frame = self.frames + 1
        self._pixel_frames += 1
        if is_sent := bool(self._sink.live_nodes):
            self._count_sent_frame(time.monotonic())
        self._note_frame(size, x_window, is_sent)

    def _count_sent_frame(self, now: float) -> None:
        self.frames_sent += 1
        self._last_frame_at = now
        self._first_frame_at = self._first_frame_at or now

    def _note_frame(self, size: Size, x_window: int, is_sent: bool) -> None:
        self.frames += 1
        self.is_wall_current = is_sent
        self.program_window.size, self.program_window.id = size, x_window
        for hook in self._on_frame:
            hook()

    def end_source(self, ring: Ring) -> None:
        self._choice.source_gone(ring.number)
        self._sink.end_source(ring.number)
        for hook in self._on_end:
            hook(ring.number)

    def take_node_notices(self) -> None:
        self._choice.tend(time.monotonic())
        for text in self._sink.take_notices():
            self._count_unsupported(text, 1)

    def counts(self) -> StreamCounts:
        return StreamCounts(
            frames_shown=self.frames_sent,
            frames_timed=self.frames_sent,
            seconds=self._last_frame_at - self._first_frame_at,
            calls=self._calls,
            raw_bytes=self._raw_bytes,
            unsupported=self._unsupported,
        )

    def _route(self, ring: Ring, kind: int, owed_since: int, recorded_source: int, path: str) -> None:
        """These notices are about joiners alone, so no service hears of them."""
        if kind == NOTICE_PART_BEGIN:
            ring.sends_aside = self._joiners.begin_part(ring.number, owed_since)
        elif kind == NOTICE_PART_END:
            ring.sends_aside = False
            self._joiners.end_part(ring.number)
        else:
            from glwall.capture.recording.history import RecordedSource

            ring.recorded = RecordedSource(path, recorded_source)

    def _count_unsupported(self, name: str, uses: int) -> None:
        if name not in self._unsupported:
            self._report(f"unsupported on the wall: {name}")
        self._unsupported[name] += uses
