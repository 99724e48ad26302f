"""A wall: its canvas, its nodes and their screens."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from glwall.wall.geometry import MAX_CANVAS_SIDE, Fit, NodeLayout, Rect, Sharpness, Size, bounding_box, close_gaps
from glwall.wall.model import Address, WallFile, normal_name
from glwall.wall.problems import WallError, quote, suggest
from glwall.wall.reading import read_tables
from glwall.wall.rules import broken_rules, shared_addresses


class Node(NamedTuple):
    name: str
    host: str
    port: int
    screens: tuple[Rect, ...]
    monitors: tuple[int | str | None, ...]


@dataclass(frozen=True)
class Wall:
    path: Path
    canvas: Size
    nodes: tuple[Node, ...]  # those with screens, in file order
    helpers: tuple[str, ...]  # names of the nodes that have `helps`
    interface: str | None
    group: Address | None

    def layout(self, node: Node, fit: Fit, sharpness: Sharpness = Sharpness.ON) -> NodeLayout:
        return NodeLayout(self.canvas, node.screens, node.monitors, fit, sharpness)

    def node(self, name: str) -> Node:
        name = normal_name(name)
        nodes = {node.name: node for node in self.nodes}
        if name in self.helpers:
            raise WallError(self.path, [f"node {quote(name)}, helps: this version of glwall cannot use helper nodes"])
        if name not in nodes:
            raise WallError(self.path, [f"no node is called {quote(name)}; {suggest(name, nodes)}"])
        return nodes[name]

    def warnings(self) -> list[str]:
        if not self.helpers:
            return []
        names = ", ".join(map(quote, self.helpers))
        return [f"{self.path}: this version of glwall cannot use helper nodes (helps), and leaves out {names}"]


def load_wall(path: Path, *, default_port: int, bezels: bool = True, local: bool = False) -> Wall:
    """Raises WallError. The nodes of a `local` wall may share an address, because it is not used."""
    tables = read_tables(path)
    if problems := [*broken_rules(tables), *(() if local else shared_addresses(tables, default_port))]:
        raise WallError(path, problems)
    canvas, screens = _lay_out(tables, bezels)
    if max(canvas) > MAX_CANVAS_SIDE:
        raise WallError(path, [f"the canvas is {canvas[0]} x {canvas[1]}; the limit is {MAX_CANVAS_SIDE} a side"])
    nodes, unclaimed = [], iter(screens)
    for node in tables.node:
        if node.helps is None:
            monitors = (*(node.monitors or (None,) * len(node.cells)), *(screen.monitor for screen in node.screen))
            own = tuple(next(unclaimed) for _ in monitors)
            nodes.append(Node(node.name, node.address.host, node.address.port or default_port, own, monitors))
    helpers = tuple(node.name for node in tables.node if node.helps is not None)
    return Wall(path, canvas, tuple(nodes), helpers, tables.network.interface, tables.network.group)


def _lay_out(tables: WallFile, bezels: bool) -> tuple[Size, list[Rect]]:
    """The canvas, and every screen on it in file order."""
    has_free_screens = any(node.screen for node in tables.node)
    screens, whole_grid = [], []
    width = height = across = down = 0
    if grid := tables.grid:
        width, height = grid.resolution
        gap = grid.bezel if bezels or has_free_screens else (0, 0)
        across, down = width + gap[0], height + gap[1]
        whole_grid = [Rect(0, 0, across * grid.columns - gap[0], down * grid.rows - gap[1])]
    for node in tables.node:
        screens += [Rect(column * across, row * down, width, height) for column, row in node.cells]
        screens += [Rect(*screen.position, *screen.resolution) for screen in node.screen if screen.position]
    if has_free_screens and not bezels:
        screens, whole_grid = close_gaps(screens), []
    box = bounding_box([*screens, *whole_grid])
    return (box.width, box.height), [screen._replace(x=screen.x - box.x, y=screen.y - box.y) for screen in screens]
