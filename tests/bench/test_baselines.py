"""The count of instructions, the pixel stream, and the workloads that need large programs."""

import subprocess
import sys
from pathlib import Path

import pytest

from bench.suites.instructions import by_library

DUMP = """events: Ir
summary: 1111

ob=/lib/shim.so
fl=draws.c
fn=draw
10 100
cob=/lib/driver.so
cfn=driver_draw
calls=2 0
11 1000
12 10

ob=/lib/driver.so
fn=driver_draw
0 1000

ob=/lib/shim.so
fn=clear
3 1
totals: 1111
"""


def test_a_call_counts_only_for_the_library_that_runs_it():
    assert by_library(DUMP) == {"/lib/shim.so": 111, "/lib/driver.so": 1000}


@pytest.mark.full
@pytest.mark.parametrize(
    ("suite", "case", "lines"),
    [
        ("instructions", "cubes 2500 spin", 1),
        ("streaming", "cubes 2500 spin", 3),
        ("targets", "OpenArena, outdoors", 2),
        ("targets", "ParaView", 2),
    ],
)
def test_a_brief_run_gives_figures(suite, case, lines):
    command = [sys.executable, "-m", "bench", suite, "--only", case, "--brief"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    found = [line.split("|") for line in result.stdout.splitlines() if line.startswith(f"| {case}")]
    assert len(found) == lines
    assert all(float(cells[3].replace(",", "")) > 0 for cells in found)
