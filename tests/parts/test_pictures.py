"""The merged picture is the one that a single process draws of all the parts."""

import os
import signal

import pytest

from tests.support.grids import Grid
from tests.support.live_wall import LiveWall, eventually
from tests.support.network import isolated
from tests.support.pictures import assert_matches, wrong_share
from tests.support.ranks import mpirun_across
from tests.support.scenes import GLWALL, load_picture, run_checked

GRID = Grid(resolution=(101, 77), bezel=(7, 5), nodes=(((0, 0), (0, 1)), ((1, 0), (1, 1))))
FULL = pytest.mark.full


def cases(*by_default):
    return [
        pytest.param(ranks, mode, way, marks=() if (ranks, mode, way) in by_default else FULL)
        for ranks in (1, 3, 7)
        for mode in ("depth", "blend")
        for way in ("direct", "chain")
    ]


@pytest.mark.parametrize(("ranks", "mode", "way"), cases((3, "blend", "chain")))
def test_on_one_machine(parts, ranks, mode, way):
    """The window is half of the canvas's size, has no alpha, and is cleared to an opaque colour."""
    grid = Grid(resolution=(101, 77), bezel=(8, 6), nodes=GRID.nodes)
    with (wall := grid.write(parts.folder)).open("a") as file:
        file.write('[[node]]\nname = "idle"\naddress = "10.77.0.9"\nhelps = "node1"\n')
    options = "--wall", wall, "--local", "--parts", mode, "--compositing", way, "--frames", "4"
    parts.run(ranks, options, parts.blades((105, 80), 1000), BLADES=mode)
    assert_matches(parts.picture, parts.native(grid.canvas, BLADES=mode), parts.folder, grid.screens)
    assert parts.said == []
    assert parts.stats["frames"] == 4
    assert [rank["rank"] for rank in parts.stats["ranks"]] == list(range(ranks))
    assert all(rank["draw_ms"] > 0 and rank["composite_ms"] > 0 for rank in parts.stats["ranks"])
    assert parts.processes() == {}


@pytest.mark.parametrize(
    ("mode", "hazards"), [("depth", "offscreen"), pytest.param("blend", "offscreen blend premultiplied", marks=FULL)]
)
def test_parts_drawn_offscreen_are_sharp(parts, mode, hazards):
    grid = Grid(resolution=(156, 117), bezel=(8, 6), nodes=GRID.nodes)
    options = "--wall", grid.write(parts.folder), "--local", "--parts", mode
    parts.run(2, options, parts.blades((160, 120)), BLADES=hazards)
    assert_matches(parts.picture, parts.native(grid.canvas, BLADES=hazards), parts.folder, grid.screens)
    assert (parts.said, parts.stats["soft"]) == ([], {})


@pytest.fixture
def across(parts, lan, desktop, spawn, cleanup):
    """Two display nodes, and ranks on three hosts of which one is a display node too."""
    network = lan(4)
    wall = LiveWall(GRID, network, parts.folder, desktop, spawn, cleanup)
    eventually(lambda: wall.inquire(1) and wall.inquire(2))

    def launch(ranks, *command):
        return mpirun_across(network, [(3, 4, 2)[rank % 3] for rank in range(ranks)], parts.folder, *command)

    return wall, {"launch": launch, "GLWALL_KEY_FILE": str(parts.folder / "key")}


@pytest.mark.parametrize(("ranks", "mode", "way"), cases((3, "depth", "direct")))
def test_across_hosts(parts, across, ranks, mode, way):
    wall, how = across
    options = "--wall", wall.path, "--parts", mode, "--compositing", way
    parts.run(ranks, options, parts.blades(GRID.canvas), BLADES=mode, **how)
    assert_matches(parts.picture, parts.native(GRID.canvas, BLADES=mode), parts.folder, GRID.screens)
    assert parts.said == []
    assert [rank["host"] for rank in parts.stats["ranks"]][:3] == ["host3", "host4", "host2"][:ranks]


@FULL
def test_local_nodes_take_pixels_from_other_hosts(parts, across):
    parts.run(3, ["--parts", "depth"], parts.blades(), **across[1])
    assert_matches(parts.picture, parts.native(), parts.folder)


@FULL
@pytest.mark.parametrize("way", ["direct", "chain"])
def test_a_lost_node_comes_back(parts, across, way):
    wall, how = across
    options = "--wall", wall.path, "--parts", "depth", "--compositing", way
    process = parts.start(2, options, parts.blades(GRID.canvas, 10**8), BLADES="still", **how)
    wall.await_frames(5)
    wall.kill_daemon(2)
    eventually(lambda: "lost node node2" in parts.log, lambda: parts.log)
    wall.start_daemon(2)
    eventually(lambda: wall.figures()["joins"], lambda: parts.log)
    os.kill(parts.launcher(0), signal.SIGTERM)
    process.wait(100)
    assert_matches(parts.picture, parts.native(GRID.canvas, BLADES="still"), parts.folder, GRID.screens)


@FULL
def test_a_node_whose_name_has_no_address_is_left_out(parts, across):
    wall, how = across
    wall.path.write_text(wall.path.read_text().replace("10.77.0.3", "off.invalid"))
    parts.run(1, ["--wall", wall.path, "--parts", "depth"], parts.blades(GRID.canvas), status=1, **how)
    assert parts.stats["frames"] == 4
    assert_matches(parts.picture, parts.native(GRID.canvas), parts.folder, GRID.screens[:2])


def test_without_mpirun(parts):
    parts.run(None, ["--parts", "blend"], parts.blades(), BLADES="blend")
    assert_matches(parts.picture, parts.native(BLADES="blend"), parts.folder)


@pytest.mark.parametrize("way", [pytest.param("direct", marks=FULL), "chain"])
def test_reversed_depth_and_an_overlay_of_rank_0(parts, way):
    parts.run(2, ["--parts", "depth", "--compositing", way], parts.blades(), BLADES="reversed overlay")
    assert_matches(parts.picture, parts.native(BLADES="reversed overlay"), parts.folder)
    assert parts.said == []


@FULL
@pytest.mark.parametrize("way", ["direct", "chain"])
def test_a_given_order_of_premultiplied_parts(parts, way):
    hazards = {"BLADES": "blend premultiplied"}
    parts.run(3, ["--parts", "blend", "--compositing", way, "--order", "2,0,1"], parts.blades(), **hazards)
    assert_matches(parts.picture, parts.native(NATIVE_ORDER="201", **hazards), parts.folder)
    assert wrong_share(parts.picture, parts.native(**hazards)) > 0.05


@FULL
@pytest.mark.parametrize("hazard", ["flat", "blend"])
def test_parts_without_depth_are_named_once(parts, hazard):
    parts.run(3, ["--parts", "depth"], parts.blades(), BLADES=hazard)
    (line,) = parts.said
    assert "leaves no depth" in line


@FULL
def test_a_label_without_depth_is_right_if_every_rank_draws_it(parts):
    parts.run(2, ["--parts", "depth"], parts.blades(), BLADES="labels")
    assert_matches(parts.picture, parts.native(BLADES="labels"), parts.folder)
    assert parts.said == []


def test_a_label_without_depth_on_one_rank_is_named(parts):
    parts.run(2, ["--parts", "depth"], parts.blades(), BLADES="one_label")
    (line,) = parts.said
    assert "only some ranks" in line


ROOM = """
[[node]]
name = "front"
address = "10.77.0.2"
[[node.screen]]
resolution = [96, 96]
corners = [[-1, -1, -1], [1, -1, -1], [-1, 1, -1]]
stereo = "side_by_side"
[[node]]
name = "side"
address = "10.77.0.3"
[[node.screen]]
resolution = [96, 96]
corners = [[0.3, -1, -1.5], [1.3, -1, -0.5], [0.3, 1, -1.5]]
"""


@FULL
@pytest.mark.parametrize("way", ["direct", "chain"])
def test_angled_and_stereo_screens_show_what_they_do_of_one_process(parts, desktop, way):
    (room := parts.folder / "room.toml").write_text(ROOM)
    options, whole = ("--wall", room, "--local"), parts.folder / "whole.png"
    command = isolated(GLWALL, "run", "--headless", *options, "--screenshot", whole, "--", *parts.blades())
    run_checked(command, desktop.environment())
    parts.run(3, [*options, "--parts", "depth", "--compositing", way], parts.blades())
    assert_matches(parts.picture, load_picture(whole), parts.folder)
