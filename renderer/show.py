"""Draws one show: replays each message, waits at the barrier and flips the windows."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from glwall.protocol.blocks import BARRIER, END_SOURCE, SHOW, Message
from glwall.protocol.endpoint import PeerError
from glwall.protocol.node import Node
from glwall.protocol.packing import Unpacker
from glwall.protocol.verdicts import Finding
from glwall.renderer.stage import Stage

if TYPE_CHECKING:
    from glwall.renderer.windows import Windows


class Show:
    def __init__(self, node: Node, stage: Stage, windows: Windows | None) -> None:
        self._node = node
        self._stage = stage
        self._windows = windows
        self._unpacker = Unpacker()
        self._unpacked: memoryview | None = None  # the oldest waiting message's records
        self._sources: set[int] = set()
        self._frames = 0
        self._has_mismatched = self._owes_report = False
        if windows is not None:
            node.watch(windows.fileno())

    def run(self) -> None:
        """Returns when the head node hangs up, with only the last frame left of the program's state."""
        receiver = self._node.receiver
        with suppress(PeerError):
            while True:
                if receiver.messages:
                    self._draw(receiver.messages.popleft())
                elif receiver.pictures_wanted:
                    self._node.send_pictures(self._stage.pictures())
                while self._windows is not None and self._windows.poll():
                    self._stage.present()
                if not receiver.messages and not receiver.pictures_wanted:
                    self._node.pump(block=True)
        for source in self._sources:
            self._stage.end_source(source)

    def _draw(self, message: Message) -> None:
        source, flags, payload = message
        if flags & END_SOURCE:
            if source in self._sources:
                self._sources.remove(source)
                self._stage.end_source(source)
        else:
            records = self._unpacker.unpack(payload) if self._unpacked is None else self._unpacked
            self._unpacked = None
            self._sources.add(source)
            self._stage.replay(source, records, bool(flags & SHOW))
            for notice in self._stage.take_notices():
                self._node.send_notice(notice)
            if self._stage.compared:
                self._node.send_verdict(self._first_finding())
        if flags & SHOW:
            self._frames += 1
            self._stage.finish()
            if self._windows is not None and self._stage.arrangement is not None:
                self._windows.follow(self._stage.arrangement)
        if flags & BARRIER:
            try:
                self._wait_at_barrier()
            finally:
                self._stage.present()
            return
        if flags & SHOW:
            self._stage.present()
        # With work in hand, reporting only every second message halves the head node's wake-ups.
        self._node.pump(block=False)
        self._owes_report = not self._owes_report and len(self._node.receiver.messages) >= 2
        self._node.report_drawn(at_once=not self._owes_report)

    def _first_finding(self) -> Finding | None:
        mismatch = self._stage.mismatch
        if mismatch is None or self._has_mismatched:
            return None
        self._has_mismatched = True
        rgb = mismatch.expected.tobytes() + mismatch.drawn.tobytes()
        return Finding(self._node.receiver.drawn, self._frames + 1, mismatch.wrong, *mismatch.expected.size, rgb)

    def _wait_at_barrier(self) -> None:
        receiver = self._node.receiver
        self._node.report_drawn()
        self._node.pump(block=False)
        while receiver.released < receiver.drawn:
            if self._unpacked is None and receiver.messages and not receiver.messages[0].flags & END_SOURCE:
                self._unpacked = self._unpacker.unpack(receiver.messages[0].payload)
            if self._windows is not None:
                self._windows.poll()  # repainting now would show the frame early, and the flip is coming anyway
            self._node.pump(block=True)
