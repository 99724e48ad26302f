"""Tile culling leaves out much of these scenes, and changes none of their pixels."""

from functools import cache

import pytest

from glwall.wall.layout.geometry import Fit
from glwall.wall.wall import load_wall
from tests.capture.shim import snapshots
from tests.renderer.helpers.teams import SIZE, run_on, team_wall
from tests.renderer.offaxis.rooms import NODE, cave
from tests.renderer.replay.streams import opcode, split
from tests.renderer.replay.test_recorded_streams import record
from tests.renderer.tile_culling import tiles
from tests.renderer.tile_culling.tiles import SCENES, Hazards
from tests.support.drivers import between
from tests.support.grids import Grid
from tests.support.pictures import assert_matches
from tests.support.scenes import load_picture, run_checked

WINDOW = (350, 240)
full = pytest.mark.full


@cache
def frames_of(scene_runner, node_gl, scene, target=None):
    command = scene_runner.command(Hazards(scene), WINDOW)
    chunks = record(command, scene_runner.desktop.environment(**{"HAZARDS_TARGET": target} if target else {}), node_gl)
    return in_frames(chunks)


def in_frames(chunks):
    frames, presents = [[]], opcode("wallPresent").to_bytes(2, "little")
    for chunk in chunks:
        frames[-1].append(chunk)
        if split(chunk)[-1].startswith(presents):
            frames.append([])
    return frames[:-1]


@pytest.fixture
def assert_only_saves(scene_runner, remote_node_gl):
    def check(scene, layouts, least_share, target=None):
        frames = frames_of(scene_runner, remote_node_gl, scene, target)
        culled, plain = (remote_node_gl.ask(tiles.replay, frames, layouts, culls) for culls in (True, False))
        assert tiles.differing(culled, plain) == []
        assert culled.skipped_draws >= least_share * culled.draws > 0

    return check


@pytest.mark.parametrize("scene", SCENES)
def test_small_tiles_show_the_native_picture(scene_runner, remote_node_gl, tmp_path, scene):
    shown = remote_node_gl.ask(tiles.replay, frames_of(scene_runner, remote_node_gl, scene), tiles.grid(WINDOW, 5, 3))
    assert_matches(shown.canvas(WINDOW), scene_runner.native(Hazards(scene), WINDOW), tmp_path)
    assert shown.skipped_draws > shown.draws / 4


@full
@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("canvas", [WINDOW, (840, 576)], ids=str)
def test_no_pixel_changes(assert_only_saves, scene, canvas):
    assert_only_saves(scene, tiles.grid(canvas, 10, 6), 0.25)


@full
@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("target", ["plain", "samples"])
def test_offscreen_only_the_detail_is_culled(assert_only_saves, scene, target):
    assert_only_saves(scene, tiles.grid((1400, 960), 4, 4)[1::3], 0.1, target)


@full
@pytest.mark.parametrize("scene", SCENES)
def test_past_the_drivers_largest_viewport(assert_only_saves, scene):
    assert_only_saves(scene, tiles.grid((35000, 24000), 100, 100)[17::499], 0.15)


STEREO = (
    f'[wall]\nstereo = "right"\n[grid]\ncolumns = 4\nrows = 2\nresolution = [88, 120]\nsize_mm = [440, 600]\n{NODE}'
)
ROOMS = {"cave": cave(), "stereo": f"{STEREO}cells = [[1, 1]]\n"}


@pytest.mark.parametrize("room", ["cave", pytest.param("stereo", marks=full)])
@pytest.mark.parametrize("scene", [pytest.param("buffers", marks=full), "lists", pytest.param("shaders", marks=full)])
def test_with_off_axis_projection(assert_only_saves, tmp_path, room, scene):
    (tmp_path / "room.toml").write_text(ROOMS[room])
    wall = load_wall(tmp_path / "room.toml", default_port=1)
    assert_only_saves(scene, [wall.layout(wall.nodes[0], Fit.CONTAIN)], 0.15)


@full
@pytest.mark.parametrize("scene", SCENES)
def test_on_a_wall_with_the_strict_driver(scene_runner, strict, tmp_path, scene):
    grid = Grid((70, 80), (0, 0), tuple(((x, y),) for x in range(5) for y in range(3) if (x + y) % 2 == 0))
    options = ["--headless", "--wall", grid.write(tmp_path), "--screenshot", tmp_path / "wall.png"]
    command = between(strict, strict, options, scene_runner.command(Hazards(scene), WINDOW))
    run_checked(command, scene_runner.desktop.environment())
    native = scene_runner.native(Hazards(scene), WINDOW)
    assert_matches(load_picture(tmp_path / "wall.png"), native, tmp_path, grid.screens)


@full
@pytest.mark.parametrize("scene", ["lists", "shaders"])
def test_a_node_that_joins_late_culls_as_much(scene_runner, remote_node_gl, scene):
    command, capabilities = scene_runner.command(Hazards(scene), WINDOW, 12), remote_node_gl.capabilities()
    stream = snapshots.record(command, scene_runner.desktop.environment(), capabilities, asks_after={3})
    old, joiner, plain = (
        remote_node_gl.ask(tiles.replay, in_frames(chunks), tiles.grid(WINDOW, 3, 2), culls)
        for chunks, culls in ((stream.chunks, True), (stream.for_joiner(), True), (stream.for_joiner(), False))
    )
    assert tiles.differing(joiner, plain) == []
    assert joiner.skipped_draws >= old.skipped_draws > 0


@full
@pytest.mark.parametrize("scene", ["lists", "shaders"])
def test_helpers_cull_by_their_shares(scene_runner, tmp_path, scene):
    command = scene_runner.command(Hazards(scene), SIZE, 8)
    shown = run_on(team_wall(), command, tmp_path, scene_runner.desktop, GLWALL_SPLIT="2d")
    assert_matches(shown.picture, scene_runner.native(Hazards(scene), SIZE, 8), tmp_path)
