"""Every scene is right with another driver at either end. $OTHER_MESA and $NVIDIA_EGL_VENDOR each add one."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.scenes.scaled import catalogue as scaled
from tests.support.drivers import LLVMPIPE, VERSION_3_3, ZINK, Driver, between, mesa_in, nvidia
from tests.support.grids import Grid
from tests.support.messages import complaints
from tests.support.pictures import assert_matches, save_comparison
from tests.support.scenes import all_scenes, load_picture, run_checked

WALL = Grid(resolution=(213, 157), bezel=(7, 5), nodes=(((0, 0), (1, 1)),))
LARGER_WALL = Grid(resolution=(320, 240), bezel=(0, 0), nodes=(((0, 0), (1, 1)),))
STRICT: Driver = {"stands for": "the fixture"}


class Pair(NamedTuple):
    head: Driver
    nodes: Driver
    reference: Driver = LLVMPIPE
    for_sources_with: str = ""
    runs_all: bool = True  # natively


PAIRS = {
    "strict_both": Pair(STRICT, STRICT),
    "strict_head": Pair(STRICT, LLVMPIPE, for_sources_with=r"needs: (gl21|modern)"),
    "strict_nodes": Pair(LLVMPIPE, STRICT, for_sources_with=r"needs: (gl21|modern)"),
    "3.3_head": Pair(VERSION_3_3, LLVMPIPE, runs_all=False),
    "3.3_both": Pair(VERSION_3_3, VERSION_3_3, for_sources_with=r"needs: modern", runs_all=False),
    "zink": Pair(ZINK, ZINK, ZINK),
}
if prefix := os.environ.get("OTHER_MESA"):
    PAIRS["other_mesa"] = Pair(*[mesa_in(Path(prefix))] * 3, runs_all=False)
if manifest := os.environ.get("NVIDIA_EGL_VENDOR"):
    NVIDIA = nvidia(Path(manifest))
    PAIRS["nvidia_both"] = Pair(NVIDIA, NVIDIA, NVIDIA, runs_all=False)
    PAIRS["nvidia_head"] = Pair(NVIDIA, LLVMPIPE, for_sources_with=r"needs: (gl21|modern)", runs_all=False)
    PAIRS["nvidia_nodes"] = Pair(LLVMPIPE, NVIDIA, NVIDIA, for_sources_with=r"needs: (gl21|modern)")

QUICK = {
    "3.3_head-uniform_storage_blocks",
    "3.3_head-separate_programs_subroutines",
    "3.3_head-once_modern_objects",
    "3.3_head-indirect_base_vertex_draws",
    "strict_head-srgb_window",
    "strict_nodes-egl_gles2_client_attribs",
    "strict_nodes-built_in_and_own_attributes",
    "strict_both-core_vao_shader",
}

# On these, the driver's own window differs from its framebuffer objects.
UNLIKE_ITS_WINDOW = {
    "zink-multisampled_window": "it ignores glDisable(GL_MULTISAMPLE), and a window has its samples upside down",
    "zink-pixel_ties": "an edge through a pixel's centre falls the other way in a window",
    "zink-srgb_switching": "it blends with an alpha that its window lacks",
    "zink-srgb_switching-SAMPLES=4": "it blends with an alpha that its window lacks",
}
NATIVELY_WRONG = {"zink-mapped_random_writes": "its mappings are misaligned, and its buffers lose writes"}


def marks_of(case):
    marks = [] if case in QUICK else [pytest.mark.full]
    if cause := (UNLIKE_ITS_WINDOW | NATIVELY_WRONG).get(case):
        marks.append(pytest.mark.xfail(reason=cause, strict=True))
    return marks


def with_each_pair(scenes):
    cases = [
        pytest.param(pair, scene, id=f"{name}-{scene}", marks=marks_of(f"{name}-{scene}"))
        for scene in scenes
        for name, pair in PAIRS.items()
        if re.search(pair.for_sources_with, scene.source.read_text())
    ]
    return pytest.mark.parametrize(("pair", "scene"), cases)


@pytest.fixture
def show(request, scene_runner, pair, scene, tmp_path):
    head, nodes = (request.getfixturevalue("strict") if each is STRICT else each for each in (pair.head, pair.nodes))
    natively = scene_runner.command(scene, scaled.WINDOW, frames=1)
    if not pair.runs_all and subprocess.run(natively, env=scene_runner.desktop.environment(**head)).returncode:
        pytest.skip("it does not run natively on this driver")

    def on_grid(grid, window):
        program, picture, stats = scene_runner.command(scene, window), tmp_path / "wall.png", tmp_path / "stats.json"
        options = ["--headless", "--wall", grid.write(tmp_path), "--screenshot", picture, "--stats", stats]
        result = run_checked(between(head, nodes, options, program), scene_runner.desktop.environment())
        return scaled.Shown(load_picture(picture), json.loads(stats.read_text()), complaints(result.stderr))

    return on_grid


@with_each_pair(all_scenes())
def test_a_scene_matches(scene_runner, show, tmp_path, pair, scene):
    expected = scene_runner.with_references_from(pair.reference).native(scene, WALL.canvas)
    shown = show(WALL, WALL.canvas)
    assert shown.stats["unsupported"] == {}
    assert_matches(shown.picture, expected, tmp_path, WALL.screens)


@with_each_pair(scaled.SCENES)
def test_a_scene_passes_by_its_rule_on_a_larger_wall(scene_runner, show, tmp_path, pair, scene):
    shown = show(LARGER_WALL, scaled.WINDOW)
    verdict = scaled.judge(scene_runner.with_references_from(pair.reference), scene, LARGER_WALL, shown)
    assert not verdict.faults, save_comparison(shown.picture, verdict.expected, tmp_path, LARGER_WALL.screens)
