"""glwall builds from its committed files, and works when installed away from them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.network import isolated
from tests.support.scenes import load_picture

ROOT = Path(__file__).parents[1]
LIBRARIES = {f"libglwall_{name}.so" for name in ("analysis", "delta", "replay", "shim", "signals")}
ELF_AARCH64 = 183


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the tracked files, so that no earlier build can help."""
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        copy = tmp_path / "source" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    return tmp_path / "source"


@pytest.fixture
def programs(tmp_path):
    """The bin folder of a fresh virtual environment."""
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    return tmp_path / "venv/bin"


def assert_shows_gears(programs, desktop, folder):
    folder.mkdir()
    options = "--headless", "--frames", "5", "--screenshot", "wall.png"
    run(*isolated(programs / "glwall", "run", *options, "--", "glxgears"), cwd=folder, env=desktop.environment())
    pixels = np.asarray(load_picture(folder / "wall.png")).astype(int)
    assert pixels.shape == (300, 300, 3)
    for gear in range(3):  # red, green and blue
        assert (2 * pixels[..., gear] > pixels.sum(axis=2) + 30).mean() > 0.02


def test_a_wheel_works_without_its_source(source, programs, desktop, tmp_path):
    unoptimised = {**os.environ, "CFLAGS": "-O0"}  # which compiles far faster
    run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path / "wheels", source, env=unoptimised)
    shutil.rmtree(source)
    (wheel,) = (tmp_path / "wheels").iterdir()
    run(programs / "pip", "install", wheel)
    assert_shows_gears(programs, desktop, tmp_path / "elsewhere")
    selftest = isolated(programs / "glwall", "selftest", "--program", "client_arrays_interleaved")
    assert "Passed: every picture is right." in run(*selftest, cwd=tmp_path / "elsewhere", env=desktop.environment())


@pytest.mark.full
def test_a_git_url_installs(programs, desktop, tmp_path):
    run(programs / "pip", "install", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    assert_shows_gears(programs, desktop, tmp_path / "elsewhere")


@pytest.mark.full
def test_the_libraries_compile_for_aarch64_without_a_warning(tmp_path):
    settings = "CC=aarch64-linux-gnu-gcc", "WERROR=-Werror", f"PYTHON={sys.executable}"
    run("make", "-f", "native.mk", *settings, f"WORK={tmp_path / 'work'}", f"OUT={tmp_path / 'out'}", cwd=ROOT)
    machines = {path.name: int.from_bytes(path.read_bytes()[18:20], "little") for path in tmp_path.glob("out/*/*.so")}
    assert machines.keys() > LIBRARIES  # the rest are the self-test's scenes
    assert set(machines.values()) == {ELF_AARCH64}
