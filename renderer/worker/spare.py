"""A worker's wait for its job. It leaves a copy of itself as the next spare, which thus has nothing to load."""

import json
import os
import socket
import time
from typing import Any, NamedTuple

from glwall.protocol.prctl import die_with_parent
from glwall.renderer.daemon.worker_process import WorkerEvent

_MOST_DESCRIPTORS = 3
_POLL_SECONDS = 0.001


class Assignment(NamedTuple):
    control: socket.socket
    job: dict[str, Any]
    connection: socket.socket | None


def await_job(control: socket.socket) -> Assignment | None:
    """None if the parent has gone. Call it before any thread starts or any driver loads, as neither survives a fork."""
    while True:
        # A parent that died before this call has closed the control socket, which ends a worker that has no show yet.
        die_with_parent()
        marker, fds, _, _ = socket.recv_fds(control, 1, _MOST_DESCRIPTORS)
        if not marker:
            return None
        with os.fdopen(fds[0], "rb") as file:
            file.seek(0)
            job = json.load(file)
        sockets = {name: socket.socket(fileno=fd) for name, fd in zip(job["sockets"], fds[1:], strict=True)}
        connection, successor = sockets.get("connection"), sockets.get("successor")
        if successor is None or not _fork_sibling(successor):
            return Assignment(control, job, connection)
        for predecessors in filter(None, (control, connection)):
            predecessors.close()
        control = successor


def _fork_sibling(control: socket.socket) -> bool:
    """True in the new process. It is orphaned at once, so that the daemon adopts it."""
    daemon = os.getppid()
    try:
        go_between = os.fork()
    except OSError:  # the daemon sees the socket close, and starts the next worker afresh
        control.close()
        return False
    if go_between:
        control.close()
        os.waitpid(go_between, 0)
        return False
    try:
        go_between = os.getpid()
        if os.fork() == 0:
            os.setsid()
            while os.getppid() == go_between:
                time.sleep(_POLL_SECONDS)
            if os.getppid() == daemon:
                control.sendall(json.dumps([WorkerEvent.BORN, str(os.getpid())]).encode() + b"\n")
                return True
    except OSError:
        pass
    os._exit(0)
