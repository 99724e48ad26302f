"""The process that owns a node's windows and GL state for one show. renderer/workers.py starts it."""

import ctypes
import json
import select
import signal
import socket
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from glwall.protocol.door import Door, Guest
from glwall.protocol.endpoint import PeerError
from glwall.protocol.handshake import Hello
from glwall.protocol.node import Node
from glwall.protocol.packing import StreamError, available_codecs
from glwall.renderer.errors import RendererError
from glwall.renderer.show import Show
from glwall.renderer.stage import Stage, StageError
from glwall.renderer.workers import News, Task
from glwall.wall.geometry import NodeLayout

if TYPE_CHECKING:
    from glwall.renderer.windows import Windows

_PR_SET_PDEATHSIG = 1
_EXPECTED = (RendererError, StreamError)


class _Process:
    def __init__(self, control: socket.socket, headless: bool) -> None:
        self._control = control
        self._headless = headless
        self._windows: Windows | None = None
        self._stage: Stage | None = None
        if headless:
            with suppress(StageError):  # it fails again when there is someone to tell
                self._stage = Stage(None)
        else:
            from glwall.renderer import windows  # only here, as GLFW is slow to load

            self._open_windows = windows.Windows

    def run(self) -> None:
        marker, fds, _, _ = socket.recv_fds(self._control, 1, 1)
        if not marker:
            return
        with self._control.makefile("rb") as lines:
            job = json.loads(lines.readline())
        try:
            if job["task"] == Task.BLANK:
                self._open(job["name"], NodeLayout.from_json(job["layout"]), local=False)
            elif job["task"] == Task.SHOW:
                guest = Guest(socket.socket(fileno=fds[0]), bytes.fromhex(job["secret"]), Hello.from_json(job["hello"]))
                self._serve(guest, job["warnings"], local=False)
            elif guest_of_local_node := self._await_guest(socket.socket(fileno=fds[0]), job):
                self._serve(guest_of_local_node, [], local=True)
        except _EXPECTED as error:
            self._tell(News.FAILED, str(error))
            return
        self._tell(News.OVER)
        self._linger()

    def _tell(self, news: News, text: str = "") -> None:
        with suppress(OSError):
            self._control.sendall(json.dumps([news, text]).encode() + b"\n")

    def _wait_for(self, fd: int) -> bool:
        """False if the parent has hung up instead."""
        poller = select.poll()
        poller.register(fd, select.POLLIN)
        poller.register(self._control, select.POLLIN)
        return self._control.fileno() not in dict(poller.poll())

    def _await_guest(self, listener: socket.socket, job: dict[str, Any]) -> Guest | None:
        with closing(Door(listener, bytes.fromhex(job["key"]), job["name"], lambda _: None)) as door:
            while self._wait_for(door.fileno()):
                if guests := door.pump():
                    return guests[0]
        return None

    def _open(self, name: str, layout: NodeLayout, local: bool) -> Stage:
        if not self._headless:
            self._windows = self._open_windows(name, layout, local)
        stage = self._stage = self._stage or Stage(self._windows)
        stage.begin(layout)
        stage.present()
        self._tell(News.UP)
        return stage

    def _serve(self, guest: Guest, warnings: list[str], local: bool) -> None:
        with closing(Node(guest)) as node, suppress(PeerError):
            try:
                stage = self._open(guest.hello.node, NodeLayout.from_json(guest.hello.layout), local)
                node.welcome(stage.capabilities(), available_codecs(), warnings)
                Show(node, stage, self._windows).run()
            except Exception as error:
                node.fail(str(error) if isinstance(error, _EXPECTED) else f"its renderer failed with {error!r}")
                raise

    def _linger(self) -> None:
        """Keeps the last frame on the screens until the parent has something better."""
        if self._windows is None or self._stage is None:
            return
        while True:
            while self._windows.poll():
                self._stage.present()
            if not self._wait_for(self._windows.fileno()):
                return


def main(arguments: list[str]) -> None:
    # A parent that died before this call has closed the control socket, which ends a worker that has no show yet.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    _Process(socket.socket(fileno=int(arguments[0])), "--headless" in arguments).run()


if __name__ == "__main__":
    main(sys.argv[1:])
