"""In a program's steady frames, glwall adds few calls that would stall a threaded driver, at either end.

At the head node, the program's own are taken off. With -s, the tests print each end's worst frame.
"""

import shlex
import time
from collections import Counter
from pathlib import Path
from subprocess import DEVNULL
from typing import NamedTuple

import pytest

from tests.programs.catalogue import GLMARK_SCENES, INPUTS, OPENARENA
from tests.renderer.tile_culling.tiles import Hazards
from tests.support.drivers import between, counted_frames, counting
from tests.support.grids import Grid
from tests.support.network import isolated
from tests.support.scenes import Scene, run_checked

MOST_ADDED = 10
WINDOW = (320, 240)
SAME_SIZE = Grid(WINDOW, (0, 0), (((0, 0),),))
LARGER = Grid(WINDOW, (0, 0), (((1, 1),),))  # the node has a quarter of it

# Before these, shaders are linked, and replay checks each one's two levels in its first and ninth frames.
SETTLING, STEADY = 12, 20
EACH = SETTLING + STEADY


class Program(NamedTuple):
    line: str
    steady: list[int]


def glmark(scene: str) -> Program:
    return Program(f"glmark2 -s 320x240 -b {scene}:nframes={EACH + 2}", [*range(SETTLING, EACH)])


def openarena(renderer: str) -> Program:
    line = f"{OPENARENA} {renderer}".replace("width 640", "width 320").replace("height 480", "height 240")
    return Program(line, [*range(120, 120 + STEADY)])


def vtk(kind: str) -> Program:
    return Program(f"/usr/bin/python3 {INPUTS}/vtk_scene.py {kind} 320 240 {EACH + 2}", [*range(SETTLING, EACH)])


PROGRAMS = {
    "openarena": openarena("opengl1"),
    "openarena_shaders": openarena("opengl2"),
    **{f"glmark2_{scene.split(':')[0]}": glmark(scene) for scene in GLMARK_SCENES},
    "glmark2_ideas": glmark("ideas:speed=0"),  # or its own calls would depend on the clock
    "vtk_contour": vtk("contour"),
    "vtk_volume": vtk("volume"),
}


def has_drawn(driver, frames):
    return any(file.read_text().count("\n") >= frames for file in Path(driver["STRICT_DRIVER_COUNTS"]).iterdir())


@pytest.fixture
def assert_adds_few(strict, desktop, spawn, tmp_path):
    environment = desktop.environment(HOME=str(tmp_path), XDG_RUNTIME_DIR=str(tmp_path), SDL_AUDIODRIVER="dummy")

    def count_alone(command, frames):
        driver = counting(strict, tmp_path / "alone")
        process = spawn(isolated(*command), env=environment | driver, cwd=tmp_path, stdout=DEVNULL, stderr=DEVNULL)
        while not has_drawn(driver, frames) and process.poll() is None:
            time.sleep(0.05)
        process.kill()
        return counted_frames(driver)

    def check(command, steady, **walls):
        frames = steady[-1] + 2  # the program may be ended before its last swap reaches the driver
        own, worst = count_alone(command, frames), {}
        for wall, grid in walls.items():
            head, node = counting(strict, tmp_path / f"head-{wall}"), counting(strict, tmp_path / f"node-{wall}")
            options = ["--wall", grid.write(tmp_path), "--frames", str(frames)]
            run_checked(between(head, node, options, command), environment)
            at_head, at_node = counted_frames(head), counted_frames(node)[-frames:]  # less the idle screen
            worst[f"head, {wall}"] = max((at_head[frame] - own[frame] for frame in steady), key=Counter.total)
            worst[f"node, {wall}"] = max((at_node[frame] for frame in steady), key=Counter.total)
        print("", *(f"{end}: {calls.total()} {dict(calls)}" for end, calls in worst.items()), sep="\n")
        assert {end: calls for end, calls in worst.items() if calls.total() > MOST_ADDED} == {}

    return check


def test_objects_and_client_state_that_come_and_go(assert_adds_few, scene_runner):
    assert_adds_few(scene_runner.command(Scene("short_lived_objects"), WINDOW, 6), [2, 3, 4], larger=LARGER)


@pytest.mark.full
def test_lists_that_are_culled(assert_adds_few, scene_runner):
    assert_adds_few(scene_runner.command(Hazards("lists"), WINDOW, EACH), [*range(SETTLING, EACH - 1)], larger=LARGER)


@pytest.mark.full
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_real_program(assert_adds_few, name):
    line, steady = PROGRAMS[name]
    assert_adds_few(shlex.split(line), steady, same_size=SAME_SIZE, larger=LARGER)
