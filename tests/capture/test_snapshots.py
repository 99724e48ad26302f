"""A replayer that gets only what follows a restart draws the native picture, and nobody else notices."""

from contextlib import closing

import pytest

from tests.capture.snapshots import record
from tests.renderer.remote_stage import RemoteStage
from tests.support.pictures import assert_matches
from tests.support.scenes import all_scenes, load_picture

SIZE, FRAMES = (160, 120), 8

QUICK = {
    "arb_assembly_programs",
    "core_vao_shader",
    "display_list_state",
    "egl_gles2_client_attribs",
    "fbo_multisample_resolve",
    "shared_context_thread",
}
SCENES = [
    pytest.param(scene, marks=() if scene.name in QUICK or scene.name.startswith("once_") else pytest.mark.full)
    for scene in all_scenes()
]


@pytest.fixture(scope="module")
def stage():
    with closing(RemoteStage()) as remote:
        yield remote


def assert_draws(stage, chunks, expected, folder):
    outcome = stage.replay(*chunks)
    assert (outcome.error, outcome.notices) == (None, [])
    assert_matches(outcome.picture, expected, folder)


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_joiner_draws_the_native_picture(studio, stage, tmp_path, scene):
    own, native = tmp_path / "own.ppm", studio.native(scene, SIZE, FRAMES)
    command = [*studio.command(scene, SIZE, FRAMES), str(own)]
    stream = record(command, studio.desktop.environment(), stage.capabilities(), asks_after={2})
    assert stream.unsupported == set()
    assert load_picture(own) == native
    assert_draws(stage, stream.chunks, native, tmp_path)
    assert_draws(stage, stream.for_joiner(), native, tmp_path)
