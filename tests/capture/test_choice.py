from hypothesis import given
from hypothesis import strategies as st

from glwall.capture.choice import WindowChoice


def test_hidden_probe_is_never_a_frame_but_a_small_or_hidden_window_is():
    assert not WindowChoice().shows(0, 1, 32, 32, False)
    assert not WindowChoice().shows(0, 1, 0, 100, True)
    assert WindowChoice().shows(0, 1, 32, 32, True)
    assert WindowChoice().shows(0, 1, 640, 480, False)


def test_visible_beats_larger():
    choice = WindowChoice()
    assert choice.shows(0, 1, 2000, 2000, False)
    assert choice.shows(0, 2, 100, 100, True)
    assert not choice.shows(0, 1, 2000, 2000, False)


def test_window_on_the_wall_wins_ties_until_it_shrinks():
    choice = WindowChoice()
    assert choice.shows(0, 1, 100, 100, True)
    assert not choice.shows(1, 1, 100, 100, True)
    assert choice.shows(0, 1, 99, 100, True)
    assert choice.shows(1, 1, 100, 100, True)


def test_wall_moves_on_only_when_its_own_window_or_process_goes():
    choice = WindowChoice()
    assert choice.shows(0, 1, 300, 300, True)
    choice.window_gone(1, 1)
    choice.source_gone(1)
    assert not choice.shows(2, 1, 200, 200, True)
    choice.window_gone(0, 1)
    assert choice.shows(2, 1, 200, 200, True)
    choice.source_gone(2)
    assert choice.shows(3, 1, 100, 100, True)


@given(st.lists(st.tuples(st.integers(33, 36), st.integers(33, 36), st.booleans()), min_size=1, max_size=6))
def test_after_one_round_only_the_best_window_is_shown(windows):
    choice = WindowChoice()
    rounds = [[n for n, window in enumerate(windows) if choice.shows(n % 2, n, *window)] for _ in range(3)]
    best = max(range(len(windows)), key=lambda n: (windows[n][2], windows[n][0] * windows[n][1]))
    assert rounds[1] == rounds[2] == [best]
