import pytest

from glwall.wall.geometry import NodeLayout, Rect
from glwall.wall.placement import Monitor, PlacementError, place_on_desktop, place_on_monitors

COLUMN = (Rect(340, 0, 320, 240), Rect(340, 250, 320, 240))
LEFT, RIGHT = Monitor("DP-1", Rect(0, 0, 1920, 1080)), Monitor("HDMI-1", Rect(1920, 0, 1280, 1024))


def column(*monitors):
    return NodeLayout((660, 490), COLUMN, monitors)


def test_screens_take_monitors_in_reading_order():
    assert place_on_monitors(column(), [RIGHT, LEFT]) == [LEFT.area, RIGHT.area]


@pytest.mark.parametrize("wishes", [(1, 0), ("HDMI-1", None), (None, "DP-1")])
def test_named_monitors_come_first(wishes):
    assert place_on_monitors(column(*wishes), [LEFT, RIGHT]) == [RIGHT.area, LEFT.area]


@pytest.mark.parametrize("monitors", [[LEFT], [LEFT, LEFT._replace(name="mirror")]])
def test_screens_that_share_a_monitor_keep_their_size_and_gap(monitors):
    assert place_on_monitors(column(), monitors) == [Rect(0, 0, 320, 240), Rect(0, 250, 320, 240)]


def test_joined_monitors_have_no_pixels_behind_their_bezels():
    joined = Monitor("screen", Rect(0, 0, 320, 480))
    assert place_on_monitors(column(), [joined]) == [Rect(0, 0, 320, 240), Rect(0, 240, 320, 240)]


def test_screens_shrink_onto_a_small_monitor():
    small = Monitor("screen", Rect(0, 0, 320, 240))
    assert place_on_monitors(column(), [small]) == [Rect(0, 0, 160, 120), Rect(0, 120, 160, 120)]


def test_missing_monitor_is_named_beside_those_present():
    with pytest.raises(PlacementError, match=r"no monitor 'DP-2'.*0 \('DP-1'\), 1 \('HDMI-1'\)"):
        place_on_monitors(column("DP-2", None), [LEFT, RIGHT])
    with pytest.raises(PlacementError, match="no monitor is left for screen 2"):
        place_on_monitors(column(0, None), [LEFT])


def test_local_wall_is_a_centred_miniature():
    arrangement = column().arrange((300, 300))
    assert place_on_desktop(arrangement, Rect(0, 0, 860, 590)) == [Rect(440, 50, 320, 240), Rect(440, 300, 320, 240)]
    assert place_on_desktop(arrangement, Rect(0, 0, 330, 445)) == [Rect(170, 100, 160, 120), Rect(170, 225, 160, 120)]
