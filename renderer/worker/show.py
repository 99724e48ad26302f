"""A node's loop for one show: gives each message to its FrameSource, waits at the barrier and flips the windows."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from glwall.protocol.delivery.verify_results import Finding
from glwall.protocol.net.node import Node
from glwall.protocol.wire.blocks import (
    ASIDE,
    BARRIER,
    CONTROL,
    END_SOURCE,
    LAYERS,
    NOT_RECORDS,
    PRESENT,
    STILL_SOURCE,
    TIMED,
    Message,
)
from glwall.protocol.wire.control_messages import Control, LayoutParts, read_control
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import NEW_WINDOWS, SOFTEN_CUE, Kind, unpack_pass_keys
from glwall.renderer.views.node_gl import NodeGl
from glwall.renderer.worker.source_choice import source_after_cue, source_for_layout
from glwall.renderer.worker.unpack_ahead import UnpackAhead
from glwall.wall.layout.geometry import NodeLayout

if TYPE_CHECKING:
    from glwall.renderer.windows.windows import Windows

# Most programs mend a wrong guess with their next frame, and the user need not hear of it.
_GUESS_SECONDS = 3.0
_QUICK_SECONDS = 0.002
_WRONG_GUESS = "angled screens and stereo in the first picture of this 3D view: make the program draw it again"


class NodeShow:
    def __init__(
        self, node: Node, node_gl: NodeGl, windows: Windows | None, on_first_frame: Callable[[], None] = lambda: None
    ) -> None:
        """`node_gl` has begun the node's layout."""
        self._on_first_frame: Callable[[], None] | None = on_first_frame
        self._node = node
        self._node_gl = node_gl
        self._windows = windows
        self._frame_source = source_for_layout(node, node_gl)
        self._unpacker = UnpackAhead(node.receiver.messages, from_start=node.receiver.is_in_step)
        self._layout = LayoutParts()
        self._must_repaint = False
        self._is_untouched = True  # the screens still have the layout that they were opened with
        self._shows_still = False  # until its backlog gives it a frame
        self._is_torn = False  # the last frame lacks a part
        self._frames = 0
        self._guess_stands_at: float | None = None
        self._has_mismatched = self._owes_report = False
        if windows is not None:
            node.watch(windows.fileno())

    def run(self) -> None:
        """Returns when the head node hangs up, with only the last frame left of the program's state."""
        receiver = self._node.receiver
        with suppress(PeerError):
            while True:
                if self._frame_source.watches_messages:
                    self._frame_source.poll()
                if receiver.messages:
                    if message := self._node.take_message():
                        self._draw(message)
                elif receiver.pictures_wanted:
                    self._node.send_pictures(self._node_gl.pictures() if self._frame_source.has_screens else ())
                if self._windows is not None:
                    self._poll_windows(self._windows)
                if self._must_repaint and self._may_repaint():
                    self._present()
                elif not receiver.messages and not receiver.pictures_wanted:
                    self._node.pump(block=True, until=self._guess_stands_at)
                    if self._guess_stands_at is not None and monotonic() >= self._guess_stands_at:
                        self._report_guess()
        self._end_sources()
        self._frame_source.close()

    def _report_guess(self) -> None:
        if self._guess_stands_at is not None:
            self._node.send_notice(_WRONG_GUESS)
        self._guess_stands_at = None

    def _end_sources(self) -> None:
        for source in self._unpacker.take_sources():
            self._node_gl.end_source(source)

    def _poll_windows(self, windows: Windows) -> None:
        self._must_repaint |= windows.poll()
        for payload in windows.take_inputs():
            self._node.send_input(payload)

    def _may_repaint(self) -> bool:
        """A joiner leaves its screens as they are, but may redraw the idle screen or a still."""
        receiver = self._node.receiver
        if self._is_torn:
            return False
        return receiver.is_in_step or self._shows_still or (self._is_untouched and self._node_gl.arrangement is None)

    def _present(self) -> None:
        self._must_repaint = not self._may_repaint()
        if self._must_repaint:
            return
        if self._on_first_frame is None or self._node_gl.arrangement is None:
            self._node_gl.present()
            return
        if self._windows is not None:
            self._windows.reveal()
        self._node_gl.present()
        self._node_gl.finish()
        tell, self._on_first_frame = self._on_first_frame, None
        tell()

    def _draw(self, message: Message) -> None:
        source, flags, _ = message
        receiver, frame_source = self._node.receiver, self._frame_source
        number, began = receiver.drawn, monotonic()
        is_shown = False
        if frame_source.watches_messages and not flags & LAYERS:
            frame_source.note(message)
        if not (frame_source.has_screens and receiver.is_in_step):
            flags &= ~(BARRIER | TIMED)
        if flags & CONTROL:
            self._apply_control(message)
        elif flags & END_SOURCE:
            self._report_guess()
            if source in self._unpacker.streams.sources:
                self._unpacker.streams.sources.remove(source)
                self._node_gl.end_source(source)
        elif self._feed(message) and flags & PRESENT:
            is_shown = True
            self._is_untouched = False
            self._shows_still = source == STILL_SOURCE and bool(flags & ASIDE)
            self._is_torn = frame_source.has_torn_frame and not flags & LAYERS
            self._frames += 1
            if self._node_gl.shows_wrong_guess():
                self._guess_stands_at = self._guess_stands_at or monotonic() + _GUESS_SECONDS
            else:
                self._guess_stands_at = None
            self._node_gl.finish()
            if self._windows is not None and self._node_gl.arrangement is not None:
                self._windows.follow(self._node_gl.arrangement)
        try:
            if flags & BARRIER:
                self._wait_at_barrier()
        finally:
            if is_shown:
                self._present()
        if is_shown and flags & TIMED and not self._must_repaint:
            self._node.note_flip(number)
        if not flags & BARRIER:
            # With quick work in hand, reporting only every second message halves the head node's wake-ups.
            self._node.pump(block=False)
            must_report = self._owes_report or self._frame_source.reports_at_once
            must_report = must_report or monotonic() - began > _QUICK_SECONDS
            self._owes_report = not must_report and len(receiver.messages) >= 2
            self._node.report_drawn(at_once=not self._owes_report)

    def _feed(self, message: Message) -> bool:
        """False for records that a joiner cannot replay, as it lacks what came before them."""
        if message.flags & LAYERS:
            if not self._take_layers(message):
                return False
        elif message.flags & NOT_RECORDS:
            self._frame_source.take(message)
        else:
            records = self._unpacker.records(message)
            if records is None:
                return False
            self._frame_source.replay(message.source, records, bool(message.flags & PRESENT))
        for notice in self._node_gl.take_notices():
            self._node.send_notice(notice)
        for fault in self._node_gl.take_faults():
            self._node.send_fault(fault)
        if self._node_gl.compared:
            self._node.send_verdict(self._first_finding())
        if message.flags & PRESENT and self._node_gl.softness.has_news:
            self._report_softness()
        if (margins := self._node_gl.view_news) is not None:
            self._node_gl.view_news = None
            self._node.tell(Kind.VIEW_MARGINS, margins.pack())
        return True

    def _take_layers(self, message: Message) -> bool:
        """Tells whether the picture has changed. A frame that is at hand spares the refresh that a repaint costs."""
        if not (self._frame_source.has_screens and self._node_gl.take_layers(message.payload)):
            return False
        if not any(each.flags & PRESENT for each in (message, *self._node.receiver.messages)):
            self._must_repaint = True
        return True

    def _report_softness(self) -> None:
        softness = self._node_gl.softness
        for cause, size in softness.take_causes().items():
            self._node.note_soft(cause, size)
        for key in softness.take_failed_checks():
            self._node.send_failed_check(key)

    def _apply_control(self, message: Message) -> None:
        name, value = read_control(message)
        if message.source in (Control.CUE, Control.CUE_FOR_FRAME):
            self._frame_source = source_after_cue(name, value, self._node, self._node_gl, self._frame_source)
            self._must_repaint |= self._node_gl.cue(name, value) and message.source == Control.CUE
            self._frame_source.cue(name, value)
            if name == SOFTEN_CUE:
                self._node_gl.soften(unpack_pass_keys(value))
        else:
            self._layout.add(value)
            if message.source == Control.LAYOUT:
                self._change_layout(NodeLayout.from_json(self._layout.take()))

    def _change_layout(self, layout: NodeLayout) -> None:
        self._is_untouched = self._shows_still = self._is_torn = False
        self._end_sources()
        self._frame_source.leave_layout()
        old = self._node_gl.layout
        needs_new_context = bool(layout.helps) != bool(old.helps) or layout.device != old.device
        if needs_new_context or (self._windows is not None and not self._windows.adopt(layout)):
            self._node.fail(NEW_WINDOWS)
            raise PeerError(NEW_WINDOWS)
        self._node_gl.begin(layout)
        self._frame_source = source_for_layout(self._node, self._node_gl, self._frame_source)

    def _first_finding(self) -> Finding | None:
        mismatch = self._node_gl.mismatch
        if mismatch is None or self._has_mismatched:
            return None
        self._has_mismatched = True
        rgb = mismatch.expected.tobytes() + mismatch.drawn.tobytes()
        return Finding(self._node.receiver.drawn, self._frames + 1, mismatch.wrong, *mismatch.expected.size, rgb)

    def _wait_at_barrier(self) -> None:
        receiver = self._node.receiver
        self._node.report_drawn()
        self._node.pump(block=False)
        while receiver.released < receiver.drawn and receiver.is_in_step:
            self._unpacker.use_pause()
            if self._windows is not None:
                self._poll_windows(self._windows)  # repainting now would show the frame early, and the flip is coming
            self._node.pump(block=True)
