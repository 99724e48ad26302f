"""The harness with real daemons. It takes its process off the network, so each test starts one for it."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from bench.results import load
from bench.usage import joint_peak_megabytes, peak_megabytes
from tests.support.processes import running

ROOT = Path(__file__).parents[2]
SCRIPT = """
import sys
from pathlib import Path
from bench.cluster import Setup
from bench.results import merge
from bench.rig import open_rig
from bench.schedule import run_cases
from bench.rig import Driver
from bench.suite import Case
from bench.workloads import Cubes, Probe

{cases}
with open_rig() as rig:
    for case, row in run_cases(rig, cases, "test"):
        merge(Path(sys.argv[1]), case.name, row, [case.name for case in cases])
"""


@pytest.fixture
def measure(tmp_path):
    def run(cases):
        script = SCRIPT.format(cases=textwrap.dedent(cases))
        subprocess.run([sys.executable, "-c", script, tmp_path / "rows.json"], cwd=ROOT, check=True)
        return load(tmp_path / "rows.json")

    return run


def bench(*arguments):
    return subprocess.run([sys.executable, "-m", "bench", *arguments], cwd=ROOT, capture_output=True, text=True)


def test_bytes_and_stages_are_those_of_the_run(measure):
    rows = measure("""
        # The arithmetic keeps the program alive for several of the meter's readings.
        scene = Cubes(200, "still", "30", 3_000_000)
        cases = [
            Case("default", scene, ceiling=True, metered=True),
            Case("plain", scene, switches={"delta": "off", "compress": "off"}),
        ]
    """)
    (default,), (plain,) = rows["default"].samples, rows["plain"].samples
    assert (default["frames"], default["wall_frames"]) == (30, 50)
    assert default["share"] == pytest.approx(default["fps"] / default["native_fps"], rel=1e-4)
    assert default["ceiling_share"] == pytest.approx(default["fps"] / default["ceiling_fps"], rel=1e-4)
    assert plain["launcher_ms"] > 0 and "ceiling_fps" not in plain and "launcher_mb" not in plain
    # Each cube has ten floats at the least.
    assert plain["whole_bytes"] > 200 * 40 > 5 * default["whole_bytes"] > 0
    assert all(default[f"{stage}_ms"] > 0 for stage in ("program", "launcher", "worker", "native_program"))
    assert all(default[f"{stage}_mb"] > 5 for stage in ("program", "launcher", "daemon", "worker"))


def test_a_failed_run_gives_no_figure_and_spoils_no_other(measure):
    rows = measure("""
        class Dying(Cubes):
            def command(self, folder):
                return ["sh", "-c", '"$@"; test -z "$GLWALL_SOCKET"', "sh", *super().command(folder)]

        scene = Cubes(4, "spin", "3")
        cases = [
            Case("warned", scene, switches={"colour": "on"}, runs=2),
            Case("died", Dying(4, "spin", "3")),
            Case("native", Probe("calls", 0)),
            Case("good", scene, runs=2),
        ]
    """)
    assert "GLWALL_COLOUR is ignored" in rows["warned"].error
    assert rows["died"].error.startswith("it exited with status 1")
    assert rows["native"].error.startswith("natively, it exited with status 1: usage")
    assert {name: len(row.samples) for name, row in rows.items()} == {"warned": 0, "died": 0, "native": 0, "good": 2}


def test_latency_includes_the_delay_line(measure):
    rows = measure("""
        setup = Setup(round_trip=400, driver=Driver.LLVMPIPE, windows=True, canvas=(640, 480))
        cases = [Case("far", Probe("latency", 3), setup)]
    """)
    # A floor, which no slow machine can miss: the frame must cross the line once.
    assert rows["far"].error == ""
    assert rows["far"].median("median_ms") >= 200


def test_a_brief_run_prints_its_table_and_saves_nothing(tmp_path):
    result = bench("latency", "--only", "^calls$", "--brief", "--results", tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| glColor3f" in result.stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.full
def test_stalls_are_measured_beside_a_helper_and_during_a_return(tmp_path):
    result = bench("stalls", "--only", "280|return", "--brief", "--results", tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| A helper, 280" in result.stdout and "| A return" in result.stdout


def test_a_run_is_saved_with_its_conditions(tmp_path):
    assert bench("cubes", "--only", "cubes 25 still", "--runs", "1", "--results", tmp_path).returncode == 0
    ((name, row),) = load(tmp_path / "cubes.json").items()
    assert (name, len(row.samples)) == ("cubes 25 still", 1)
    assert "cores" in row.conditions["machine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("speed", "'targets'"),
        ("targets --runs 0", "at least 1"),
        ("targets --only (", "not a regular expression"),
        ("targets --only quake", "no case matches quake"),
        ("report --page missing.md", "cannot read missing.md"),
    ],
)
def test_a_wrong_command_names_the_cause(arguments, message):
    result = bench(*arguments.split())
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_code_that_two_processes_map_counts_once():
    command = [sys.executable, "-c", "import numpy; print(flush=True); input()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with running(command, **pipes) as first, running(command, **pipes) as second:
        first.stdout.readline(), second.stdout.readline()
        peaks = [peak_megabytes(first.pid), peak_megabytes(second.pid)]
        assert joint_peak_megabytes([first.pid]) == pytest.approx(peaks[0])
        assert max(peaks) < joint_peak_megabytes([first.pid, second.pid]) < 0.9 * sum(peaks)
