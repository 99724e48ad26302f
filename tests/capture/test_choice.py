import pytest
from hypothesis import given
from hypothesis import strategies as st

from glwall.capture.choice import WindowChoice

MAIN = (0, 1, 800, 600, True)


def shown(choice, window, start, frames=50):
    """Which of a window's frames, ten a second from `start`, go on the wall."""
    return [frame for frame in range(frames) if choice.shows(*window, start + frame / 10)]


def test_hidden_probe_is_never_a_frame_but_a_small_or_hidden_window_is():
    assert not WindowChoice().shows(0, 1, 32, 32, False, 0)
    assert not WindowChoice().shows(0, 1, 0, 100, True, 0)
    assert WindowChoice().shows(0, 1, 32, 32, True, 0)
    assert WindowChoice().shows(0, 1, 640, 480, False, 0)


def test_visible_beats_larger():
    choice = WindowChoice()
    assert choice.shows(0, 1, 2000, 2000, False, 0)
    assert choice.shows(0, 2, 100, 100, True, 0)
    assert not choice.shows(0, 1, 2000, 2000, False, 0)


def test_window_on_the_wall_wins_ties_until_it_shrinks():
    choice = WindowChoice()
    assert choice.shows(0, 1, 100, 100, True, 0)
    assert not choice.shows(1, 1, 100, 100, True, 0)
    assert choice.shows(0, 1, 99, 100, True, 0)
    assert choice.shows(1, 1, 100, 100, True, 0)


def test_wall_moves_on_only_when_its_own_window_or_process_goes():
    choice = WindowChoice()
    assert choice.shows(0, 1, 300, 300, True, 0)
    choice.window_gone(1, 1)
    choice.source_gone(1)
    assert not choice.shows(2, 1, 200, 200, True, 0)
    choice.window_gone(0, 1)
    assert choice.shows(2, 1, 200, 200, True, 0)
    choice.source_gone(2)
    assert choice.shows(3, 1, 100, 100, True, 0)


@given(st.lists(st.tuples(st.integers(33, 36), st.integers(33, 36), st.booleans()), min_size=1, max_size=6))
def test_after_one_round_only_the_best_window_is_shown(windows):
    choice = WindowChoice()
    rounds = [[n for n, window in enumerate(windows) if choice.shows(n % 2, n, *window, 0)] for _ in range(3)]
    best = max(range(len(windows)), key=lambda n: (windows[n][2], windows[n][0] * windows[n][1]))
    assert rounds[1] == rounds[2] == [best]


def test_a_window_that_stops_gives_way_to_a_comparable_one_but_only_once():
    choice, other = WindowChoice(), (1, 1, 640, 480, True)
    assert choice.shows(*MAIN, 0)
    assert shown(choice, other, 0) == list(range(20, 50))
    assert choice.shows(*MAIN, 5)
    assert shown(choice, other, 5) == []
    choice.source_gone(0)
    assert choice.shows(*other, 10)


@pytest.mark.parametrize("rival", [(0, 2, 400, 300, True), (0, 2, 800, 600, False)])
def test_a_paused_window_keeps_the_wall_from_a_small_or_hidden_one(rival):
    choice = WindowChoice()
    assert choice.shows(*MAIN, 0)
    assert shown(choice, rival, 0, frames=1000) == []


def test_a_slow_window_keeps_the_wall_and_so_does_one_whose_rival_seldom_presents():
    choice, other = WindowChoice(), (0, 2, 640, 480, True)
    for second in range(10):
        assert choice.shows(*MAIN, second)
        assert shown(choice, other, second, frames=10) == []
    assert choice.shows(*MAIN, 10)
    assert not any(choice.shows(*other, second) for second in (100, 200, 300))
