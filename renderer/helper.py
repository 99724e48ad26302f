"""A node that draws a share of another's screens, and sends it the pixels."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from time import monotonic, perf_counter

import numpy as np

from glwall.protocol.blocks import SHOW, Message
from glwall.protocol.node import Node
from glwall.protocol.pixel_links import Outlet, Parcel
from glwall.protocol.pixels import FAR, Box, Patch, pack
from glwall.renderer.plans import IDLE, Task
from glwall.renderer.shares import Share
from glwall.renderer.stage import Stage
from glwall.renderer.teammate import REPORT, REPORT_STEP, Teammate, picture_step, run_step
from glwall.renderer.transfers import Readback
from glwall.wall.teams import Split, Team

_UNDRAWN = 0xFF030201  # the colour with which dealing.c starts a part
_SECONDS_TO_CALL_AGAIN = 1.0
_PARCELS_A_VIEW = 64  # more than the frames in flight can give rise to


def _drawn_part(patch: Patch) -> Patch:
    """The owner reads, merges and writes back only this much."""
    drawn = patch.depth != FAR
    rows, columns = (np.flatnonzero(np.any(drawn, axis)).tolist() or [0] for axis in (1, 0))
    return patch.part(Box(columns[0], rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]))


class Helper(Teammate):
    """A thread packs straight from the driver's buffers and another sends, while this one draws on."""

    def __init__(self, team: Team, node: Node, stage: Stage) -> None:
        super().__init__(team, node, stage)
        self._outlet: Outlet | None = None
        self._secret, self._called_at = "", 0.0
        self._readbacks = [Readback() for _ in self._shares]
        self._packer = ThreadPoolExecutor(1, "packer")
        self._packing: Future[None] | None = None  # the latest job
        self._pack_seconds = 0.0  # since the last report

    def cue(self, name: str, value: bytes) -> None:
        super().cue(name, value)
        self._call()

    def replay(self, message: Message, records: memoryview) -> None:
        super().replay(message, records)
        if not message.flags & SHOW:
            return
        self._call()
        busy = [share for share in self._shares if share.task != IDLE]
        if not (busy and self._plan):
            return
        is_dealt = self._plan.split is Split.DRAWS
        is_right = is_dealt or all(share.state.is_right for share in busy)
        if is_right and not is_dealt:
            self._send_pictures(busy)
        self._later(
            partial(self._report, self._node.receiver.drawn, is_right, self._draw_seconds, self._transfer_seconds)
        )

    def close(self) -> None:
        self._packer.shutdown()
        if self._outlet:
            self._outlet.close()
        for readback in self._readbacks:
            readback.close()

    def _task(self, share: Share) -> Task:
        return self._plan.task(self._team.name, self._turn, share.eye) if self._plan else IDLE

    def _call(self) -> None:
        plan, outlet = self._next_plan, self._outlet
        is_broken = outlet and outlet.failure and monotonic() - self._called_at > _SECONDS_TO_CALL_AGAIN
        if plan and (plan.secret != self._secret or is_broken):
            self._await_packer()
            if outlet:
                outlet.close()
            room = _PARCELS_A_VIEW * len(self._shares)
            self._outlet = Outlet((plan.host, plan.port), bytes.fromhex(plan.secret), self._team.name, room)
            self._secret, self._called_at = plan.secret, monotonic()

    def _send_pictures(self, shares: list[Share]) -> None:
        began = perf_counter()
        self._await_packer()
        reading = [s for s in shares if (box := s.box_of(s.task)) and self._readbacks[s.index].begin(s.handle, box)]
        for share in reading:
            patch = self._readbacks[share.index].finish()
            if share.task.lanes > 1:
                patch = Patch(0, 0, patch.colour[share.rows(share.task)])
            self._later(partial(self._send, self._node.receiver.drawn, picture_step(share), patch))
        self._transfer_seconds += perf_counter() - began

    def _compose(self, share: Share, mark: int, ranks: range, equal_wins: bool) -> bool:
        began = perf_counter()
        self._await_packer()
        readback = self._readbacks[share.index]
        if share.task.rank in ranks and readback.begin(share.handle, share.whole, with_depth=True):
            patch = readback.finish()
            if equal_wins and patch.depth is not None:  # what was drawn at the far plane must count as drawn
                at_far = (patch.depth == FAR) & (patch.colour != _UNDRAWN)
                patch = patch._replace(depth=patch.depth - at_far.astype(np.uint32))
            if self._team.sharing.trims:
                patch = _drawn_part(patch)
            self._later(partial(self._send, self._node.receiver.drawn, run_step(share, mark), patch))
        self._transfer_seconds += perf_counter() - began
        return True

    def _later(self, job: Callable[[], None]) -> None:
        if self._team.sharing.overlaps:
            self._packing = self._packer.submit(job)
        else:
            job()

    def _await_packer(self) -> None:
        if self._packing:
            self._packing.result()

    def _send(self, number: int, step: int, patch: Patch) -> None:
        began = perf_counter()
        self._post(Parcel(number, step, pack(patch, trims=self._team.sharing.trims)))
        self._pack_seconds += perf_counter() - began

    def _report(self, number: int, is_right: bool, drawing: float, reading: float) -> None:
        packing, self._pack_seconds = self._pack_seconds * self._team.sharing.overlaps, 0.0
        self._post(Parcel(number, REPORT_STEP, REPORT.pack(is_right, drawing, reading, packing)))

    def _post(self, parcel: Parcel) -> None:
        if self._outlet:
            self._outlet.offer(parcel)
