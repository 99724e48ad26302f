"""The only use of MPI: a short-lived child of each launcher, through which the launchers find one another.

The launcher itself thus has none of MPI's threads, signal handlers or polling, and the program may start MPI afresh.
"""

import json
import os
import socket
import subprocess
import sys
from importlib.util import find_spec
from typing import Any

from glwall.capture.errors import LaunchError

_COUNT_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")


def rank_count() -> int:
    """As mpirun or srun has it."""
    return int(next((os.environ[name] for name in _COUNT_VARIABLES if os.environ.get(name, "").isdecimal()), 1))


def unbind() -> None:
    """Open MPI ties a rank to one core unless told otherwise, but here a rank is three busy processes."""
    if "OMPI_MCA_orte_bound_at_launch" in os.environ and not any(
        f"OMPI_MCA_{name}" in os.environ for name in ("hwloc_base_binding_policy", "hwloc_base_cpu_set")
    ):
        os.sched_setaffinity(0, range(os.cpu_count() or 1))  # the kernel keeps it within the job's cpuset


class Rendezvous:
    def __init__(self) -> None:
        if not find_spec("mpi4py"):
            raise LaunchError("--parts on several ranks needs mpi4py: install the extra glwall[mpi]")
        # PMIx's default store forgets a rank at its first MPI_Finalize, which would fail the program's MPI_Init.
        os.environ.setdefault("PMIX_MCA_gds", "hash")
        # hwloc would look for GPUs on every X display, and Xlib exits if one of those closes meanwhile.
        environment = {"HWLOC_COMPONENTS": "-gl", **os.environ, "OMPI_MCA_mpi_yield_when_idle": "1"}
        ours, theirs = socket.socketpair()
        with ours, theirs:
            theirs.set_inheritable(True)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                env=environment,
                stdin=subprocess.DEVNULL,
                close_fds=False,  # some process managers hand down a socket
            )
            self._line = ours.makefile("rw")

    def gather(self, value: object) -> tuple[int, list[Any]]:
        """This rank, and every rank's value."""
        try:
            print(json.dumps(value), file=self._line, flush=True)
            rank, values = json.loads(self._line.readline())
        except (OSError, ValueError):
            raise LaunchError(f"MPI did not start on {socket.gethostname()}") from None
        return rank, values

    def close(self) -> None:
        self._line.close()
        self._process.wait()


def _serve(fd: int) -> None:
    from mpi4py import MPI

    with socket.socket(fileno=fd) as connection, connection.makefile("rw") as line:
        while text := line.readline():
            print(json.dumps([MPI.COMM_WORLD.rank, MPI.COMM_WORLD.allgather(json.loads(text))]), file=line, flush=True)


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
