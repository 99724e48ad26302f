"""What a daemon's X screen shows, against the native picture."""

import io
import math
import os
import re
import signal
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageOps
from Xlib.display import Display

from glwall.renderer.views.idle_screen import idle_screen
from glwall.renderer.views.outputs import pack
from glwall.wall.layout.geometry import NodeLayout, Rect
from glwall.wall.layout.outputs import Output, Stereo, Warp
from tests.renderer.windows.mock_glx import mock_glx
from tests.support.calibration import ALPHA, BETA, WARP, cell_centres, mpcdi_xml, pfm, png, write_zip
from tests.support.network import isolated
from tests.support.room import PLANE, SIZE, await_picture, is_near, screen
from tests.support.scenes import GLWALL

EYES = "[viewer]\neye_distance = 0.2\n"
IDLE_STAGE = """
import select, sys
from glwall.renderer.views.node_gl import NodeGl
from glwall.renderer.windows.windows import NodeLayout, Windows
layout = NodeLayout.from_json(sys.argv[1])
stage = NodeGl(windows := Windows("node", layout, False))
stage.begin(layout)
stage.idle("node", "address")
while True:
    stage.present()
    windows.poll() or select.select([windows], [], [])
"""


def in_a_row(*pictures):
    row = Image.new("RGB", (sum(picture.width for picture in pictures), max(picture.height for picture in pictures)))
    for index, picture in enumerate(pictures):
        row.paste(picture, (sum(before.width for before in pictures[:index]), 0))
    return row


def times(picture, factors):
    return Image.fromarray((np.asarray(picture) * factors).round().clip(0, 255).astype(np.uint8))


def turned_screens():
    """Four screens of 60 x 120 as they hang; the last has a gain."""
    return (
        screen((120, 60), position=[0, 0], rotation=90)
        + screen((60, 120), position=[60, 0], rotation=180)
        + screen((120, 60), position=[120, 0], rotation=270)
        + screen((60, 120), position=[180, 0], gain=[0.5, 1, 1.2])
    )


def strips(native):
    *plain, last = (native.crop((x, 0, x + 60, 120)) for x in range(0, 240, 60))
    return [*plain, times(last, (0.5, 1, 1.2))]


def test_rotation_and_gain(room, picker):
    turned = (
        strip.rotate(angle, expand=True)
        for strip, angle in zip(strips(picker.native()), (90, 180, 270, 0), strict=True)
    )
    expected = in_a_row(*turned)
    wall = room(turned_screens(), expected.size)
    wall.run([picker.path])
    wall.shows(lambda picture: is_near(picture, expected, levels=1))


def test_a_miniature_shows_screens_as_they_hang(picker, xvfb, spawn, tmp_path):
    desktop, wall = xvfb(840, 320), tmp_path / "wall.toml"
    wall.write_text('[[node]]\nname = "solo"\naddress = "127.0.0.1"\n' + turned_screens())
    spawn(isolated(GLWALL, "run", "--local", "--wall", wall, "--", picker.path), env=desktop.environment())
    expected = in_a_row(*strips(picker.native()))
    await_picture(desktop, lambda picture: is_near(picture.crop((300, 100, 540, 220)), expected), tmp_path)


@pytest.mark.full
def test_a_still_picture_fills_a_window_that_grew_while_its_node_was_busy(picker, xvfb, spawn, tmp_path):
    desktop, wall = xvfb(840, 320), tmp_path / "wall.toml"
    wall.write_text('[[node]]\nname = "solo"\naddress = "127.0.0.1"\n' + screen(position=[0, 0]))
    spawn(isolated(GLWALL, "run", "--local", "--wall", wall, "--", picker.path), env=desktop.environment())

    def shows(expected, **tolerance):
        box = 300, 100, 300 + expected.width, 100 + expected.height
        await_picture(desktop, lambda picture: is_near(picture.crop(box), expected, **tolerance), tmp_path)

    shows(picker.native())
    with closing(Display(desktop.display)) as display:
        (window,) = (
            each for each in display.screen().root.query_tree().children if "glwall" in str(each.get_wm_name())
        )
        (worker,) = window.get_full_property(display.get_atom("_NET_WM_PID"), 0).value
        window.configure(width=SIZE[0] // 2, height=SIZE[1] // 2)
        display.sync()
        shows(picker.native().reduce(2), share=0.05, levels=16)
        os.kill(worker, signal.SIGSTOP)
        window.configure(width=SIZE[0], height=SIZE[1])
        display.sync()
        os.kill(worker, signal.SIGCONT)
    shows(picker.native())


def test_overlapping_outputs_sum_to_the_whole_in_linear_light(room, picker):
    screens = screen((150, 120), position=[0, 0]) + screen((150, 120), position=[90, 0])
    wall = room(screens + "[wall]\nblend = true\ngamma = 2.2\n", (300, 120))
    wall.run([picker.path])

    def sums_to_native(picture):
        light, total = (np.asarray(picture) / 255) ** 2.2, np.zeros((120, 240, 3))
        total[:, :150] += light[:, :150]
        total[:, 90:] += light[:, 150:]
        return np.abs(total - (np.asarray(picker.native()) / 255) ** 2.2).max() < 0.02

    left_edge_of_right = wall.shows(sums_to_native).crop((150, 0, 151, 120))
    assert np.asarray(left_edge_of_right).max() < 40


def test_corner_pin_and_mask(room, picker, tmp_path):
    mask = Image.linear_gradient("L").resize(SIZE).point(lambda value: 255 - value // 2)
    mask.save(tmp_path / "mask.png")
    pin = [[30, 10], [230, 0], [200, 115], [5, 100]]
    corners = [(0, 0), (240, 0), (240, 120), (0, 120)]
    rows = [
        row
        for (x, y), (u, v) in zip(pin, corners, strict=True)
        for row in ([x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y])
    ]
    homography = np.linalg.solve(rows, np.ravel(corners))
    pinned = picker.native().transform(SIZE, Image.Transform.PERSPECTIVE, homography, Image.Resampling.BILINEAR)
    expected = times(pinned, np.asarray(mask)[..., None] / 255)
    wall = room(screen(position=[0, 0], corner_pin=pin, blend_mask="mask.png"), SIZE)
    wall.run([picker.path])
    wall.shows(lambda picture: is_near(picture, expected, share=0.002, levels=8))


def test_a_mesh_with_a_hole_and_a_black_level(xvfb, spawn, tmp_path):
    grid = [(x, y, x, y) for y in (0, 1) for x in (0, 0.5, 1)]
    grid[2] = grid[5] = (math.nan,) * 4
    Image.new("L", (2, 2), 51).save(black := io.BytesIO(), "PNG")
    output = Output("", SIZE, warp=Warp(3, 2, np.array(grid, "<f4").tobytes()), black=black.getvalue())
    layout, monitor = NodeLayout(SIZE, (Rect(0, 0, *SIZE),), outputs=(output,)), xvfb(*SIZE)
    spawn([sys.executable, "-c", IDLE_STAGE, layout.to_json()], env=monitor.environment())
    expected = idle_screen(SIZE, "node", "screen 1", "address").convert("RGB").point(lambda value: 51 + 0.8 * value)
    expected.paste("black", (120, 0, 240, 120))
    await_picture(monitor, lambda picture: is_near(picture, expected), tmp_path)


@pytest.mark.parametrize(
    ("colour", "decode", "encode"),
    [
        ("<color><decode><gamma>2.0</gamma></decode><encode><gamma>2.6</gamma></encode></color>", 2, 2.6),
        pytest.param("", 2.2, 2.2, marks=pytest.mark.full),
    ],
    ids=["own gammas", "the wall's gamma"],
)
def test_an_mpcdi_package_warps_by_cell_centres_and_blends_in_linear_light(
    room, picker, tmp_path, colour, decode, encode
):
    centres = cell_centres(8, 4)
    members = {
        "w.pfm": pfm(np.dstack([1 - centres[..., 0], centres[..., 1]])),  # a mirror
        "a.png": png(np.array([[255, 0]], np.uint8)),
        "b.png": png(np.array([[0], [655]], np.uint16)),
    }
    xml = mpcdi_xml(region=colour, fileset=WARP + ALPHA + BETA, resolution=SIZE, buffer=SIZE, place=(0, 0, 1, 1))
    write_zip(tmp_path / "p.mpcdi", {"mpcdi.xml": xml, **members})
    x, y = np.moveaxis(cell_centres(*SIZE), 2, 0)[..., None]
    alpha, beta = np.clip(1.5 - 2 * x, 0, 1), np.clip(2 * y - 0.5, 0, 1) * 0.01
    light = (np.asarray(picker.native())[:, ::-1] / 255) ** decode * alpha * (1 - beta) + beta
    expected = Image.fromarray(np.rint(255 * light ** (1 / encode)).astype(np.uint8))
    wall = room(screen(mpcdi="p.mpcdi"), SIZE)
    wall.run([picker.path])
    wall.shows(lambda picture: is_near(picture, expected, levels=1))


def test_stereo_modes(room, picker):
    left, right = picker.native(-0.1, 0, 0), picker.native(0.1, 0, 0)
    assert not is_near(left, right, share=0.02)
    stacked = Image.fromarray(np.vstack([left, right]))
    expected = {
        "left": left,
        "right": right,
        "side_by_side": in_a_row(left, right).resize(SIZE, Image.Resampling.BOX),
        "top_bottom": stacked.resize(SIZE, Image.Resampling.BOX),
        "anaglyph": Image.fromarray(np.dstack([np.asarray(left)[..., 0], np.asarray(right)[..., 1:]])),
        "quad_buffer": left,
    }
    for mode in list(expected)[2:]:
        layout = NodeLayout(outputs=(Output("", SIZE, stereo=Stereo(mode)),))
        assert is_near(pack(layout, 0, [left, right]), expected[mode])
    row = in_a_row(*expected.values())
    wall = room("".join(screen(corners=PLANE, stereo=mode) for mode in expected) + EYES, row.size)
    program = wall.run([picker.path])
    wall.shows(lambda picture: is_near(picture, row, share=0.002))
    program.terminate()
    program.wait()
    assert wall.errors().count("quad-buffer stereo") == 1


@pytest.mark.parametrize("groups", [1, pytest.param(0, marks=pytest.mark.full)])
def test_quad_buffer_and_swap_group_on_a_mock_driver(room, picker, tmp_path, groups):
    mock, log = mock_glx(tmp_path, groups)
    screens = screen(corners=PLANE, stereo="quad_buffer") + screen(corners=PLANE, stereo="left")
    wall = room(screens + EYES, (480, 120), GLWALL_SWAP_LOCK="barrier", **mock)
    program = wall.run([picker.path])
    expected = in_a_row(picker.native(0.1, 0, 0), picker.native(-0.1, 0, 0))
    wall.shows(lambda picture: is_near(picture, expected, share=0.002))
    program.terminate()
    program.wait()
    assert (len(set(re.findall(r"join (\d+) to 1", log.read_text()))) >= 2) == bool(groups)
    assert re.findall(r"interval (\d)", log.read_text())[:2] == [str(groups), "1"], "a frame waits for one refresh"
    swaps = re.findall(r"swap at barrier (\d)", log.read_text().partition("interval")[2])
    assert swaps[:2] == ["0", "0"], "no other node flips with a window's first painting"
    assert ("1" in swaps) == bool(groups)
    assert ("swap barrier" in wall.errors()) != bool(groups)
    assert "quad-buffer" not in wall.errors()
    assert "hangs" not in log.read_text()


@pytest.mark.full
def test_a_node_with_windows_may_name_the_device_that_its_screen_is_on(room, picker):
    wall = room("device = 0\n" + screen(position=[0, 0]), SIZE)
    wall.run([picker.path])
    wall.shows(lambda picture: is_near(picture, picker.native()))


def test_an_idle_node_says_who_it_is_and_does_not_blank(room):
    wall = room(screen((120, 240), position=[0, 0], rotation=90, name="north"), (120, 240))
    address = re.findall(r'address = "(.*)"', wall.wall.read_text())[0]
    expected = idle_screen(SIZE, "solo", "north", address).convert("RGB").rotate(90, expand=True)
    assert ImageOps.grayscale(expected).getextrema() == (0, 150)
    with closing(Display(wall.node.display)) as display:
        wall.shows(lambda picture: is_near(picture, expected))
        assert display.get_screen_saver().timeout == 600  # as the server began


@pytest.mark.full
def test_the_screen_saver_waits_for_the_daemon_to_end(room, picker, xvfb, tmp_path):
    wall = room(screen(position=[0, 0]), SIZE)
    wall.run([picker.path])
    wall.shows(lambda picture: is_near(picture, picker.native()))
    unused = xvfb(64, 64)
    with closing(Display(wall.node.display)) as display, closing(Display(unused.display)) as witness:
        display.set_screen_saver(1, 0, 1, 1)
        display.sync()
        witness.set_screen_saver(3, 0, 1, 1)
        witness.force_screen_saver(0)
        await_picture(unused, lambda _: witness.screen().root.screensaver_query_info().state == 1, tmp_path)
        assert display.screen().root.screensaver_query_info().state == 0
        wall.daemon.kill()
        wall.shows(lambda _: display.screen().root.screensaver_query_info().state == 1)
