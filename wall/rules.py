"""What must hold between the tables of a wall file."""

from collections.abc import Iterator

from glwall.wall.geometry import MAX_SCREENS
from glwall.wall.model import GridTable, NodeTable, WallFile
from glwall.wall.problems import quote, suggest

_NO_ANGLES = "this version of glwall cannot draw angled screens"
_MAX_SUGGESTED_NAMES = 100


def broken_rules(tables: WallFile) -> Iterator[str]:
    if tables.viewer is not None:
        yield f"viewer: {_NO_ANGLES}; remove the [viewer] table"
    count = sum(len(node.cells) + len(node.screen) for node in tables.node)
    if count > MAX_SCREENS:
        yield f"the wall has {count} screens; the limit is {MAX_SCREENS}"
        return
    numbers: dict[str, int] = {}
    owners: dict[tuple[int, int], str] = {}
    drawing = [node.name for node in tables.node if node.helps is None]
    for number, node in enumerate(tables.node, 1):
        if numbers.setdefault(node.name, number) != number:
            yield f"node {number}, name: duplicate name; node {numbers[node.name]} is also called {quote(node.name)}"
        for problem in (*_role(node, drawing), *_cells(node, tables.grid, owners), *_screens(node)):
            yield f"node {quote(node.name)}, {problem}"


def shared_addresses(tables: WallFile, default_port: int) -> Iterator[str]:
    owners: dict[tuple[str, int], str] = {}
    for node in tables.node:
        owner = owners.setdefault((node.address.host, node.address.port or default_port), node.name)
        if owner != node.name:
            yield (
                f"node {quote(node.name)}, address: duplicate address; node {quote(owner)} is also at "
                f'{node.address.host}, so give one of them another port ("host:port")'
            )


def _role(node: NodeTable, drawing: list[str]) -> Iterator[str]:
    has_screens = bool(node.cells or node.screen)
    if node.helps is None:
        if not has_screens:
            yield "cells: the node has no screen; give it cells or a [[node.screen]] table"
    elif has_screens:
        yield "helps: a node that helps another has no screen of its own; remove helps or its screens"
    elif node.helps not in drawing:
        hint = f"; {suggest(node.helps, drawing[:_MAX_SUGGESTED_NAMES])}" if drawing else ""
        yield f"helps: no node with screens is called {quote(node.helps)}{hint}"


def _cells(node: NodeTable, grid: GridTable | None, owners: dict[tuple[int, int], str]) -> Iterator[str]:
    if node.monitors is not None and len(node.monitors) != len(node.cells):
        yield f"monitors: must name one monitor for each cell, but has {len(node.monitors)} for {len(node.cells)}"
    if grid is None:
        if node.cells:
            yield "cells: there is no [grid] table for them to be in"
        return
    for cell in node.cells:
        if not (0 <= cell[0] < grid.columns and 0 <= cell[1] < grid.rows):
            yield (
                f"cells: {quote(cell)} is outside the grid, whose cells go from [0, 0] to "
                f"[{grid.columns - 1}, {grid.rows - 1}] as [column, row]"
            )
        elif cell in owners:
            yield f"cells: duplicate cell; {quote(cell)} already belongs to node {quote(owners[cell])}"
        owners.setdefault(cell, node.name)


def _screens(node: NodeTable) -> Iterator[str]:
    for number, screen in enumerate(node.screen, 1):
        if screen.corners is not None:
            yield f"screen {number}, corners: {_NO_ANGLES}; for a flat wall, give a position instead"
        elif screen.position is None:
            yield f'screen {number}: the key "position" is missing'
