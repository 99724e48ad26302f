"""OpenArena's whole demo reaches five daemons with twenty screens by multicast, and every frame is right."""

import json
import subprocess

import pytest

from tests.programs.catalogue import OPENARENA
from tests.support.grids import Grid
from tests.support.scenes import GLWALL, run_checked

DEMO_FRAMES = 3398
# The Symphony wall's shape, small enough for six software renderers on one machine.
WALL = Grid((64, 60), (0, 0), tuple(tuple((column, row) for row in range(4)) for column in range(5)))


@pytest.mark.full
@pytest.mark.timeout(3600)
def test_every_frame_matches_the_head_nodes_own(lan, xvfb, spawn, tmp_path):
    network, wall, stats = lan(len(WALL.nodes), "1gbit"), WALL.write(tmp_path), tmp_path / "stats.json"
    environment = xvfb().environment(HOME=str(tmp_path), GLWALL_KEY_FILE=str(tmp_path / "key"), SDL_AUDIODRIVER="dummy")
    run_checked([str(GLWALL), "keygen"], environment)
    for host in range(1, network.nodes + 1):
        render = network.command(host, GLWALL, "render", "--wall", wall, "--node", f"node{host}", "--headless")
        spawn(render, env=environment)

    game = f"{OPENARENA} opengl1".replace("width 640", "width 320").replace("height 480", "height 240").split()
    command = network.command(0, GLWALL, "run", "--wall", wall, "--stats", stats, "--", *game)
    environment |= {"GLWALL_VERIFY": "on", "GLWALL_MULTICAST": "on"}
    result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr[-2000:]
    assert json.loads(stats.read_text())["verified"] >= DEMO_FRAMES
