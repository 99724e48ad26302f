"""A rank that fails ends the run with its name, and leaves nothing behind."""

import os
import signal
import socket
import sys

import pytest

from tests.support.live_wall import children, eventually
from tests.support.ranks import mpirun
from tests.support.scenes import GLWALL

FULL = pytest.mark.full
DEPTH = "--parts", "depth"
ENDLESS = {"frames": 10**8}


def assert_blames(parts, process, rank, words):
    status = process.wait(120)
    assert status, parts.log
    (line,) = (line for line in parts.said if "cannot reach the launcher" not in line)  # from a late starter
    assert line.startswith(f"glwall: rank {rank} on {socket.gethostname()} failed: "), parts.log
    assert words in line
    eventually(lambda: not parts.processes(), parts.processes)
    return status


@pytest.mark.parametrize(
    ("variables", "status", "words"),
    [
        ({"STATUS": "0"}, 1, "ended after 3 frames"),
        pytest.param({"STATUS": "7"}, 7, "status 7", marks=FULL),
        pytest.param({"BLADES": "crash"}, 139, "SIGSEGV", marks=FULL),
    ],
)
def test_a_program_that_ends(parts, variables, status, words):
    process = parts.start(2, DEPTH, parts.blades(**ENDLESS), CULPRIT="1", **variables)
    assert assert_blames(parts, process, 1, words) == status


@FULL
def test_a_program_that_one_rank_lacks(parts):
    def launch(_, *command):
        return mpirun(2, *command, ":", "-n", "1", GLWALL, "run", *DEPTH, "--", "./missing")

    process = parts.start(3, DEPTH, parts.blades(**ENDLESS), launch)
    assert assert_blames(parts, process, 2, "cannot start ./missing") == 127


@FULL
@pytest.mark.parametrize(("rank", "victim"), [(0, "launcher"), (1, "launcher"), (1, "renderer")])
def test_a_killed_process(parts, rank, victim):
    program = ["sh", "-c", 'trap "" TERM; touch "started$GLWALL_PART"; "$@"', "stubborn", *parts.blades(**ENDLESS)]
    process = parts.start(2, DEPTH, program)
    eventually(lambda: len(list(parts.folder.glob("started*"))) == 2, lambda: parts.log)
    pid = parts.launcher(rank)
    if victim == "renderer":
        (pid,) = (child for child in children(pid) if "glwall.renderer.worker" in parts.processes()[child])
    os.kill(pid, signal.SIGKILL)
    assert_blames(parts, process, rank, victim)


@FULL
def test_quitting_rank_0_ends_the_show(parts):
    parts.run(2, DEPTH, parts.blades(**ENDLESS), CULPRIT="0")
    assert parts.stats["frames"] == 3
    assert "ended after 3 frames" in parts.said[0]


@FULL
def test_a_wrong_wall_file_is_said_once(parts):
    assert_blames(parts, parts.start(3, [*DEPTH, "--wall", "missing.toml"], parts.blades()), 0, "missing.toml")


def test_a_missing_mpi4py_names_the_extra(parts):
    script = "import sys; sys.modules['mpi4py'] = None; from glwall.cli.main import main; sys.exit(main())"

    def launch(_, glwall, *arguments):
        return [sys.executable, "-P", "-c", script, *arguments]

    parts.run(2, DEPTH, ["true"], launch, status=1, OMPI_COMM_WORLD_SIZE="2")
    assert "glwall[mpi]" in parts.log


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--compositing", "chain"], "needs --parts"),
        ([*DEPTH, "--order", "0"], "needs --parts blend"),
        (["--parts", "blend", "--order", "0,1"], "each rank from 0 to 0"),
        ([*DEPTH, "--record", "show.glwall"], "cannot be combined"),
    ],
)
def test_options_that_cannot_be_met(parts, options, words):
    parts.run(None, options, ["true"], status=2)
    assert words in parts.log
