"""The bounds test excludes nothing that may touch the rectangle, and all that is well outside it."""

import subprocess
from pathlib import Path

from tests.support.building import ROOT


def test_random_boxes_and_matrices(tmp_path):
    sources = Path(__file__).with_name("half_spaces.c"), ROOT / "renderer/replay/tile_culling/half_spaces.c"
    subprocess.run(["cc", "-O1", f"-I{ROOT}", *sources, "-o", tmp_path / "trials", "-lm"], check=True)
    for seed in range(3):
        result = subprocess.run([tmp_path / "trials", str(seed)], capture_output=True, text=True, check=False)
        assert (result.returncode, result.stderr) == (0, "")
