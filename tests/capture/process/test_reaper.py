"""A launcher that is killed leaves nothing behind."""

import os
import select
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.network import isolated
from tests.support.scenes import GLWALL

# An orphan in a session of its own, a child that ignores SIGTERM, and a program that has lost its environment.
WRAPPER = """
(setsid sleep 600 & echo $!)
(trap '' TERM; exec sleep 600) & echo $!
echo $$
echo $GLWALL_SOCKET
unset LD_PRELOAD GLWALL_SOCKET
exec sleep 600
"""


@pytest.mark.parametrize("options", [[], ["--parts", "depth"]], ids=["alone", "parts"])
def test_a_killed_launcher_leaves_no_process_and_no_folder(desktop, spawn, cleanup, options):
    temporary = cleanup.enter_context(tempfile.TemporaryDirectory())
    command = isolated(GLWALL, "run", "--headless", *options, "--", "sh", "-c", WRAPPER)
    launcher = spawn(command, env=desktop.environment(TMPDIR=temporary), stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    family = [os.pidfd_open(int(launcher.stdout.readline())) for _ in range(3)]
    assert Path(os.fsdecode(launcher.stdout.readline().strip())).is_socket()
    launcher.kill()
    launcher.communicate(timeout=30)  # the reaper and the local node hold standard error until they end
    for process in family:
        cleanup.callback(os.close, process)
        assert select.select([process], [], [], 0)[0]
    assert not list(Path(temporary).iterdir())
