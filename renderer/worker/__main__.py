"""The process that owns a node's windows and GL state for one show. renderer/daemon/worker_process.py starts it."""

import importlib
import json
import logging
import os
import select
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from glwall.protocol.codec.packing import StreamError, available_codecs
from glwall.protocol.delivery.liveness import HEARTBEAT_SECONDS, SILENT_SECONDS
from glwall.protocol.log import start_logging
from glwall.protocol.net.acceptor import AcceptedConnection, show_acceptor
from glwall.protocol.net.node import Node
from glwall.protocol.net.udp import Listener
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.greetings import Hello, Purpose
from glwall.protocol.wire.messages import Kind
from glwall.renderer.daemon.proc_stat import Vitals, is_stopped
from glwall.renderer.daemon.worker_process import WorkerEvent, WorkerOrder, WorkerTask
from glwall.renderer.errors import RendererError
from glwall.renderer.views.node_gl import NodeGl, NodeGlError
from glwall.renderer.worker.show import NodeShow
from glwall.renderer.worker.spare import await_job
from glwall.wall.layout.geometry import NodeLayout
from glwall.wall.layout.monitors import Monitor

if TYPE_CHECKING:
    from glwall.renderer.windows.windows import Windows

_FIGURES_POLLS = 50
_POLL_SECONDS = 0.01
_EXPECTED = (RendererError, StreamError)

_log = logging.getLogger("glwall.renderer.worker")


class _Process:
    def __init__(self, control: socket.socket, headless: bool) -> None:
        self._control = control
        self._headless = headless
        self._windows: Windows | None = None
        self._node_gl: NodeGl | None = None
        self._node: Node | None = None  # during a show
        self._known_monitors: list[Monitor] = []
        self._end_reason = ""
        self._black_bell = os.eventfd(0)
        self._telling = threading.Lock()

    def run(self, job: dict[str, Any], connection: socket.socket | None) -> None:
        self._known_monitors = [Monitor.from_json(monitor) for monitor in job.get("monitors", ())]
        threading.Thread(target=self._heed_parent, args=(job["task"] == WorkerTask.SHOW,), daemon=True).start()
        event = WorkerEvent.OVER
        try:
            if connection is None:
                self._open(job["name"], NodeLayout.from_json(job["layout"]), local=False, address=job["address"])
            elif job["task"] == WorkerTask.SHOW:
                hello = Hello.from_json(job["hello"])
                accepted = AcceptedConnection(connection, bytes.fromhex(job["secret"]), hello, job["frames_read"])
                event = self._serve(accepted, job["warnings"], address=job["address"])
            else:
                if self._headless:  # while the head node gets ready
                    with suppress(NodeGlError):  # it fails again when there is someone to tell
                        self._node_gl = NodeGl(None)
                event = self._serve(self._await_head(connection, job), [], address=None)
        except _EXPECTED as error:
            self._tell(WorkerEvent.FAILED, str(error))
            return
        self._tell(event)
        self._linger()

    def _tell(self, event: WorkerEvent, text: str = "") -> None:
        _log.debug("%s %s", event, text)
        with self._telling, suppress(OSError):
            self._control.sendall(json.dumps([event, text]).encode() + b"\n")

    def _heed_parent(self, is_daemon: bool) -> None:
        """A thread: fetches figures when the daemon asks, and takes a daemon that is stopped for a hung node."""
        stopped_for, unread = 0.0, b""
        poller = select.poll()
        poller.register(self._control, select.POLLIN)
        with suppress(OSError):
            while True:
                if poller.poll(1000 * HEARTBEAT_SECONDS if is_daemon and self._node else 1000):
                    if not (data := self._control.recv(1 << 16)):
                        break
                    *lines, unread = (unread + data).split(b"\n")
                    for order, text in dict(map(json.loads, lines)).items():
                        self._obey(order, text)
                node = self._node
                stopped_for = stopped_for + HEARTBEAT_SECONDS if is_daemon and node and is_stopped(os.getppid()) else 0
                if node and stopped_for >= SILENT_SECONDS - 2 * HEARTBEAT_SECONDS:
                    node.fail("its daemon is stopped")
        os._exit(0)

    def _obey(self, order: str, text: str) -> None:
        if order == WorkerOrder.FIGURES:
            self._fetch_figures()
        elif order == WorkerOrder.BLACK:
            os.eventfd_write(self._black_bell, 1)
        else:
            self._end_reason = text
            self._pass_on_end()

    def _pass_on_end(self) -> None:
        if (node := self._node) and self._end_reason:
            with suppress(PeerError):
                node.tell(Kind.END, self._end_reason.encode(errors="replace"))

    def _fetch_figures(self) -> None:
        if (node := self._node) is None:
            return
        node.receiver.figures = None
        with suppress(PeerError):
            node.ask_figures()
        for _ in range(_FIGURES_POLLS):
            time.sleep(_POLL_SECONDS)
            if figures := node.receiver.figures:
                self._tell(WorkerEvent.FIGURES, figures)
                return

    def _await_head(self, listener: socket.socket, job: dict[str, Any]) -> AcceptedConnection[Hello]:
        with closing(show_acceptor(listener, bytes.fromhex(job["key"]), job["name"], lambda _: None)) as acceptor:
            while not (accepted_connections := acceptor.pump(1.0)):
                pass
        return accepted_connections[0]

    def _open(
        self, name: str, layout: NodeLayout, local: bool, address: str | None = None, is_shared: bool = False
    ) -> NodeGl:
        """With an `address`, the screens say who they are until they have a frame. Shared ones stay hidden."""
        if layout.device is not None:
            from glwall.renderer.native.devices import choose_device

            choose_device(layout.device)
            self._node_gl = None
        if not (self._headless or layout.helps):
            from glwall.renderer.windows.windows import Windows

            windows = self._windows = Windows(name, layout, local, self._known_monitors, is_shared)
            if not local:
                windows.on_change = lambda: self._tell(WorkerEvent.MONITORS, json.dumps(windows.facts()))
        node_gl = self._node_gl = self._node_gl or NodeGl(self._windows)
        node_gl.begin(layout)
        if address is not None:
            node_gl.idle(name, address)
        node_gl.present()
        self._tell(WorkerEvent.UP, json.dumps(self._facts(node_gl)))
        return node_gl

    def _facts(self, node_gl: NodeGl) -> dict[str, object]:
        with (listener := Listener()).socket:
            return {
                **(self._windows.facts() if self._windows else {}),
                "windows": self._windows.handles if self._windows else [],
                "driver": node_gl.capabilities().driver,
                "gl_version": node_gl.capabilities().versions.get("gl"),
                "codecs": available_codecs(),
                "receive_buffer": listener.buffer_bytes,
            }

    def _serve(self, accepted: AcceptedConnection[Hello], warnings: list[str], address: str | None) -> WorkerEvent:
        """`address` is the daemon's, and None for a local node."""
        hello = accepted.hello
        with closing(Node(accepted, is_at_work=Vitals().is_at_work)) as node, suppress(PeerError):
            try:
                layout = NodeLayout.from_json(hello.layout)
                is_shared = bool(address) and not hello.card.is_exclusive
                idle_address = address if hello.purpose is Purpose.JOIN and not is_shared else None
                node_gl = self._open(hello.node, layout, not address, idle_address, is_shared)
                show = NodeShow(node, node_gl, self._windows, lambda: self._tell(WorkerEvent.SHOWN))
                monitor_faults = self._windows.faults() if self._windows else []
                node.welcome(node_gl.capabilities(), available_codecs(), [*warnings, *monitor_faults])
                self._node = node
                self._pass_on_end()
                show.run()
            except Exception as error:
                node.fail(str(error) if isinstance(error, _EXPECTED) else f"its renderer failed with {error!r}")
                raise
            finally:
                self._node = None
        return WorkerEvent.OVER if node.receiver.has_ended else WorkerEvent.CUT_OFF

    def _linger(self) -> None:
        """Keeps the last frame on the screens until the parent has something better."""
        if self._windows is None or self._node_gl is None:
            return
        while True:
            while self._windows.poll():
                self._node_gl.present()
            self._windows.take_inputs()
            if self._black_bell in select.select([self._windows.fileno(), self._black_bell], [], [])[0]:
                os.eventfd_read(self._black_bell)
                self._node_gl.begin(self._node_gl.layout)
                self._node_gl.present()


def main(arguments: list[str]) -> None:
    if "--verbose" in arguments:
        start_logging()
    headless = "--headless" in arguments
    if not headless:  # GLFW is slow to load
        importlib.import_module("glwall.renderer.windows.windows")
    if assignment := await_job(socket.socket(fileno=int(arguments[0]))):
        _Process(assignment.control, headless).run(assignment.job, assignment.connection)


if __name__ == "__main__":
    main(sys.argv[1:])
