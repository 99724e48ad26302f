"""Shaders that work out more than a place from their camera show on each side what they do with it turned that way."""

import pytest

from tests.renderer.offaxis.rooms import CAVE, NODE, cave, facing, screen

SIDES = ("front", "left", "back", "floor")
AXES = 'right = "right"\nup = "up"\nahead = "ahead"\nposition = "start"\n'
LENS = 'half_width = "info.x"\nhalf_height = "info.y"\ncentre_x = "info.z"\ncentre_y = "info.w"\n'
NAMED = {
    "rays axes": AXES,
    "rays axes_matrix": 'axes = "pose"\n',
    "rays angles": 'yaw = "yaw"\npitch = "pitch"\nposition = "start"\n' + LENS,
    "deferred numbers": LENS,
}
SCENES = [
    *("points", "points uniforms", "points uniforms billboards", "balls", "wide_lines", "shiny", "shiny copy"),
    *(f"rays {how}" for how in ("block", "block alone", "block fed_back", "at_origin", "eye_uniform", "sky_box")),
    *(f"deferred {how}" for how in ("inverse", "inverse combined", "stored", "picked", "picked combined", "world")),
    *(f"deferred {how} ssao" for how in ("stored", "inverse", "inverse combined")),
    *NAMED,
]


def marked(scenes, quick):
    return [pytest.param(each, marks=() if each in quick else pytest.mark.full) for each in scenes]


def profile(scene):
    return f'[[program]]\nname = "{scene.split()[0]}"\n[program.camera]\n{NAMED[scene]}' if scene in NAMED else ""


@pytest.mark.parametrize("scene", marked(SCENES, ("points", "wide_lines", "rays block", "deferred stored ssao")))
def test_each_side_of_a_cave(rooms, scene):
    shown = rooms.show(scene, cave(SIDES) + profile(scene))
    for index, side in enumerate(SIDES):
        rooms.assert_same(shown.screen(index), rooms.native(scene, **facing(side)), side)
    assert shown.unsupported == []


@pytest.mark.parametrize("scene", marked(SCENES, ("balls", "rays axes")))
def test_each_eye_of_a_viewer_who_has_moved(rooms, scene):
    """The program's camera stays at viewer.position, so eyes that are far apart are two viewers who have moved."""
    views = [(side, eye, x) for side in ("front", "left") for eye, x in (("left", -0.25), ("right", 0.25))]
    screens = "".join(screen(CAVE[side][0], f'stereo = "{eye}"') for side, eye, _ in views)
    shown = rooms.show(scene, "[viewer]\neye_distance = 0.5\n" + NODE + screens + profile(scene))
    for index, (side, eye, x) in enumerate(views):
        rooms.assert_same(shown.screen(index), rooms.native(scene, **facing(side, (x, 0, 0))), f"{side}, {eye} eye")
    assert shown.unsupported == []


@pytest.mark.parametrize("scene", marked(("deferred stored ssao", "deferred inverse", "rays block"), ()))
def test_the_first_frame_is_right(rooms, scene):
    shown = rooms.show(scene, cave(("left",)), frames=1)
    rooms.assert_same(shown.screen(0), rooms.native(scene, frames=1, **facing("left")), "the side")


@pytest.mark.parametrize("scene", marked(("deferred inverse", "deferred picked", "balls"), ()))
def test_a_screen_that_is_larger_than_the_window_is_sharp(rooms, scene):
    shown = rooms.show(scene, cave(("left",)), size=(64, 64))
    rooms.assert_same(shown.screen(0), rooms.native(scene, **facing("left")), "the side")


@pytest.mark.parametrize("scene", marked(NAMED, ("rays axes",)))
def test_a_camera_of_axes_or_numbers_is_announced_with_its_keys(rooms, scene):
    (notice,) = rooms.show(scene, cave(("left",))).unsupported
    assert "[[program]] table's camera" in notice
    assert NAMED[scene].split()[0] in notice


def test_planes_that_are_fitted_to_the_scene_ahead_cut_only_there(rooms):
    shown = rooms.show("rays block fitted", cave(("front", "left")))
    rooms.assert_same(shown.screen(0), rooms.native("rays block fitted"), "the front")
    rooms.assert_same(shown.screen(1), rooms.native("rays block", **facing("left")), "the side")
