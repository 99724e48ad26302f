"""Large arrays that come again are kept in the array cache, also where they cross its end."""

import json
from pathlib import Path

import pytest

from tests.support.building import build
from tests.support.network import isolated
from tests.support.scenes import GLWALL, load_picture, run_checked


@pytest.mark.full
def test_large_textures_are_right_over_more_than_a_lap_of_the_cache(desktop, tmp_path):
    command = [str(build(Path(__file__).with_name("cache_laps.c"), tmp_path, "-O2")), "120", "100", "2"]
    native, wall = tmp_path / "native.ppm", tmp_path / "wall.png"
    recording = tmp_path / "laps.glwall"
    run_checked([*command, str(native)], desktop.environment())
    glwall = isolated(GLWALL, "run", "--local", "--headless", "--screenshot", wall, "--record", recording)
    run_checked([*glwall, "--", *command], desktop.environment())
    assert len(load_picture(native).getcolors()) > 20
    assert load_picture(wall).tobytes() == load_picture(native).tobytes()
    analysis = json.loads(run_checked([str(GLWALL), "analyse", "--json", str(recording)], desktop.environment()).stdout)
    assert round(analysis["stream_bytes"] / (4 * 1700**2)) == 20, "of 24 uploads, the last four are references"
