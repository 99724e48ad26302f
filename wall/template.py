"""A new wall file, with comments, for a grid of like monitors."""

import errno
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from glwall.protocol.files import WriteError, write_file
from glwall.wall.file.model import MAX_NODES
from glwall.wall.file.reading import parse_tables
from glwall.wall.file.values import MAX_NAME_LENGTH
from glwall.wall.layout.geometry import MAX_SCREENS, Size
from glwall.wall.problems import WallError
from glwall.wall.wall import Wall, build_wall
from glwall.wall.x_display import MAX_X_SCREENS

_MILLIMETRES_PER_INCH = 25.4


@dataclass(frozen=True)
class GridOptions:
    columns: int
    rows: int
    resolution: Size
    hosts: Sequence[str] = ()  # none: a node for each column, all on this machine
    size_mm: tuple[float, float] | None = None
    diagonal_inches: float | None = None
    bezel_mm: Sequence[float] = ()  # one width, or left, right, top and bottom
    bezel: Size | None = None
    portrait: bool = False
    x_screens: int = 1  # on each host, with a node for each


def write_wall(path: Path, plan: GridOptions, default_port: int) -> Wall:
    """Raises WallError, and then has written nothing."""
    screens = plan.columns * plan.rows
    if screens > MAX_SCREENS:
        raise WallError(path, [f"the wall would have {screens} screens; the limit is {MAX_SCREENS}"])
    if plan.x_screens > MAX_X_SCREENS:
        raise WallError(path, [f"a host cannot have {plan.x_screens} X screens; the limit is {MAX_X_SCREENS}"])
    if (len(plan.hosts) or 1) * plan.x_screens > min(screens, MAX_NODES):
        each = f" with {plan.x_screens} X screens each" if plan.x_screens > 1 else ""
        raise WallError(path, [f"{len(plan.hosts) or 1} hosts{each} are too many for {screens} screens"])
    data = "\n".join([*_grid(plan), *_nodes(plan, default_port), ""]).encode(errors="backslashreplace")
    wall = build_wall(path, parse_tables(path, data), default_port=default_port)
    try:
        write_file(path, data, overwrite=False)
    except WriteError as error:
        if error.errno == errno.EEXIST:
            raise WallError(path, ["the file exists; remove it, or choose another name"]) from None
        raise WallError(path, [f"cannot write the wall file: {error.strerror}"]) from None
    return wall


def _entry(key: str, value: object, comment: str = "") -> str:
    if isinstance(value, dict):
        text = "{ " + ", ".join(f"{name} = {part}" for name, part in value.items()) + " }"
    else:
        text = tomlkit.item(value).as_string()
    return f"{f'{key} = {text}':<31} # {comment}" if comment else f"{key} = {text}"


def _grid(plan: GridOptions) -> list[str]:
    lines = [
        "# A wall for glwall. After a change, `glwall check FILE --picture layout.png` checks it and draws it.",
        "",
        "[grid]",
        _entry("columns", plan.columns),
        _entry("rows", plan.rows),
        _entry("resolution", list(plan.resolution), "of one monitor, unturned"),
    ]
    if plan.portrait:
        lines.append(_entry("rotation", 90, "turned clockwise; 270 is anticlockwise"))
    size = list(plan.size_mm or ())
    if plan.diagonal_inches:
        pitch = plan.diagonal_inches * _MILLIMETRES_PER_INCH / math.hypot(*plan.resolution)
        size = [round(side * pitch, 1) for side in plan.resolution]
    if size:
        lines.append(_entry("size_mm", size, "the picture's width and height"))
    if plan.bezel or not size:
        return [*lines, _entry("bezel", list(plan.bezel or (0, 0)), "pixels hidden between columns, and between rows")]
    widths = plan.bezel_mm or [0.0]
    bezel = widths[0] if len(widths) == 1 else dict(zip(("left", "right", "top", "bottom"), widths, strict=True))
    return [*lines, _entry("bezel_mm", bezel, "from the picture to the frame's edge; `glwall calibrate` adjusts it")]


def _nodes(plan: GridOptions, default_port: int) -> list[str]:
    """Nodes take equal runs of cells, column by column."""
    local_nodes = plan.columns if plan.x_screens == 1 else 1
    hosts = plan.hosts or [f"127.0.0.1:{default_port + column}" for column in range(local_nodes)]
    names = [host.partition(":")[0].partition(".")[0] for host in hosts]
    longest_name = MAX_NAME_LENGTH - (len(f"-{MAX_X_SCREENS}") if plan.x_screens > 1 else 1)
    if len(set(names)) < len(names) or not all(
        n[:1].isalpha() and n.isprintable() and len(n) <= longest_name for n in names
    ):
        names = [f"node{number + 1}" for number in range(len(hosts))]
    nodes = [_nodes_of_host(name, host, plan.x_screens, default_port) for name, host in zip(names, hosts, strict=True)]
    headings = [heading for of_host in nodes for heading in of_host]
    cells = [[column, row] for column in range(plan.columns) for row in range(plan.rows)]
    lines = ["", "# Cells are [column, row] from the top left. A node's cells take its monitors in turn."]
    for index, heading in enumerate(headings):
        own = cells[index * len(cells) // len(headings) : (index + 1) * len(cells) // len(headings)]
        lines += ["[[node]]", *heading, _entry("cells", own), ""]
    lines += ["# For `glwall up`:", "# [ssh]", '# user = "wall"', '# display = ":0"', ""]
    return [*lines, "# To work the program from the wall:", "# [input]", "# allow = true"]


def _nodes_of_host(name: str, address: str, x_screens: int, default_port: int) -> list[list[str]]:
    """The first lines of each. A daemon draws on one X screen, so each of those needs a node and a port."""
    if x_screens == 1:
        return [[_entry("name", name), _entry("address", address)]]
    match = re.fullmatch(r"(.*):([0-9]{1,5})", address)
    host, port = (match[1], int(match[2])) if match else (address, default_port)
    return [
        [_entry("name", f"{name}-{number}"), _entry("address", f"{host}:{port + number}"), _entry("x_screen", number)]
        for number in range(x_screens)
    ]
