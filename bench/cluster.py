"""Real daemons on a LAN of namespaces."""

import re
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.errors import BenchError
from bench.rig import GLWALL, Driver, Rig
from bench.workloads import compiled
from tests.support.grids import Grid
from tests.support.network import Lan, open_lan
from tests.support.processes import running
from tests.support.xserver import open_xserver

_SECONDS_TO_START = 120
_ROUTINE = re.compile(r"glwall: (node \S+ is ready on \S+|show from \S+ (begins|is over))")


@dataclass(frozen=True)
class Setup:
    nodes: int = 1
    megabits: int = 1000  # 0 for no limit
    mtu: int = 1500
    split: bool = True  # GSO batches become datagrams, as on a real wire
    loss: float = 0  # percent of datagrams, at each node
    round_trip: float = 0  # milliseconds added
    driver: Driver = Driver.NULL
    windows: bool = False  # the nodes have an X screen
    canvas: tuple[int, int] = (1280, 960)  # cut into a strip for each node
    wall: Path | None = None  # in place of the strips; its nodes have the LAN's addresses, in order
    wrapper: tuple[str, ...] = ()  # a command that runs each daemon


class Cluster:
    def __init__(self, rig: Rig, setup: Setup, stack: ExitStack) -> None:
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=rig.folder)))
        rate = f"{setup.megabits}mbit" if setup.megabits else "0"
        self.lan = stack.enter_context(open_lan(setup.nodes, rate, setup.loss, setup.split, setup.mtu))
        self.wall = setup.wall or _strips(setup).write(self._folder)
        self.display = stack.enter_context(open_xserver(*setup.canvas)).display if setup.windows else ""
        self._resident = stack.enter_context(running(self.lan.command(0, "sleep", "infinity")))
        if setup.round_trip:
            stack.enter_context(delayed(self.lan, setup.round_trip, rig.folder))
        self._log = self._folder / "daemons.log"
        self._lines_read = 0
        self._environment = {**rig.environment(setup.driver), "DISPLAY": self.display}
        self._stack = stack
        self._commands = []
        for host, node in enumerate(tomllib.loads(self.wall.read_text())["node"], 1):
            options = ["--wall", str(self.wall), "--node", node["name"], *["--headless"] * (not setup.windows)]
            self._commands.append(self.lan.command(host, *setup.wrapper, *GLWALL, "render", *options))
        self._daemons = [self._start(command) for command in self._commands]
        self._await_daemons()

    @property
    def daemons(self) -> list[int]:
        return [daemon.pid for daemon in self._daemons]

    def restart(self, index: int) -> None:
        """For a daemon that has been killed."""
        self._daemons[index].wait()
        self._daemons[index] = self._start(self._commands[index])

    def sent_bytes(self) -> int:
        """The head node's interface counter. `Lan.sent_bytes` starts a process, which is too slow within a run."""
        counters = Path(f"/proc/{self._resident.pid}/net/dev").read_text().partition("eth0:")[2]
        return int(counters.split()[8])

    def take_complaints(self) -> list[str]:
        lines = self._log.read_text(errors="replace").split("\n")[self._lines_read : -1]
        self._lines_read += len(lines)
        return [line for line in lines if not _ROUTINE.fullmatch(line)]

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        with self._log.open("a") as log:
            return self._stack.enter_context(running(command, env=self._environment, stdout=log, stderr=log))

    def _await_daemons(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_START
        while self._log.read_text(errors="replace").count(" is ready on ") < len(self._daemons):
            if time.monotonic() > deadline or any(daemon.poll() is not None for daemon in self._daemons):
                raise BenchError(f"a daemon did not start: {' '.join(self.take_complaints()[-5:])}")
            time.sleep(0.05)


def _strips(setup: Setup) -> Grid:
    width, height = setup.canvas
    return Grid((width // setup.nodes, height), (0, 0), tuple(((column, 0),) for column in range(setup.nodes)))


@contextmanager
def delayed(lan: Lan, round_trip: float, folder: Path) -> Iterator[None]:
    """Splices delay.c into the head node's cable. Many kernels lack netem."""
    switch = f"{lan.prefix}sw"
    command = ["ip", "netns", "exec", switch, str(compiled("delay", folder)), "near", "far", f"{round_trip / 2:g}"]
    with running(command, stdout=subprocess.PIPE) as line:
        if not (line.stdout and line.stdout.readline()):
            raise BenchError("the delay line did not start")
        steps = ["link add br1 type bridge mcast_snooping 0", "link set br1 addrgenmode none", "link set p0 master br1"]
        for tap, bridge in (("near", "br1"), ("far", "br0")):
            steps += [f"link set {tap} addrgenmode none txqueuelen 20000 master {bridge}", f"link set {tap} up"]
        steps += ["link set br1 up", ""]
        subprocess.run(["ip", "-n", switch, "-batch", "-"], input="\n".join(steps), text=True, check=True)
        yield
