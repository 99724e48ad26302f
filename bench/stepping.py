"""A show whose program waits after each frame, so that every process is idle whenever it is measured."""

import os
import select
import time
from collections.abc import Sequence
from contextlib import ExitStack

from bench.cluster import Cluster
from bench.errors import BenchError
from bench.measure import is_complaint
from bench.rig import GLWALL, Driver, Rig
from bench.usage import wait_until_quiet
from tests.support.frame_gate import gated
from tests.support.processes import running

_PATIENCE_SECONDS = 300
_POLL_SECONDS = 0.01


class SteppedShow:
    def __init__(
        self,
        rig: Rig,
        cluster: Cluster,
        program: list[str],
        stack: ExitStack,
        driver: Driver = Driver.LLVMPIPE,
        wrapper: Sequence[str] = (),
    ) -> None:
        """`driver` is the head node's, and `wrapper` is a command that runs the launcher."""
        self._cluster = cluster
        self._log = rig.folder / "stepped.log"
        self._gate, self._steps = os.pipe()
        stack.callback(os.close, self._gate)
        stack.callback(os.close, self._steps)
        launcher = [*wrapper, *GLWALL, "run", "--quiet", "--wall", str(cluster.wall), "--"]
        command = cluster.lan.command(0, *launcher, *gated(program, self._gate, rig.folder))
        environment = rig.environment(driver) | {"HOME": stack.enter_context(rig.new_home())}
        with self._log.open("w") as log:
            options = {"env": environment, "stdout": log, "stderr": log, "pass_fds": [self._gate]}
            self.launcher = stack.enter_context(running(command, **options))

    def draw(self, frames: int) -> None:
        self._step(frames)
        wait_until_quiet([self.launcher.pid, *self._cluster.daemons], _PATIENCE_SECONDS)
        self._check_launcher()

    def draw_until_begin(self) -> None:
        """Up to the workload's measured part."""
        while "begin" not in self._lines():
            self._step(1)
        self.draw(0)

    def _step(self, frames: int) -> None:
        os.write(self._steps, bytes(frames))
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while select.select([self._gate], [], [], 0)[0]:
            self._check_launcher()
            if time.monotonic() > deadline:
                raise BenchError(f"{frames} frames took over {_PATIENCE_SECONDS} s")
            time.sleep(_POLL_SECONDS)

    def _lines(self) -> list[str]:
        return [line.strip() for line in self._log.read_text(errors="replace").splitlines()]

    def _check_launcher(self) -> None:
        """A soft picture would be cheap, so anything that glwall says spoils the run."""
        lines = self._lines()
        said = [line for line in lines if is_complaint(line)]
        if said or self.launcher.poll() is not None:
            raise BenchError((said or lines[-1:] or ["the program ended"])[0])
