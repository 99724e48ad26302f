"""Nodes fail and join while other threads pack, send and unpack large frames."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.grids import Grid
from tests.support.live_wall import LiveWall, children
from tests.support.pictures import assert_matches
from tests.support.scenes import Scene

PAIR = Grid((120, 160), (0, 0), (((0, 0),), ((1, 0),)))
FRAMES_TO_FAIL, FRAMES_TO_JOIN = 10, 5


@dataclass(frozen=True)
class Video(Scene):
    name: str = "video"

    @property
    def source(self):
        return Path(__file__).with_name("video.c")


@pytest.mark.full
@pytest.mark.parametrize("multicast", ["on", "off"])
def test_nodes_crash_and_come_back_in_mid_video(lan, tmp_path, desktop, spawn, cleanup, scene_runner, multicast):
    wall, crashes = LiveWall(PAIR, lan(2), tmp_path, desktop, spawn, cleanup), [[2], [1], [1, 2]]
    frames = 2 + (FRAMES_TO_FAIL + FRAMES_TO_JOIN) * len(crashes)
    show = wall.run(scene_runner.command(Video(), PAIR.canvas, frames), "--require-all", GLWALL_MULTICAST=multicast)
    wall.await_frames(1)
    losses = 0
    for hosts in crashes:
        shown = wall.figures()["frames"]
        show.step(FRAMES_TO_FAIL)
        wall.await_frames(shown + 2)
        for host in hosts:
            os.kill(children(wall.daemons[host].pid)[0], signal.SIGKILL)
        losses += len(hosts)
        show.await_line("lost node", losses)
        wall.await_contact(*hosts)
        show.step(FRAMES_TO_JOIN)
        show.await_line("is back", losses)
    picture, stats = show.finish()
    assert_matches(picture, scene_runner.native(Video(), PAIR.canvas, frames), wall.folder)
    assert (stats["drops"], stats["joins"]) == (losses, losses), show.said
