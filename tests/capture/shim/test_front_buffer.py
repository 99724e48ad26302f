"""A flush ends a frame however the program has chosen to draw in the front buffer."""

from contextlib import closing
from pathlib import Path

from tests.capture.shim.snapshots import record
from tests.support.building import build
from tests.support.remote_node_gl import RemoteNodeGl

WAYS = ("glDrawBuffer", "glDrawBuffers", "glNamedFramebufferDrawBuffer", "glNamedFramebufferDrawBuffers")
WAYS += ("glPopAttrib", "glCallList")
FRAMES = 3


def test_each_flush_ends_a_frame(desktop, tmp_path):
    command = [str(build(Path(__file__).with_name("front_buffer.c"), tmp_path)), "64", "64", str(FRAMES)]
    with closing(RemoteNodeGl()) as node_gl:
        capabilities = node_gl.capabilities()
    frames = {way: record(command, desktop.environment(WAY=way), capabilities, asks_after=()).frames for way in WAYS}
    assert frames == dict.fromkeys(WAYS, FRAMES)
