"""Fixtures for all tests. Everything that they start has a unique name, so tests can run side by side."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from subprocess import Popen
from typing import Any

import pytest
from hypothesis import settings

from glwall.cli.wall_choice import default_wall_path
from tests.support.drivers import Driver, build_strict
from tests.support.network import Lan, open_lan
from tests.support.processes import running
from tests.support.scenes import SceneRunner
from tests.support.xserver import XServer, open_xserver

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test may find the developer's own wall.
os.environ.pop("GLWALL_WALL", None)
if default_wall_path().exists():
    os.environ["XDG_CONFIG_HOME"] = str(Path(__file__).parents[1] / "build/no-configuration")


@pytest.fixture
def cleanup() -> Iterator[ExitStack]:
    """One stack for the factories below, so that processes end before the screens and networks that they use."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def lan(cleanup: ExitStack) -> Callable[..., Lan]:
    """lan(nodes, rate="0", loss=0, split=True, mtu=1500) builds an isolated LAN."""
    return lambda *arguments, **options: cleanup.enter_context(open_lan(*arguments, **options))


@pytest.fixture
def xvfb(cleanup: ExitStack) -> Callable[..., XServer]:
    """xvfb(width, height) starts an X screen for this test alone."""
    return lambda *arguments, **options: cleanup.enter_context(open_xserver(*arguments, **options))


@pytest.fixture
def spawn(cleanup: ExitStack) -> Callable[..., Popen[Any]]:
    """spawn(command, **Popen's options) starts a process that ends with the test."""
    return lambda *arguments, **options: cleanup.enter_context(running(*arguments, **options))


@pytest.fixture(scope="session")
def desktop() -> Iterator[XServer]:
    """An X screen shared by the tests of one pytest worker."""
    with open_xserver(1920, 1200) as server:
        yield server


@pytest.fixture(scope="session")
def scene_runner(tmp_path_factory: pytest.TempPathFactory, desktop: XServer) -> SceneRunner:
    """Builds and runs the scenes."""
    return SceneRunner(tmp_path_factory.mktemp("scenes"), desktop)


@pytest.fixture(scope="session")
def strict(tmp_path_factory: pytest.TempPathFactory) -> Driver:
    """The variables that give a process the strict driver."""
    return build_strict(tmp_path_factory.mktemp("strict"))
