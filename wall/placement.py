"""Where a node's windows go on its desktop. Desktop pixels; no window system is touched here."""

from collections.abc import Sequence
from typing import NamedTuple

from glwall.wall.geometry import Arrangement, NodeLayout, Rect, bounding_box, close_gaps


class PlacementError(Exception):
    """The wall file asks for a monitor that the node lacks."""


class Monitor(NamedTuple):
    name: str
    area: Rect


def place_on_monitors(layout: NodeLayout, monitors: Sequence[Monitor]) -> list[Rect]:
    """Gives each screen a whole monitor; screens that must share one are laid out on it as on the wall.

    Monitors are numbered from 0 in reading order, and screens that name none take the unnamed ones in turn.
    """
    monitors = sorted(monitors, key=lambda monitor: (monitor.area.y, monitor.area.x))
    sharing: dict[Rect, list[int]] = {}
    unplaced = []
    for index, wish in enumerate(layout.monitors or [None] * len(layout.screens)):
        if wish is None:
            unplaced.append(index)
        else:
            sharing.setdefault(_find(wish, monitors).area, []).append(index)

    # Mirrored monitors have one area, and count once.
    free = [area for area in dict.fromkeys(monitor.area for monitor in monitors) if area not in sharing]
    if len(unplaced) <= len(free):
        sharing.update((area, [index]) for area, index in zip(free, unplaced, strict=False))
    elif free:
        sharing[bounding_box(free)] = unplaced
    else:
        raise PlacementError(f"no monitor is left for screen {unplaced[0] + 1}; {_describe(monitors)}")

    places: dict[int, Rect] = {}
    for area, indices in sharing.items():
        screens = [layout.screens[index] for index in indices]
        rects = [area] if len(screens) == 1 else _shrink_into(_without_gaps_if_needed(screens, area), area)
        places.update(zip(indices, rects, strict=True))
    return [places[index] for index in range(len(layout.screens))]


def place_on_desktop(arrangement: Arrangement, desktop: Rect, seam: int = 0) -> list[Rect]:
    """A miniature of the whole canvas in the desktop's middle, on which all local nodes agree.

    Screens off the canvas's top or left edge move by `seam`, which shows the cuts of a wall with no bezels.
    """
    canvas = Rect(0, 0, arrangement.canvas[0] + seam, arrangement.canvas[1] + seam)
    screens = [s._replace(x=s.x + seam * (s.x > 0), y=s.y + seam * (s.y > 0)) for s in arrangement.screens]
    miniature, *places = _shrink_into([canvas, *screens], desktop)
    left, top = (desktop.width - miniature.width) // 2, (desktop.height - miniature.height) // 2
    return [place._replace(x=place.x + left, y=place.y + top) for place in places]


def _without_gaps_if_needed(screens: list[Rect], area: Rect) -> list[Rect]:
    """Several monitors joined into one desktop have no pixels behind their bezels, so the gaps must close."""
    box = bounding_box(screens)
    return screens if box.width <= area.width and box.height <= area.height else close_gaps(screens)


def _shrink_into(rects: list[Rect], area: Rect) -> list[Rect]:
    """Moves rectangles together to the area's top left, at their own size if they fit."""
    box = bounding_box(rects)
    scale = min(1.0, area.width / box.width, area.height / box.height)
    places = []
    for rect in rects:
        left, right = (round((x - box.x) * scale) for x in (rect.x, rect.right))
        top, bottom = (round((y - box.y) * scale) for y in (rect.y, rect.bottom))
        places.append(Rect(area.x + left, area.y + top, max(1, right - left), max(1, bottom - top)))
    return places


def _find(wish: int | str, monitors: Sequence[Monitor]) -> Monitor:
    for index, monitor in enumerate(monitors):
        if wish in (index, monitor.name):
            return monitor
    raise PlacementError(f"there is no monitor {wish!r}; {_describe(monitors)}")


def _describe(monitors: Sequence[Monitor]) -> str:
    return "this display has " + ", ".join(f"{index} ({monitor.name!r})" for index, monitor in enumerate(monitors))
