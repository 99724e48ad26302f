"""The viewer as users run it: alone, on a wall, and on several ranks."""

import json
import subprocess
import sys

import numpy as np
import pytest

from glwall.particles.colours import palette
from glwall.particles.sample import generate
from tests.support.pictures import assert_matches
from tests.support.ranks import mpirun
from tests.support.scenes import load_picture, run_checked

GLWALL = [sys.executable, "-m", "glwall.cli"]
SMALL = ["--size", "320x240"]
BOX = ["--highlight-box", "0", "0", "0", "100", "100", "45"]  # more than one rank's share of three


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    (path,) = generate(tmp_path_factory.mktemp("particles") / "web.npy", 20_000, steps=2)
    steps = np.load(path)
    steps[:, :2, :3] = [[0] * 3, [100] * 3]  # the first view is then the same from either step
    np.save(path, steps)
    return path


def on_ranks(ranks, mode, *options):
    return mpirun(ranks, *GLWALL, "run", "--parts", mode, "--headless", *options, "--")


@pytest.fixture
def picture(desktop, tmp_path):
    """picture(FILE, OPTION...) is the viewer's own; with `ranks` it is the wall's. The figures go to stats.json."""

    def take(*arguments, ranks=None, mode="depth"):
        shot = ["--screenshot", str(tmp_path / "shot.png")]
        viewer = [*GLWALL, "particles", *SMALL, "--frames", "2", "--stats", str(tmp_path / "stats.json")]
        command = [*on_ranks(ranks, mode, *shot), *viewer] if ranks else [*viewer, *shot]
        subprocess.run([*command, *map(str, arguments)], env=desktop.environment(), check=True)
        return load_picture(tmp_path / "shot.png")

    return take


def test_a_particle_has_its_place_and_colour_and_the_subset_is_in_front(picture, tmp_path):
    np.save(tmp_path / "a.npy", [[0, -1, 0, 100], [0, 1, 0, 1], [1, 0, 0, 10.1], [-1, 0, 0, 100], [0, 0, 1, 1]])
    front_view = ["--view", 0, 0, "--target", 0, 0, 0, "--point-size", 5, "--no-legend", "--scale", "log"]
    pixels = np.asarray(picture(tmp_path / "a.npy", *front_view, "--highlight-values", "-inf", 50))
    colours, unit = palette("ember"), 76  # the radius of 1.5 fills half the height, less the perspective
    assert np.array_equal(pixels[120, 160], colours[0])  # though one that is nearer and higher is in the way
    assert np.array_equal(pixels[120, 160 + unit], colours[128])
    assert np.array_equal(pixels[120 - unit, 160], colours[0])
    assert 0 < np.ptp(pixels[120, 160 - unit]) < 40  # grey
    assert pixels.any(axis=2).sum() == 4 * 25


@pytest.mark.parametrize(
    "mode, options",
    [
        ("depth", [*BOX, "--value", "estimate"]),
        pytest.param("blend", [], marks=pytest.mark.full),
        pytest.param("depth", ["--front", "nearest", "--spin", "20", "--step", "2"], marks=pytest.mark.full),
    ],
)
def test_three_ranks_draw_the_picture_of_one_process(picture, web, tmp_path, mode, options):
    assert_matches(picture(web, *options, ranks=3, mode=mode), picture(web, *options), tmp_path)


def test_a_blended_highlight_is_the_same_on_one_and_three_ranks(picture, web, tmp_path):
    assert_matches(picture(web, *BOX, ranks=1, mode="blend"), picture(web, *BOX, ranks=3, mode="blend"), tmp_path)
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert [rank["particles"] for rank in stats["ranks"]] == [6666, 6667, 6667]
    assert len(stats["redistributions"]) == 1 and stats["redistributions"][0]["moved"] > 0


@pytest.mark.full
@pytest.mark.parametrize("mode", ["depth", "blend"])
def test_ranks_without_a_particle(picture, tmp_path, mode):
    np.save(tmp_path / "a.npy", [[0, 0, 0], [1, 2, 3]])
    assert_matches(picture(tmp_path / "a.npy", ranks=3, mode=mode), picture(tmp_path / "a.npy"), tmp_path)


def test_three_ranks_say_once_what_is_wrong(desktop, tmp_path):
    np.save(tmp_path / "flat.npy", np.zeros((9, 2)))
    command = [*on_ranks(3, "depth"), *GLWALL, "particles", str(tmp_path / "flat.npy")]
    result = subprocess.run(command, env=desktop.environment(), capture_output=True, text=True)
    assert result.returncode and result.stderr.count("no column for z") == 1 and "Traceback" not in result.stderr


@pytest.mark.full
def test_a_file_of_nothing_but_nan_is_refused(desktop, tmp_path):
    np.save(tmp_path / "nan.npy", np.full((9, 3), np.nan))
    command = [*GLWALL, "particles", str(tmp_path / "nan.npy")]
    result = subprocess.run(command, env=desktop.environment(), capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.endswith("no particle of nan.npy has finite coordinates\n")


@pytest.mark.parametrize("ranks", [None, pytest.param(3, marks=pytest.mark.full)])
def test_keys_and_mouse_lead_to_the_picture_that_options_give(picture, web, xvfb, spawn, tmp_path, ranks):
    screen, shot = xvfb(640, 480), ["--screenshot", str(tmp_path / "keys.png")]
    viewer = [*GLWALL, "particles", str(web), *SMALL, *BOX]
    command = [*on_ranks(ranks, "blend", *shot), *viewer] if ranks else [*viewer, *shot]
    process = spawn(command, env=screen.environment())

    def xdotool(words):
        return run_checked(["xdotool", *words.split()], screen.environment()).stdout

    window = xdotool("search --sync --onlyvisible --name ^glwall.particles$").strip()
    xdotool(f"windowraise {window} windowfocus --sync {window} mousemove --window {window} 100 100")
    xdotool("mousedown 1 mousemove_relative 40 0 mouseup 1 click 4")
    xdotool("key Left Down plus l c period v v b b z q")
    assert process.wait() == 0

    options = "--view 0 23 --zoom 1.44 --scale linear --colours ice --step 2 --highlight-box 0 0 11.25 100 100 56.25"
    expected = picture(web, *options.split(), ranks=ranks and 1, mode="blend")
    assert_matches(load_picture(tmp_path / "keys.png"), expected, tmp_path)


@pytest.mark.full
@pytest.mark.timeout(900)
def test_the_papers_256_cubed_on_a_2x2_wall(picture, tmp_path, monkeypatch):
    monkeypatch.setenv("LP_NUM_THREADS", "0")  # or llvmpipe's queue of scenes varies a peak by 80 MB
    (path,) = generate(tmp_path / "cube.npy", 256**3)
    try:
        options = path, "--size", "1280x960", "--frames", 1
        alone = picture(*options, ranks=1)
        (whole,) = json.loads((tmp_path / "stats.json").read_text())["ranks"]
        assert_matches(picture(*options, ranks=4), alone, tmp_path)
    finally:
        path.unlink()
    ranks = json.loads((tmp_path / "stats.json").read_text())["ranks"]
    assert [rank["particles"] for rank in ranks] == [256**3 // 4] * 4
    three_quarters = 0.75 * 16 * 256**3 / 1e6
    assert max(rank["peak_mb"] for rank in ranks) < whole["peak_mb"] - 0.8 * three_quarters
