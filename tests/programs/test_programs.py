"""Real programs run live on a wall, and every frame is compared with the head node's own."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.programs.catalogue import INPUTS, PROGRAMS
from tests.programs.content import why_no_picture
from tests.support.grids import Grid
from tests.support.network import isolated
from tests.support.pictures import wrong_share
from tests.support.scenes import GLWALL, load_picture


def test_a_frame_with_nothing_in_it_is_no_picture():
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8))
    cleared, speck = Image.new("RGB", noise.size, "navy"), Image.new("RGB", noise.size)
    speck.paste(noise.crop((0, 0, 16, 16)))
    frames = (cleared, speck, Image.linear_gradient("L").convert("RGB"), noise)
    assert [*map(why_no_picture, frames)] == ["few colours", "nearly all background", "no shapes", "noise"]


@pytest.fixture
def run(xvfb, tmp_path):
    """Runs a command with no network and a home of its own."""
    environment = xvfb().environment(HOME=str(tmp_path), XDG_RUNTIME_DIR=str(tmp_path), SDL_AUDIODRIVER="dummy")

    def run_isolated(*command, **switches):
        options = {"cwd": tmp_path, "capture_output": True, "text": True, "errors": "replace", "timeout": 280}
        result = subprocess.run(isolated(*command), env=environment | switches, check=False, **options)
        assert result.returncode == 0, result.stderr[-3000:]

    return run_isolated


@pytest.fixture
def on_wall(run, tmp_path):
    def show(command, *options, **switches):
        outputs = "--screenshot", "wall.png", "--stats", "stats.json"
        run(GLWALL, "run", "--headless", *outputs, *options, "--", *command, **switches)
        stats = json.loads((tmp_path / "stats.json").read_text())
        assert stats["unsupported"] == {}
        return load_picture(tmp_path / "wall.png"), stats

    return show


def marked(programs):
    return [pytest.param(each, id=each.name, marks=() if each.in_ci else pytest.mark.full) for each in programs]


@pytest.mark.parametrize("program", marked(PROGRAMS))
def test_program_passes_verification(on_wall, program):
    picture, stats = on_wall(program.command, "--frames", str(program.frames), GLWALL_VERIFY="on")
    assert stats["frames"] == program.frames
    assert stats["verified"] >= program.frames - 2  # a frame in which the window is resized is not compared
    assert why_no_picture(picture) in ((None, "no shapes") if program.is_blurred else (None,))


@pytest.mark.full
@pytest.mark.parametrize(("name", "frame"), [("neverball", 8), ("gource", 40), ("pymol", 10), ("openarena", 50)])
def test_a_recording_by_apitrace_matches_its_native_replay(run, on_wall, tmp_path, name, frame):
    program = next(each for each in PROGRAMS if each.name == name)
    run("sh", "-c", 'timeout 15 apitrace trace -o whole.trace "$@"; true', "record", *program.command)
    run("apitrace", "trim", f"--frames=0-{frame}", "-o", "cut.trace", "whole.trace")
    run("glretrace", "--snapshot-prefix", "native-", "cut.trace")
    frames = sorted(tmp_path.glob("native-*.png"))
    picture, _ = on_wall(["glretrace", "cut.trace"])
    assert wrong_share(picture, load_picture(frames[-1])) <= 0.001


@pytest.mark.full
def test_vtks_volume_is_sharp_on_a_wall_four_times_its_window(on_wall, tmp_path):
    def volume(width, height, **switches):
        command = ["/usr/bin/python3", INPUTS / "vtk_scene.py", "volume", str(width), str(height)]
        return on_wall(command, "--local", "--wall", grid.write(tmp_path), **switches)[0]

    grid = Grid(resolution=(640, 480), bezel=(0, 0))
    full_size = volume(1280, 960, GLWALL_VERIFY="on")
    blown_up = volume(320, 240, GLWALL_SHARP="off")
    sharp = volume(320, 240)
    assert wrong_share(sharp, full_size) <= 0.005 < wrong_share(blown_up, full_size)
