"""The head node's monitor, screen saver and windows have no say in what the wall shows, nor in how fast."""

import json
import subprocess
from pathlib import Path

import pytest

from glwall.operations.host_probe import survey
from tests.support.building import SCENE_INCLUDES, build
from tests.support.drivers import LLVMPIPE, between
from tests.support.scenes import Scene, run_checked

HERE = Path(__file__).parent
WAITS = "a swap waits for the monitor"


def program(name, folder, *libraries, frames=3):
    return [str(build(HERE / f"{name}.c", folder, *libraries)), "64", "64", str(frames)]


def on_wall(command, environment, folder, head=LLVMPIPE):
    """What the run printed, and what it found unsupported."""
    result = run_checked(between(head, LLVMPIPE, ["--headless", "--stats", folder / "s.json"], command), environment)
    return result, list(json.loads((folder / "s.json").read_text())["unsupported"])


def test_no_swap_waits_for_the_monitor_and_the_program_reads_back_its_interval(desktop, strict, tmp_path):
    command, driver = program("swap_intervals", tmp_path), strict | {"STRICT_DRIVER_TELLS": "1"}
    native = run_checked(command, desktop.environment(**driver))
    shown, _ = on_wall(command, desktop.environment(), tmp_path, driver)
    assert WAITS in native.stderr and WAITS not in shown.stderr
    assert "GLX_SGI_video_sync" in native.stdout and "GLX_SGI_video_sync" not in shown.stdout


@pytest.mark.full
def test_nor_does_a_swap_through_egl(scene_runner, strict, tmp_path):
    command, environment = scene_runner.command(Scene("egl_desktop_core"), (64, 64)), scene_runner.desktop.environment()
    driver = strict | {"STRICT_DRIVER_TELLS": "1"}
    assert WAITS in run_checked(command, environment | driver).stderr
    assert WAITS not in on_wall(command, environment, tmp_path, driver)[0].stderr


@pytest.mark.full
def test_the_screen_does_not_blank_in_a_show(xvfb, tmp_path):
    command, environment = program("idle_program", tmp_path, "-lXss", frames=25), xvfb(128, 128).environment()
    assert on_wall(command, environment, tmp_path)[0].stdout == "awake\n"
    assert run_checked(command, environment).stdout == "blank\n"


@pytest.mark.full
def test_a_covered_window_keeps_its_pixels(desktop, strict, tmp_path):
    command, driver = program("covered_window", tmp_path), strict | {"STRICT_DRIVER_IS_NAMELESS": "1"}
    assert run_checked(command, desktop.environment(**driver)).stdout == "lost\n"
    shown, unsupported = on_wall(command, desktop.environment(GLWALL_VERIFY="on"), tmp_path, driver)
    assert (shown.stdout, unsupported) == ("kept\n", [])


@pytest.mark.full
def test_a_copy_from_a_hidden_window_is_named(desktop, tmp_path):
    _, unsupported = on_wall(program("covered_window", tmp_path), desktop.environment(HIDDEN="1"), tmp_path)
    assert unsupported == ["a copy from a window that is hidden or covered on the head node"]


@pytest.mark.full
def test_doctor_names_the_driver_that_a_program_gets(desktop, strict, monkeypatch):
    through_glx = {name: value for name, value in strict.items() if "EGL" not in name}
    for name, value in (through_glx | {"STRICT_DRIVER_IS_NAMELESS": "1"}).items():
        monkeypatch.setenv(name, value)
    assert "Strict" in survey("program driver", desktop.display)
    assert "Mesa" in survey("driver", desktop.display)


@pytest.fixture(scope="module")
def interop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interop")
    library, plug_in = folder / "libinterop.so", folder / "plug_in.so"
    shared = ["cc", "-O2", "-shared", "-fPIC", *SCENE_INCLUDES]
    subprocess.run([*shared, HERE / "interop_library.c", "-o", library], check=True)
    subprocess.run([*shared, "-DPLUG_IN", HERE / "interop.c", library, "-o", plug_in], check=True)
    return program("interop", folder, "-ldl"), str(plug_in)


@pytest.mark.parametrize(
    ("way", "named"),
    [
        ("runtime", ["CUDA interop"]),
        pytest.param("linked", ["OpenCL interop"], marks=pytest.mark.full),
        pytest.param("dlsym", ["OpenCL interop"], marks=pytest.mark.full),
        pytest.param("vdpau", ["glVDPAUInitNV"], marks=pytest.mark.full),
        pytest.param("only looks", [], marks=pytest.mark.full),
    ],
)
def test_interop_is_named_when_it_is_used(desktop, interop, tmp_path, way, named):
    command, plug_in = interop
    _, unsupported = on_wall(command, desktop.environment(WAY=way, LIBRARY=plug_in), tmp_path)
    assert [text.partition(":")[0] for text in unsupported] == named
