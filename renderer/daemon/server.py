"""`glwall render`: lets head nodes in, and gives each show a fresh worker. It makes no GL call itself."""

import errno
import ipaddress
import json
import select
import signal
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from math import inf
from time import monotonic
from typing import Any

from glwall.protocol.net.acceptor import AcceptedConnection, Acceptor, show_acceptor
from glwall.protocol.net.inquiry import answer
from glwall.protocol.wire.endpoint import Endpoint
from glwall.protocol.wire.greetings import Hello, Purpose
from glwall.protocol.wire.messages import ENDED
from glwall.renderer.daemon import node_tests
from glwall.renderer.daemon.display_watch import DisplayWatch
from glwall.renderer.daemon.proc_stat import is_being_killed, is_stopped
from glwall.renderer.daemon.shows import Show, ShowStack, describe
from glwall.renderer.daemon.stacking import raise_in_order
from glwall.renderer.daemon.status import Inquiries
from glwall.renderer.daemon.worker_process import Orphans, Worker, WorkerEvent, WorkerTask
from glwall.wall.layout.geometry import NodeLayout

_QUEUE_SECONDS = 1.0  # how long a new show waits for the end of the last one to become known, or for a spare
_STUCK_SECONDS = 1.0  # how long a worker may take to notice that its show has ended
_RECONNECT_SECONDS = 0.3  # a head node that lacks this node calls more often than this
_SECONDS_TO_STOP = 8.0  # for a head node that has been told to end its show
_MOST_ENDED = 64
_HOUSEKEEPING_SECONDS = 0.25


class DaemonError(Exception):
    """The node cannot serve. The text is for the user."""


def serve(node: Endpoint, key: bytes, first: Worker, *, report: Callable[[str], None]) -> None:
    """Serves shows until SIGINT or SIGTERM, then returns. `node` comes from the daemon's own wall file.

    `first` may still be loading. The node is headless if that worker is.
    """
    handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in (signal.SIGINT, signal.SIGTERM)}
    try:
        with (
            suppress(KeyboardInterrupt),
            closing(show_acceptor(listen(node), key, node.name, report)) as acceptor,
            closing(_Daemon(node, first, report)) as daemon,
        ):
            daemon.run(acceptor)
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


def listen(node: Endpoint) -> socket.socket:
    try:
        host = str(ipaddress.IPv4Address(node.host))
    except ValueError:
        # A machine often resolves its own name to loopback, where no head node could reach it.
        host = "127.0.0.1" if node.host == "localhost" else ""
    try:
        return socket.create_server((host, node.port))
    except OSError as error:
        cause = {
            errno.EADDRINUSE: "the port is in use; is another `glwall render` running?",
            errno.EADDRNOTAVAIL: "that is not an address of this machine; check --node and the wall file",
        }.get(error.errno or 0, error.strerror)
        raise DaemonError(f"node {node.name} cannot listen on {node.host}:{node.port}: {cause}") from None


def _watch_display() -> DisplayWatch:
    try:
        return DisplayWatch()
    except OSError as error:
        raise DaemonError(f"cannot use X: {error}; install libxcb, or pass --headless") from None


def _disagreements(own: NodeLayout, theirs: NodeLayout) -> list[str]:
    """Places are not compared: GLWALL_BEZEL moves screens, and is the head node's to set."""
    ours, heads = (", ".join(f"{s.width}x{s.height}" for s in layout.screens) for layout in (own, theirs))
    if ours != heads:
        return [f"its own wall file gives it screens of {ours}, but the head node's {heads}; the head node's is used"]
    if own.monitors != theirs.monitors:
        return ["its own wall file puts its screens on other monitors than the head node's; the head node's is used"]
    return []


class _Daemon:
    def __init__(self, node: Endpoint, first: Worker, report: Callable[[str], None]) -> None:
        self._node = node
        self._address = f"{node.host}:{node.port}"
        self._headless = first.is_headless
        self._report = report
        self._workers = [first]  # all that are alive, oldest first
        self._dying: list[Worker] = []  # killed; one that is stuck in the kernel may take its time
        self._orphans = Orphans()
        self._spare: Worker | None = first  # waits for the next show
        self._blank: Worker | None = None  # the latest to be given the idle screen
        self._shows = ShowStack()
        self._ended: dict[str, str] = {}  # why, by the id of each show that may not come back
        self._last_refused = ""
        # Head nodes, each after the time at which its wait ends.
        self._queue: list[tuple[float, AcceptedConnection[Hello]]] = []
        self._inquiries = Inquiries(node.name, self._headless)
        self._node_tests = node_tests.NodeTests(self._headless)
        self._display = None if self._headless else _watch_display()
        self._display_losses = 0
        self._display_fault: str | None = None
        # After a restart in mid-show, the first worker is for the show.
        self._blank_at = monotonic() + _RECONNECT_SECONDS
        self._is_ready = False  # a worker has had its windows up

    def run(self, acceptor: Acceptor[Hello]) -> None:
        while True:
            sources: list[Acceptor[Hello] | Worker] = [
                *self._workers,
                *self._dying,
                *([acceptor] if self._is_open else []),
            ]
            until_blank = inf if self._display_fault else self._blank_at - monotonic()
            wait = min(_HOUSEKEEPING_SECONDS, max(0.0, until_blank))
            readable = select.select(sources, [], [], wait)[0]
            for worker in list(self._workers):
                if worker in readable and worker in self._workers:
                    self._hear(worker)
            for worker in list(self._dying):
                if worker in readable and worker.take_events() is None:
                    self._dying.remove(worker)
                    worker.close()
            for accepted in acceptor.pump() if self._is_open else []:
                self._receive(accepted)
            self._keep_house(monotonic())

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        for show in self._shows:
            show.accepted.reject("its daemon was stopped")

    @property
    def _is_open(self) -> bool:
        """Callers wait while the first worker with a job finds out whether this node can draw."""
        return self._is_ready or (self._blank is None and not self._shows)

    def _keep_house(self, now: float) -> None:
        for show in self._shows:
            if show.has_hung_up():
                show.has_left, show.stuck_at = True, min(show.stuck_at, now + _STUCK_SECONDS)
            if now >= show.stuck_at:
                cause = "its renderer did not notice the end of the show, and was replaced"
                self._fail_show(show, self._ended.get(show.card.id, cause))
                self._retire(show.worker)
        self._orphans.reap([*self._workers, *self._dying], now)
        queue, self._queue = self._queue, []
        for deadline, accepted in queue:
            self._consider(accepted, deadline, now)
        self._heed_display()
        if now >= self._blank_at and not self._display_fault:
            self._blank_screens()
        if now >= self._inquiries.due_at and self._is_ready:
            self._answer_inquiries()

    def _heed_display(self) -> None:
        if self._display is None or not self._is_ready:
            return
        losses, fault = self._display.losses, self._display.fault
        if fault != self._display_fault:
            self._display_fault = self._inquiries.facts["display_fault"] = fault
            self._report(f"node {self._node.name}: {fault or 'its X display works again'}")
        if losses != self._display_losses:
            self._display_losses = losses
            # A driver may spin for ever in a swap to a server that has gone, and the wall would wait for it.
            for show in self._shows:
                self._fail_show(show, "its X server has ended")
            for worker in [worker for worker in self._workers if worker is not self._spare]:
                self._retire(worker)
            self._plan_idle_screen()

    def _look_at_display(self) -> str | None:
        """Its fault, as of now."""
        if self._display is not None:
            self._display.look_again()
        self._heed_display()
        return self._display_fault

    def _start_worker(self, predecessor: Worker | None = None) -> Worker:
        self._workers.append(worker := Worker(self._headless, predecessor))
        return worker

    @property
    def _unborn_spare(self) -> Worker | None:
        """The spare, until it has been forked. That takes a moment, or for ever if the worker before it hangs."""
        return self._spare if self._spare and not self._spare.pid else None

    def _take_spare(self) -> Worker:
        """It must be given a job, at which it forks the next one."""
        spare = self._spare
        if spare is not None and (is_stopped(spare.pid) or is_being_killed(spare.pid)):
            self._retire(spare)
        taken = spare if spare in self._workers else self._start_worker()
        self._spare = self._start_worker(predecessor=taken)
        return taken

    def _retire(self, worker: Worker) -> None:
        worker.kill()
        self._workers.remove(worker)
        self._dying.append(worker)

    def _blank_screens(self) -> None:
        """A headless daemon does this once, to learn at its start whether the driver works."""
        self._blank, self._blank_at = self._take_spare(), inf
        self._blank.assign(
            WorkerTask.BLANK,
            None,
            name=self._node.name,
            layout=self._node.layout,
            address=None if self._shows else self._address,  # beside a show, the wall is black
            monitors=self._inquiries.facts["monitors"],
        )

    def _plan_idle_screen(self) -> None:
        """A head node that is still there calls again at once, and then the spare is better spent on that."""
        if not self._is_ready:  # whether the fault is this node's or that show's, the idle screen will tell
            self._blank_at = monotonic()
        elif not self._headless and not any(show.is_whole for show in self._shows):
            self._blank_at = min(self._blank_at, monotonic() + _RECONNECT_SECONDS)

    def _receive(self, accepted: AcceptedConnection[Hello]) -> None:
        purpose = accepted.hello.purpose
        if purpose in node_tests.PURPOSES:
            self._node_tests.start(accepted, dict(self._inquiries.facts))
        elif purpose is Purpose.STOP:
            self._stop(accepted)
        elif purpose is not Purpose.INQUIRY:
            self._queue.append((monotonic() + _QUEUE_SECONDS, accepted))
        else:
            self._look_at_display()
            self._inquiries.add(accepted)
            for show in self._shows:
                show.figures, show.owes_figures = None, show.is_up
                if show.is_up:
                    show.worker.ask_figures()
            self._answer_if_complete()

    def _answer_if_complete(self) -> None:
        if self._is_ready and not any(show.owes_figures for show in self._shows):
            self._answer_inquiries()

    def _answer_inquiries(self) -> None:
        self._heed_display()
        state = "showing" if any(show.is_up for show in self._shows) else "starting" if self._shows else "idle"
        self._inquiries.answer_all(state, [show.facts(monotonic()) for show in self._shows])

    def _stop(self, accepted: AcceptedConnection[Hello]) -> None:
        """The request has who asks, and then an id on each line."""
        who, *ids = accepted.hello.layout.splitlines() or [""]
        for show in self._shows:
            if show.card.id in ids:
                show.is_stopped = True
                self._tell_to_end(show, f"it was stopped by {who}")
        answer(accepted, {})

    def _tell_to_end(self, show: Show, why: str) -> None:
        if show.card.id in self._ended:
            return
        self._report(f"show from {describe(show.hello)} is told to end: {why}")
        self._ended = dict([*self._ended.items(), (show.card.id, f"{ENDED} {why}")][-_MOST_ENDED:])
        show.worker.ask_to_end(self._ended[show.card.id])
        show.stuck_at = min(show.stuck_at, monotonic() + _SECONDS_TO_STOP)

    def _consider(self, accepted: AcceptedConnection[Hello], deadline: float, now: float) -> None:
        hello = accepted.hello
        if hello.purpose is Purpose.JOIN and hello.card.id in self._ended:
            accepted.reject(self._ended[hello.card.id])
        elif self._unborn_spare and now < deadline:
            self._queue.append((deadline, accepted))
        elif (objection := self._shows.objection(hello)) is None:
            for show in self._shows.superseded_by(hello):
                self._end_show(show)  # its worker, stuck or not, goes when the new one's windows are up
            self._ended.pop(hello.card.id, None)
            self._admit(accepted)
        elif now < deadline:
            self._queue.append((deadline, accepted))
        else:
            accepted.reject(objection)
            if hello.purpose is Purpose.START or self._last_refused != hello.head:
                self._report(f"turned {hello.head} away: {objection}")
            self._last_refused = hello.head

    def _admit(self, accepted: AcceptedConnection[Hello]) -> None:
        try:
            layout = NodeLayout.from_json(accepted.hello.layout)
        except ValueError as error:
            accepted.reject(str(error))
            return
        if fault := self._look_at_display():
            accepted.reject(fault)
            return
        is_start = accepted.hello.purpose is Purpose.START
        warnings = _disagreements(NodeLayout.from_json(self._node.layout), layout) if is_start else []
        self._report(f"show from {accepted.hello.head} {'begins' if is_start else 'is joined'}")
        for warning in warnings:
            self._report(f"node {self._node.name}: {warning}")
        if overdue := self._unborn_spare:
            self._retire(overdue)
        worker = self._take_spare()
        worker.assign(
            WorkerTask.SHOW,
            accepted.connection,
            secret=accepted.secret.hex(),
            hello=accepted.hello.to_json(),
            frames_read=accepted.frames_read,
            warnings=warnings,
            monitors=self._inquiries.facts["monitors"],
            address=self._address,
        )
        self._shows.add(show := Show(worker, accepted, monotonic()))
        if show.is_whole:
            self._blank_at = inf
        elif self._blank is None and not self._headless:  # after a restart, so that no desktop shows beside it
            self._blank_at = monotonic()
        self._inquiries.facts["shows"] += 1

    def _hear(self, worker: Worker) -> None:
        events = worker.take_events()
        if events is None:
            self._bury(worker)
        for kind, text in events or []:
            show = self._shows.of(worker)
            if worker not in self._workers:
                return
            if kind is WorkerEvent.UP:
                facts = json.loads(text)
                windows = facts.pop("windows")
                self._learn(facts)
                self._take_over(worker, windows)
            elif kind is WorkerEvent.MONITORS:
                self._learn(json.loads(text))
            elif not (self._is_ready or show):
                raise DaemonError(text)
            elif kind is WorkerEvent.FIGURES and show:
                with suppress(ValueError, RecursionError):
                    show.figures, show.owes_figures = json.loads(text), False
                self._answer_if_complete()
            elif kind is WorkerEvent.SHOWN and show:
                self._note_first_frame(show)
            elif kind is WorkerEvent.FAILED:
                self._report(text)
                self._inquiries.facts["last_failure"] = text
            if show and kind in (WorkerEvent.OVER, WorkerEvent.CUT_OFF, WorkerEvent.FAILED):
                self._end_show(show)
                if kind is WorkerEvent.CUT_OFF or show.is_stopped or not self._is_ready:
                    self._plan_idle_screen()

    def _learn(self, facts: dict[str, Any]) -> None:
        old_faults = self._inquiries.facts["monitor_faults"]
        self._inquiries.facts |= facts
        if (faults := self._inquiries.facts["monitor_faults"]) != old_faults:
            self._report(f"node {self._node.name}: {'; '.join(faults) or 'all its screens have their monitors again'}")

    def _backdrops(self) -> list[Worker]:
        """The workers that only keep a picture up: the idle screen, or an ended show's last frame."""
        return [worker for worker in self._workers if worker is not self._spare and not self._shows.of(worker)]

    def _take_over(self, worker: Worker, windows: list[int]) -> None:
        """Its windows are up, so older ones can go without the desktop showing through."""
        show = self._shows.of(worker)
        if show is None or show.card.is_exclusive:
            older = self._workers[: self._workers.index(worker)]
            for backdrop in self._backdrops():
                if backdrop in older:
                    self._retire(backdrop)
        if show is not None:
            show.is_up, show.windows = True, windows
        above = [each for each in self._shows if not each.card.is_exclusive and each.windows]
        if above and above != [show]:
            raise_in_order([window for each in above for window in each.windows])
        if not self._is_ready:
            self._is_ready = True
            self._report(f"node {self._node.name} is ready on {self._address}")
            self._answer_inquiries()

    def _note_first_frame(self, show: Show) -> None:
        show.has_shown = True
        for other in self._shows.replaced_by(show):
            self._tell_to_end(other, f"it was replaced by the show from {describe(show.hello)}")
        self._settle_backdrops()

    def _settle_backdrops(self) -> None:
        """Under a whole show none is needed. Beside shows that have a part of the wall, it is black."""
        shown = [show for show in self._shows if show.has_shown]
        for backdrop in self._backdrops() if shown else ():
            if any(show.is_whole for show in shown):
                self._retire(backdrop)
            else:
                backdrop.ask_for_black()

    def _bury(self, worker: Worker) -> None:
        cause = worker.cause_of_death()
        self._workers.remove(worker)
        worker.close()
        if not self._is_ready and (worker is self._blank or (worker is self._spare and worker.pid)):
            raise DaemonError(f"node {self._node.name} cannot start: {cause}")
        if show := self._shows.of(worker):
            self._fail_show(show, cause)
        # Neither the spare nor an idle worker is replaced, or a fault in starting would repeat without end.
        if worker is self._spare:
            self._spare = None
        elif worker is not self._blank and not self._backdrops():
            self._plan_idle_screen()

    def _fail_show(self, show: Show, cause: str) -> None:
        self._report(f"show from {show.hello.head} failed: {cause}")
        self._inquiries.facts["last_failure"] = cause
        show.accepted.reject(cause)
        self._shows.remove(show)
        if not (self._shows and self._backdrops()):
            self._plan_idle_screen()

    def _end_show(self, show: Show) -> None:
        """Its last frame stays up only if it had the whole wall to itself."""
        self._report(f"show from {show.hello.head} is over")
        show.accepted.connection.close()
        self._shows.remove(show)
        lies_on_top = not show.card.is_exclusive and any(other.has_shown for other in self._shows)
        if show.worker in self._workers and (lies_on_top or not show.is_whole):
            self._retire(show.worker)
            if not (self._shows and self._backdrops()):
                self._plan_idle_screen()
        self._settle_backdrops()
        self._answer_if_complete()
