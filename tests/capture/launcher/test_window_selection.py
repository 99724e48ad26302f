"""Which window is shown. The windows are real ones on an X server; their frames are announced by the test."""

import json
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from Xlib import X, Xatom
from Xlib.display import Display

from glwall.capture.launcher.window_selection import WindowChoice
from glwall.capture.launcher.x_windows import XWindows
from tests.support.building import build
from tests.support.network import isolated
from tests.support.pictures import assert_matches
from tests.support.scenes import GLWALL, Scene, load_picture, run_checked


def without_x():
    return WindowChoice(XWindows(lambda: None), print)


@dataclass
class Window:
    source: int
    size: tuple[int, int]
    x: object


class Screen:
    def __init__(self, programs, launchers):
        self.display = programs
        self.said = []
        self.choice = WindowChoice(XWindows(lambda: launchers), self.said.append)

    def open(self, size, source=0, title="", kind=None, owner=None, parent=None, **attributes):
        inside = parent.x if parent else self.display.screen().root
        x = inside.create_window(0, 0, *size, 0, X.CopyFromParent, event_mask=X.ExposureMask, **attributes)
        x.set_wm_name(title)
        if kind:
            atom = self.display.get_atom
            x.change_property(atom("_NET_WM_WINDOW_TYPE"), Xatom.ATOM, 32, [atom(f"_NET_WM_WINDOW_TYPE_{kind}")])
        if owner:
            x.set_wm_transient_for(owner.x)
        x.map()
        return Window(source, size, x)

    def presents(self, window, now):
        self.display.sync()
        return self.choice.shows(window.source, window.x.id, *window.size, True, now, window.x.id)

    def shown(self, window, start, frames=50):
        """Which of a window's frames, ten a second from `start`, go on the wall."""
        return [frame for frame in range(frames) if self.presents(window, start + frame / 10)]


@pytest.fixture
def screen(desktop):
    with closing(Display(desktop.display)) as programs, closing(Display(desktop.display)) as launchers:
        yield Screen(programs, launchers)


SECONDARY = [{"kind": "DIALOG"}, {"kind": "SPLASH"}, {"kind": "UTILITY"}, {"override_redirect": True}]


def test_a_tools_last_frame_stays_off_although_the_main_window_has_closed_since(screen):
    main, tool = screen.open((640, 480)), screen.open((80, 80))
    assert (screen.presents(main, 0), screen.presents(tool, 0)) == (True, False)
    main.x.destroy()
    assert screen.shown(tool, 1, frames=3) == [1, 2]


def test_hidden_probe_is_never_a_frame_but_a_small_or_hidden_window_is():
    assert not without_x().shows(0, 1, 32, 32, False, 0)
    assert not without_x().shows(0, 1, 0, 100, True, 0)
    assert without_x().shows(0, 1, 32, 32, True, 0)
    assert without_x().shows(0, 1, 640, 480, False, 0)


def test_visible_beats_larger():
    choice = without_x()
    assert choice.shows(0, 1, 2000, 2000, False, 0)
    assert choice.shows(0, 2, 100, 100, True, 0)
    assert not choice.shows(0, 1, 2000, 2000, False, 0)


def test_wall_moves_on_only_when_its_own_window_or_process_goes():
    choice = without_x()
    assert choice.shows(0, 1, 300, 300, True, 0)
    choice.window_gone(1, 1)
    choice.source_gone(1)
    assert not choice.shows(2, 1, 200, 200, True, 0)
    choice.window_gone(0, 1)
    assert choice.shows(2, 1, 200, 200, True, 0)
    choice.source_gone(2)
    assert choice.shows(3, 1, 100, 100, True, 0)


@given(st.lists(st.tuples(st.integers(33, 36), st.integers(33, 36), st.booleans()), min_size=1, max_size=6))
def test_of_windows_that_a_process_opens_together_only_the_best_is_shown(windows):
    choice = without_x()
    rounds = [[n for n, window in enumerate(windows) if choice.shows(0, n, *window, 0)] for _ in range(3)]
    best = max(range(len(windows)), key=lambda n: (windows[n][2], windows[n][0] * windows[n][1]))
    assert rounds[1] == rounds[2] == [best]


@pytest.mark.parametrize("hints", [*SECONDARY, {"owner": None}, {"source": 1}], ids=str)
def test_an_idle_main_window_keeps_the_wall_from_a_larger_dialogue_or_process(screen, hints):
    main = screen.open((300, 200))
    assert screen.presents(main, 0)
    rival = screen.open((800, 600), **({"owner": main} if "owner" in hints else hints))
    assert screen.shown(rival, 0) == []
    assert screen.presents(main, 5)


def test_hints_are_found_between_the_drawable_and_a_window_managers_frame(screen):
    main = screen.open((300, 200))
    assert screen.presents(main, 0)
    dialogue = screen.open((800, 600), parent=screen.open((810, 630)), owner=main)
    state = screen.display.get_atom("WM_STATE")
    dialogue.x.change_property(state, state, 32, [1, 0])
    assert screen.shown(screen.open((790, 590), parent=dialogue), 0) == []


def test_a_game_that_fills_the_screen_past_the_window_manager_is_a_main_window(screen, desktop):
    assert screen.presents(screen.open(desktop.size, override_redirect=True), 0)
    assert screen.shown(screen.open((800, 600), source=1), 0) == []


@pytest.mark.parametrize("source", [0, 1])
@pytest.mark.parametrize("hints", SECONDARY, ids=str)
def test_a_splash_that_stays_gives_way_at_once_to_a_smaller_main_window(screen, hints, source):
    splash = screen.open((800, 600), **hints)
    assert len(screen.shown(splash, 0)) == 50
    assert screen.presents(screen.open((300, 200), source), 5)
    assert not screen.presents(splash, 5)


def test_without_hints_a_larger_window_follows_only_one_that_has_stopped_and_only_once(screen):
    first, second = screen.open((640, 480)), screen.open((800, 600))
    assert len(screen.shown(first, 0, frames=51)) == 51
    assert screen.shown(second, 5) == list(range(20, 50))
    assert screen.presents(first, 10)
    assert screen.shown(second, 10) == []


def test_without_hints_a_paused_window_keeps_the_wall_from_one_that_is_no_larger(screen):
    assert screen.presents(screen.open((800, 600)), 0)
    assert screen.shown(screen.open((800, 600)), 0) == []


def test_the_largest_view_in_one_top_level_window_is_shown(screen):
    top = screen.open((800, 600))
    preview, view = screen.open((100, 100), parent=top), screen.open((700, 600), parent=top)
    assert len(screen.shown(preview, 0)) == 50
    assert screen.presents(view, 5)
    assert screen.shown(preview, 5) == []
    screen.choice.tend(10)
    assert screen.said == []


@pytest.mark.parametrize("ending", ["unmap", "destroy"])
def test_a_window_that_leaves_unannounced_gives_way_and_the_next_is_asked_to_draw(screen, ending):
    first, second = screen.open((800, 600)), screen.open((300, 200), source=1)
    second.x.configure(x=900)
    assert screen.presents(first, 0)
    assert not screen.presents(second, 0)
    getattr(first.x, ending)()
    screen.display.sync()
    screen.choice.tend(1)
    while not screen.display.next_event().send_event:
        pass
    assert screen.presents(second, 1)
    assert screen.said == []


def test_a_main_window_that_was_hidden_takes_the_wall_back(screen):
    main, child = screen.open((300, 200)), screen.open((800, 600), source=1)
    assert screen.presents(main, 0)
    screen.choice.window_gone(0, main.x.id)
    assert screen.presents(child, 1)
    assert screen.presents(main, 2)
    assert screen.shown(child, 2) == []


def test_a_window_that_is_kept_off_is_named_once(screen):
    assert screen.presents(screen.open((300, 200), title="Exhibit"), 0)
    for source in (1, 2):
        assert screen.shown(screen.open((800, 600), source, title="Help\x1b"), 0) == []
        screen.choice.tend(5)
    assert screen.said == [
        'the window "Help\\u001b" is kept off the wall, which shows the window "Exhibit"; '
        "GLWALL_WINDOW chooses a window by its title"
    ]


# Starts its second argument once the first has a picture on the screen, and ends the first when the second is over.
_ONE_OVER_ANOTHER = """
import json, subprocess, sys, time
from PIL import ImageGrab
first = subprocess.Popen(json.loads(sys.argv[1]))
while not ImageGrab.grab().getbbox():
    time.sleep(0.05)
subprocess.run(json.loads(sys.argv[2]), check=True)
first.terminate()
"""


def test_a_still_exhibit_stays_on_the_wall_while_a_larger_program_runs(scene_runner, xvfb, tmp_path):
    exhibit, native, shot = (
        [str(build(Path(__file__).parents[2] / "faults/on_demand.c", tmp_path)), "160", "120", "1"],
        tmp_path / "native.ppm",
        tmp_path / "wall.png",
    )
    run_checked([*exhibit, str(native)], scene_runner.desktop.environment())
    commands = exhibit, scene_runner.command(Scene("wide_points_lines"), (320, 240))
    program = sys.executable, "-c", _ONE_OVER_ANOTHER, *map(json.dumps, commands)
    glwall = isolated(GLWALL, "run", "--local", "--headless", "--screenshot", shot, "--", *program)
    run_checked(glwall, xvfb(400, 300).environment())
    assert_matches(load_picture(shot), load_picture(native), tmp_path)
