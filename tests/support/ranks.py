"""Starts ranks with Open MPI, in one network namespace or across the hosts of a test LAN."""

import os
from collections.abc import Sequence
from pathlib import Path

from tests.support.network import Lan, Word, isolated

# mpirun, and programs that use MPI, would open the X displays of other tests, and exit when one closes.
_MPIRUN = ("env", "HWLOC_COMPONENTS=-gl", "mpirun", "--allow-run-as-root", "--oversubscribe")

# In the place of ssh. Open MPI tells hosts apart by name, and keeps files under TMPDIR by that name.
_AGENT = """#!/bin/sh
host=$1
shift
exec ip netns exec "{prefix}$((${{host##*.}} - 1))" unshare --uts sh -c "hostname host$((${{host##*.}} - 1)); $*"
"""


def mpirun(ranks: int, *command: Word) -> list[str]:
    return isolated(*_MPIRUN, "-n", str(ranks), *command)


def mpirun_across(lan: Lan, hosts: Sequence[int], folder: Path, *command: Word) -> list[str]:
    """Rank N runs on `hosts[N]`, which is called host1, host2 and so on; mpirun itself is on host 0."""
    agent, table = folder / "agent", folder / "hosts"
    agent.write_text(_AGENT.format(prefix=lan.prefix))
    agent.chmod(0o755)
    table.write_text("".join(f"{lan.address(host)}\n" for host in hosts))
    options = ["--mca", "plm_rsh_agent", os.fspath(agent), "--mca", "plm_rsh_no_tree_spawn", "1"]
    options += ["--mca", "rmaps", "seq", "--hostfile", os.fspath(table), "--bind-to", "none", "-n", str(len(hosts))]
    return lan.command(0, *_MPIRUN, *options, *command)
