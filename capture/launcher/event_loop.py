"""The launcher's event loop, from the program's start to its end."""

import select
import signal
import time
from collections.abc import Callable, Sequence
from math import inf

from glwall.capture.launcher.joiner_sink import JoinerSink
from glwall.capture.launcher.read_ahead import ReadAhead
from glwall.capture.launcher.relay import Relay
from glwall.capture.launcher.waking import Waker
from glwall.capture.process.program import SECONDS_TO_QUIT, Program
from glwall.capture.process.scheduling import give_way
from glwall.capture.process.signals import ENDING, Signals
from glwall.capture.ring.reader import Ring, RingError, RingListener
from glwall.capture.services.base import Service, hooks
from glwall.capture.services.sink import Sink
from glwall.protocol.codec.buffers import free_idle_leases

NO_GL_CAUSES = (
    "glwall finds no X window of it to show, even as pixels; "
    "it may have handed its work to a copy of itself that was already running"
)

_SECONDS_TO_FIRST_CONTEXT = 15.0
# A wrapper may leave its program in the background and exit before that has got as far as OpenGL.
_SECONDS_FOR_ORPHANS = 5.0
_LONGEST_SLEEP = 0.2
_SECONDS_OF_ECHO = 0.2  # timeout(1) signals its command, and then the whole process group


class EventLoop:
    """A frame costs one poll, one receive and one send here, beside what the transport needs."""

    def __init__(
        self,
        program: Program,
        signals: Signals,
        listener: RingListener,
        sink: Sink,
        joiners: JoinerSink,
        relay: Relay,
        report: Callable[[str], None],
        services: Sequence[Service] = (),
        may_draw_late: Callable[[], bool] = lambda: False,
        against_still: str = "",
    ) -> None:
        """`may_draw_late` excuses a program that has long been running without OpenGL. See Waker for the last."""
        self._may_draw_late = may_draw_late
        self._program = program
        self._signals = signals
        self._listener = listener
        self._sink = sink
        self._joiners = joiners
        self._relay = relay
        self._report = report
        self.abandoned = 0  # processes that went on without the wall
        self._rings: dict[int, Ring] = {}
        self._ahead = ReadAhead(relay.packer_for, self._handle, sink.can_send)
        self._stalled = False  # a notice waits, and the launcher can take no more
        self._warn_at = time.monotonic() + _SECONDS_TO_FIRST_CONTEXT
        self._end_at = inf  # once the program itself has exited: when to stop waiting for the rest
        self._hang_up_at = inf  # when a stalled wall must stop holding up a program that was told to end
        self._chunks_at_signal = 0
        self._leave_wall_at = inf
        self._signalled_at = -inf
        self.patience = SECONDS_TO_QUIT  # with the wall, once the program has been told to end
        self._all_but_rings, self._all = select.poll(), select.poll()
        self._services = {fd: service for service in services if (fd := service.fileno()) is not None}
        self._on_input, self._on_tick = hooks(services, Service.on_input), hooks(services, Service.on_tick)
        self._waker = Waker(joiners, relay, report, against_still)
        for fd in (sink.fileno(), signals.fd, listener.fd, self._ahead.fd, *self._services):
            self._all_but_rings.register(fd, select.POLLIN)
            self._all.register(fd, select.POLLIN)

    def run(self, frame_limit: int | None, has_failed: Callable[[], bool]) -> None:
        """Returns with the program ended, or stopped at `frame_limit` or because `has_failed` said so."""
        give_way()
        try:
            self._loop(frame_limit, has_failed)
            must_stop = self._program.told_to_end or self._relay.frames == frame_limit or has_failed()
            if must_stop:
                self._program.ask_to_quit()
        finally:
            self._ahead.close()
            self._joiners.stop_calling()
            self._listener.close()
            for ring in self._rings.values():
                ring.close()
            self._rings.clear()
        if not self._program.told_to_end:
            self._joiners.replay_journal()  # no snapshot can come now
        if must_stop:
            self._program.wait_or_kill(pause=self._sink.pump)

    def out_of_patience(self) -> bool:
        """After `run`: has the user asked not to wait for the wall any longer?"""
        now = time.monotonic()
        if any(received.number in ENDING for received in self._signals.take()):
            if now - self._signalled_at >= _SECONDS_OF_ECHO:
                self._leave_wall_at = now
        elif self._program.told_to_end:
            self._leave_wall_at = min(self._leave_wall_at, now + self.patience)
        return now >= self._leave_wall_at

    def has_unhandled_notices(self) -> bool:
        return self._ahead.is_busy or bool(select.select(list(self._rings), [], [], 0)[0])

    def _loop(self, frame_limit: int | None, has_failed: Callable[[], bool]) -> None:
        sink, joiners, relay, rings, ahead = self._sink, self._joiners, self._relay, self._rings, self._ahead
        sink_fd = sink.fileno()
        now = chores_at = 0.0
        wants_snapshot = had_rings = False
        while True:
            timeout = sink.timeout()
            poller = self._all_but_rings if self._stalled else self._all
            events = poller.poll(1000 * max(0.0, min(timeout, chores_at - now)))
            sink_is_due = timeout <= 0 or not events
            for fd, _ in events:
                if fd == sink_fd:
                    sink_is_due = True
                elif ring := rings.get(fd):
                    if ahead.is_full or not sink.can_send():
                        self._stalled = True
                        continue
                    ahead.take(ring, ring.receive())
                    if relay.frames == frame_limit:
                        return
                elif fd == ahead.fd:
                    ahead.acknowledge()
                elif fd == self._signals.fd:
                    self._handle_signals()
                    chores_at = 0.0
                elif fd == self._listener.fd:
                    self._accept()
                elif service := self._services.get(fd):
                    service.on_readable()
                    if frame_limit and relay.frames == frame_limit:
                        return
                    sink_is_due = True
            if sink_is_due:
                sink.pump()
                if self._on_input:
                    self._hand_out_inputs()
                wants_snapshot = joiners.take_snapshot_wish()
            while ahead.is_busy and ahead.advance():
                if relay.frames == frame_limit:
                    return
            if self._stalled and not ahead.is_full and sink.can_send():
                self._stalled = False
            if rings:
                spare_frames = sink.spare_frames
                for ring in rings.values():
                    ring.allow(spare_frames)
            elif had_rings:
                chores_at = 0.0
            had_rings = bool(rings)
            now = time.monotonic()
            if wants_snapshot:
                wants_snapshot = False
                ahead.in_turn(lambda: relay.ask_snapshots(rings.values()))
                self._waker.begin(now)
                chores_at = min(chores_at, self._waker.due_at)
            if now >= chores_at:
                chores_at = now + _LONGEST_SLEEP
                self._do_chores(now)
                if has_failed() or self._is_over(now):
                    return

    def _hand_out_inputs(self) -> None:
        for node, payload in self._sink.take_inputs():
            for hook in self._on_input:
                hook(node, payload)

    def _handle(self, ring: Ring, packet: bytes, payload: memoryview | None) -> None:
        try:
            if packet:
                self._relay.forward(ring, packet, payload)
                return
        except RingError as error:
            self._report(f"process {ring.pid} goes on without the wall: {error}")
            self.abandoned += 1
        self._drop(ring)

    def _accept(self) -> None:
        try:
            ring = self._listener.accept(max(0, self._sink.spare_frames))
        except OSError as error:
            self._report(f"cannot take any more GL processes: {error.strerror}")
            self.abandoned += 1
            for poller in (self._all, self._all_but_rings):
                poller.unregister(self._listener.fd)
            self._listener.close()
        else:
            self._rings[ring.fd] = ring
            self._all.register(ring.fd, select.POLLIN)

    def _drop(self, ring: Ring) -> None:
        self._all.unregister(ring.fd)
        del self._rings[ring.fd]
        ring.close()
        self._relay.end_source(ring)

    def _handle_signals(self) -> None:
        program = self._program
        for received in self._signals.take():
            if received.number == signal.SIGCHLD:
                program.reap()
                continue
            program.pass_on(received, (ring.pid for ring in self._rings.values()))
            if received.number in ENDING:
                self._signalled_at = time.monotonic()
            if received.number in ENDING and self._hang_up_at == inf and self._holds_program():
                self._hang_up_at, self._chunks_at_signal = time.monotonic() + SECONDS_TO_QUIT, self._relay.chunks

    def _holds_program(self) -> bool:
        return self._stalled or self._ahead.is_busy or any(ring.is_waiting for ring in self._rings.values())

    def _do_chores(self, now: float) -> None:
        self._relay.take_node_notices()
        free_idle_leases(now)
        for hook in self._on_tick:
            hook(now)
        if now >= self._waker.due_at:
            self._waker.run(self._holds_program(), now)
        if now >= self._warn_at:
            self._warn_at = inf
            if not (self._listener.accepted or self._relay.frames or self._may_draw_late()):
                self._report(f"the program has not used OpenGL yet; {NO_GL_CAUSES}")
        if self._relay.chunks != self._chunks_at_signal or not self._holds_program():
            self._hang_up_at = inf
        if now >= self._hang_up_at:
            self._report("the wall is not keeping up, so the program goes on without it")
            self._stalled = False
            self._hang_up_at = inf
            self._ahead.abandon()
            self.abandoned += len(self._rings)
            for ring in list(self._rings.values()):
                self._drop(ring)

    def _is_over(self, now: float) -> bool:
        program = self._program
        if program.status is None:
            return False
        if program.told_to_end:
            return not self._rings or now >= program.ask_to_quit()
        if self._rings or (self._relay.has_pixel_window and program.family()):
            return False
        self._end_at = min(self._end_at, now + _SECONDS_FOR_ORPHANS)
        return self._relay.frames > 0 or now >= self._end_at or not program.family()
