"""Millimetres, and the tables that place no screen."""

from ipaddress import IPv4Network

import pytest

from glwall.renderer.native import c_api
from glwall.renderer.views.frusta import LEFT, EyeView
from glwall.wall.layout.geometry import Fit, NodeLayout, Rect
from glwall.wall.layout.outputs import CameraNames, Profile, Stereo
from glwall.wall.problems import WallError
from glwall.wall.wall import Ssh, Tracking

PLAIN = "resolution = [200, 100]\nposition = [0, 0]\n"
GLASS = "resolution = [200, 100]\nsize_mm = [400, 200]\nposition_mm = [0, 0]\n"
GRID = """\
[grid]
columns = 2
rows = 2
resolution = [200, 100]
size_mm = [400, 200]
bezel_mm = { left = 2, right = 4, top = 8, bottom = 16 }
"""
CELLS = '[[node]]\nname = "a"\naddress = "a"\ncells = [[0, 0], [1, 1]]\n'


def test_grid_in_millimetres(load):
    wall = load(GRID + CELLS + "gains = [0.5, [1, 0.9, 0.8]]")
    assert wall.nodes[0].screens == (Rect(0, 0, 200, 100), Rect(203, 112, 200, 100))
    assert [o.gain for o in wall.layout(wall.nodes[0], Fit.CONTAIN).outputs] == [(0.5,) * 3, (1, 0.9, 0.8)]
    assert load(GRID + CELLS, bezels=False).canvas == (400, 200)


def test_portrait_grid_turns_its_bezels_too(load):
    (node,) = load(GRID + "rotation = 90\n" + CELLS).nodes
    assert node.screens == (Rect(0, 0, 100, 200), Rect(112, 203, 100, 200))
    assert node.outputs[0][1:3] == ((200, 100), 90)


@pytest.mark.parametrize(("rotation", "corner"), [(0, (502, 8)), (90, (516, 2)), (180, (504, 16)), (270, (508, 4))])
def test_mixed_pitches_share_the_finest(load_screens, rotation, corner):
    fine = "resolution = [80, 40]\nsize_mm = [80, 40]\nposition_mm = [500, 0]\n" + GRID.splitlines()[-1]
    (node,) = load_screens(GLASS, f"{fine}\nrotation = {rotation}").nodes
    assert node.screens == (Rect(0, 0, 400, 200), Rect(*corner, *((40, 80) if rotation % 180 else (80, 40))))
    assert node.outputs[0].resolution == (200, 100)


def test_like_monitors_are_not_scaled_for_an_error_of_measurement(load_screens):
    monitor = "resolution = [1920, 1080]\nsize_mm = [527, 296]\nposition_mm = "
    (node,) = load_screens(monitor + "[0, 0]", monitor + "[540.3, 0.7]\nrotation = 90").nodes
    assert [screen[2:] for screen in node.screens] == [(1920, 1080), (1080, 1920)]


def test_screen_in_millimetres_beside_a_grid(load):
    wall = load(GRID + CELLS + "[[node.screen]]\n" + GLASS.replace("[0, 0]", "[902, 8]"))
    assert wall.nodes[0].screens[1:] == (Rect(203, 112, 200, 100), Rect(450, 0, 200, 100))


def test_only_the_two_eyes_share_a_cell(load):
    text = GRID + CELLS + 'stereo = "left"\n' + CELLS.replace('"a"', '"b"')
    assert [n.outputs[0].stereo for n in load(text + 'stereo = "right"').nodes] == [Stereo.LEFT, Stereo.RIGHT]
    with pytest.raises(WallError, match="duplicate cell"):
        load(text)


def test_stereo_of_a_screen_comes_before_the_walls(load_screens):
    wall = load_screens(PLAIN, PLAIN + 'stereo = "mono"', before='[wall]\nstereo = "anaglyph"')
    assert [output.stereo for output in wall.nodes[0].outputs] == [Stereo.ANAGLYPH, Stereo.MONO]


def test_profile_follows_the_program_or_its_script(load_screens):
    programs = 'program = [{ name = "python", field_of_view = 30 }, { name = "a.py", uniform = "u.mvp" }]'
    wall = load_screens(PLAIN, before=programs)
    assert wall.layout(wall.nodes[0], Fit.CONTAIN, program="/usr/bin/python").profile == Profile(30)
    assert wall.profile(["python", "demos/a.py"]) == Profile(uniform="u.mvp")
    assert wall.profile(["glxgears"]) == Profile()


@pytest.mark.parametrize("left_out", [("axes",), ("right", "up", "ahead")])
def test_each_name_of_a_camera_reaches_its_place_in_replay(load_screens, left_out):
    keys = "".join(f'camera.{part} = "u.{part}"\n' for part in CameraNames._fields if part not in left_out)
    wall = load_screens(PLAIN, before=f'[[program]]\nname = "a"\n{keys}')
    layout = NodeLayout.from_json(wall.layout(wall.nodes[0], Fit.CONTAIN, program="a").to_json())
    names = EyeView(layout, {}, LEFT).off_axis_frustum().camera_names
    assert len(names) == len(CameraNames._fields)
    for part in CameraNames._fields:
        assert names[getattr(c_api, f"CAMERA_{part.upper()}")] == (None if part in left_out else f"u.{part}".encode())


def test_ssh_helpers_input_and_tracking(load):
    wall = load(
        'ssh = { user = "wall", display = ":0", headless = true }\ninput.allow = ["a"]\nviewer.position = [0, 1.5, 0]\n'
        'tracking = { protocol = "opentrack", allow = ["10.77.0.9", "10.1.0.0/16"] }\n' + GRID + CELLS
        + '[[node]]\nname = "h"\naddress = "a:7471"\nhelps = "a"\ngroup = 1\ndevice = "/dev/dri/renderD129"\n'
        'ssh = { destination = "me@admin", port = 2222, headless = false }'
    )  # fmt: skip
    main, helper = wall.all_nodes
    assert (main.ssh, helper.ssh) == (Ssh("wall@a", None, ":0", "glwall", True), Ssh("me@admin", 2222, ":0"))
    assert (helper.port, helper.helps, helper.group, helper.device) == (7471, "a", 1, "/dev/dri/renderD129")
    assert wall.layout(main, Fit.CONTAIN).takes_input
    assert not load(GRID + CELLS).nodes[0].takes_input
    senders = IPv4Network("10.77.0.9/32"), IPv4Network("10.1.0.0/16")
    assert wall.tracking == Tracking("opentrack", "0.0.0.0", 4242, senders, "/glwall/viewer", 0.01, (0, 1.5, 0))


@pytest.mark.parametrize(
    ("before", "screen", "message"),
    [
        ("", GLASS.replace("400", "nan"), "screen 1, size_mm: must be a finite number, not NaN"),
        ("", GLASS.replace("[0, 0]", "[0, -inf]"), "position_mm: must be a finite number"),
        ("", GLASS.replace("[400, 200]", "[200, 400]"), "give both for the unturned monitor"),
        ("", GLASS.replace("[400, 200]", "[0.4, 200]"), "size_mm: must be at least 1, not 0.4"),
        ("", GLASS.replace("size_mm", "#"), "position_mm: needs size_mm"),
        ("", GLASS + "position = [0, 0]", "position_mm: cannot be used with position"),
        ("", GLASS + "bezel_mm = { rigth = 1 }", 'bezel_mm: unknown key "rigth"; did you mean "right"?'),
        ("", GLASS + "bezel_mm = [1, 2]", "bezel_mm: must be one number, or { left"),
        ("", PLAIN + "bezel_mm = 5", "bezel_mm: needs size_mm"),
        ("", PLAIN + "rotation = 45", "rotation: must be 0, 90, 180 or 270, not 45"),
        ("", PLAIN + "gain = [1, 1]", "gain: must be one number, or [red, green, blue]"),
        ("", PLAIN + "gain = 90", "gain: must be at most 4, not 90"),
        ("", PLAIN + 'stereo = "side-by-side"', 'unknown value "side-by-side"; did you mean "side_by_side"?'),
        ("", PLAIN + "monitor = 0x" + "f" * 9000, "not something so large"),
        ("", "position = [0, 0]", 'the key "resolution" is missing'),
        (GRID + "bezel = [1, 1]", PLAIN, "grid.bezel_mm: the bezel is also given in pixels"),
        ("viewer.position = [0, 0]", PLAIN, "viewer.position: must be a point, [x, y, z]"),
        ('wall.front = "al"', PLAIN, 'wall.front: no screen is called "al"; did you mean "all"?'),
        ('input.allow = ["al"]', PLAIN, 'input.allow: no node with screens is called "al"; did you mean "all"?'),
        ('tracking.protocol = "osc"', PLAIN, 'tracking: the key "allow" is missing'),
        ('tracking = { protocol = "osc", allow = ["x"] }', PLAIN, "tracking.allow: must be an IPv4 address"),
        ('ssh.user = "-oProxyCommand=x"', PLAIN, "ssh.user: must be a login name"),
        ('[[program]]\nname = "a"\nfield_of_view = 200', PLAIN, "program 1, field_of_view: must be at most 179"),
        ('[[program]]\nname = "a"\ncamera.up = "u"', PLAIN, "program 1, camera.up: needs right and ahead"),
        ('[[program]]\nname = "a"\ncamera = { up = "u", axes = "m" }', PLAIN, "camera.up: cannot be used with axes"),
        ('[[program]]\nname = "a"\ncamera.yaw = "a b"', PLAIN, "program 1, camera.yaw: must be a GLSL name"),
        ('[[program]]\nname = "a"\nyaw = "y"', PLAIN, "it belongs under [program.camera]"),
        ('[[program]]\nname = "a"\narguments = "-x"', PLAIN, "program 1, arguments: must be a list in brackets"),
        ('[[program]]\nname = "a"\narguments = ["\\u0000"]', PLAIN, "arguments: must be at most 256 characters"),
        ('[[program]]\nname = "a"\nenvironment.A = 1', PLAIN, "program 1, environment.A: must be text in quotes"),
        ('[[program]]\nname = "a"\nenvironment."A=" = ""', PLAIN, "environment.A=: must be a variable of the"),
        ('[program]\nname = "a"', PLAIN, "must be written as a table headed [[program]]"),
        ("a." * 400_000 + "a = 1", PLAIN, "a dotted key is nested too deeply"),
    ],
    ids=lambda value: "" if "=" in value else value[:30],
)
def test_mistake(refusal, before, screen, message):
    assert message in refusal(screen, before=before)


def test_many_mistakes_are_counted(load_screens):
    with pytest.raises(WallError, match="and 4990 more problems"):
        load_screens(PLAIN + "".join(f"key{n} = 1\n" for n in range(5000)))
