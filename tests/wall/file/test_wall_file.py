import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glwall.wall.layout.geometry import Fit, NodeLayout, Rect
from glwall.wall.problems import WallError
from glwall.wall.wall import load_wall

ROOT = Path(__file__).parents[3]
GRID = """\
[grid]
columns = 2
rows = 2
resolution = [320, 240]
bezel = [20, 10]

[[node]]
name = "left"
address = "10.77.0.2"
cells = [[0, 0], [0, 1]]

[[node]]
name = "right"
address = "10.77.0.3:9000"
cells = [[1, 0], [1, 1]]
"""
FREE = """\
[network]
interface = "eth1"
group = "239.255.7.1:7701"

[[node]]
name = "all"
address = "Wall.example"

[[node.screen]]
resolution = [300, 200]
position = [-310, 50]
monitor = "DP-1"

[[node.screen]]
resolution = [200, 300]
position = [0, 0]
"""
HELPER = '[[node]]\nname = "spare"\naddress = "10.77.0.4"\nhelps = "left"\n'


def test_grid(load):
    wall = load(GRID)
    assert wall.canvas == (660, 490)
    assert [(n.name, n.host, n.port) for n in wall.nodes] == [("left", "10.77.0.2", 7470), ("right", "10.77.0.3", 9000)]
    assert wall.node("right").screens == (Rect(340, 0, 320, 240), Rect(340, 250, 320, 240))
    assert wall.warnings() == []


def test_grid_without_bezels_keeps_its_empty_cells(load):
    wall = load(GRID.replace("columns = 2", "columns = 4").replace("[[1, 0], [1, 1]]", "[[2, 1]]"), bezels=False)
    assert wall.canvas == (1280, 480)
    assert wall.node("right").screens == (Rect(640, 240, 320, 240),)


def test_free_rectangles(load):
    wall = load(FREE)
    assert wall.layout(wall.nodes[0], Fit.COVER) == NodeLayout(
        (510, 300), (Rect(0, 50, 300, 200), Rect(310, 0, 200, 300)), ("DP-1", None), Fit.COVER
    )
    assert (wall.interface, wall.group) == ("eth1", ("239.255.7.1", 7701))
    assert load(FREE, bezels=False).nodes[0].screens == (Rect(0, 50, 300, 200), Rect(300, 0, 200, 300))


def test_free_screen_beside_a_grid(load):
    wall = load(GRID + "monitors = [1, 0]\n[[node.screen]]\nresolution = [100, 100]\nposition = [700, 0]\n")
    assert wall.canvas == (800, 490)
    assert wall.node("right").screens[2] == Rect(700, 0, 100, 100)
    assert wall.node("right").monitors == (1, 0, None)


def test_bom_crlf_and_decomposed_accents_change_nothing(load):
    clean = GRID.replace("left", "côté")
    wall = load(b"\xef\xbb\xbf" + unicodedata.normalize("NFD", clean).replace("\n", "\r\n").encode())
    assert wall == load(clean)
    assert wall.node(unicodedata.normalize("NFD", "côté")).name == "côté"


def test_a_helper_has_its_owners_screens(load):
    wall = load(GRID + HELPER)
    assert wall.nodes == load(GRID).nodes
    assert wall.warnings() == []
    spare = wall.node("spare")
    layout = wall.layout(spare, Fit.CONTAIN)
    assert (layout.helps, layout.screens) == (spare.helps, wall.node(spare.helps).screens)
    assert NodeLayout.from_json(layout.to_json()) == layout


def test_unknown_node_gets_a_suggestion(load):
    with pytest.raises(WallError, match='no node is called "rihgt"; did you mean "right"'):
        load(GRID).node("rihgt")


def test_local_nodes_may_share_an_address(load):
    assert len(load(GRID.replace("0.3:9000", "0.2"), local=True).nodes) == 2


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (GRID, "columns", "colums", 'grid: unknown key "colums"; did you mean "columns"?'),
        (GRID, "[grid]", "[Grid]", 'unknown key "Grid"; did you mean "grid"?'),
        (GRID, "[[node]]", "[[nodes]]", 'unknown key "nodes"; did you mean "node"?'),
        (GRID, "bezel", "zzz", 'grid: unknown key "zzz"; choose from columns, rows, resolution, bezel'),
        (GRID, "[1, 1]]", "[1, 1]]\nbezel = [1, 1]", 'node "right": unknown key "bezel"; it belongs under [grid]'),
        (GRID, "[1, 1]]", '[1, 1]]\nuser = "a"', 'unknown key "user"; it belongs under [ssh] or [node.ssh]'),
        (GRID, "[1, 1]]", '[1, 1]]\nssh = "a@b"', "ssh: must be written as a table headed [node.ssh]"),
        (GRID, "[1, 1]]", "[1, 1]]\nx_screen = 16", "x_screen: must be less than 16, not 16"),
        (GRID, "rows = 2\n", "", 'grid: the key "rows" is missing'),
        (GRID, "rows = 2", "rows = 0", "grid.rows: must be at least 1, not 0"),
        (GRID, "rows = 2", "rows = true", "grid.rows: must be a whole number, not true"),
        (GRID, "rows = 2", "rows = 1000000000", "grid.rows: must be at most 1024"),
        (GRID, "rows = 2", "rows = “2”", "not valid TOML: Invalid value (at line 3, column 8): rows = “2”"),
        (GRID, "[grid]", "[[grid]]", "grid: must be written as a table headed [grid]"),
        (GRID, "[320, 240]", '"320x240"', "grid.resolution: must be a pair of whole numbers, [width, height]"),
        (GRID, "[320, 240]", "[320]", "grid.resolution: must be a pair of whole numbers, [width, height]"),
        (GRID, "[320, 240]", "[320, 2400000]", "grid.resolution: must be at most 32768, not 2400000"),
        (GRID, "[20, 10]", "[-20, 10]", "grid.bezel: must be at least 0, not -20"),
        (GRID, "2\nresolution = [320, 240]", "999\nresolution = [320, 2400]", "the limit is 1048576 a side"),
        (GRID, '"right"', '"left"', 'node 2, name: duplicate name; node 1 is also called "left"'),
        (GRID, '"right"', "7", "node 2, name: must be text in quotes, not 7"),
        (GRID, '"right"', '"right "', "no space at either end"),
        (GRID, "0.3:9000", "0.2:7470", 'node "right", address: duplicate address; node "left"'),
        (GRID, "9000", "90000", 'node "right", address: must have a port from 1 to 65535'),
        (GRID, "10.77.0.2", "10.77.2", 'node "left", address: must be four numbers'),
        (GRID, "10.77.0.2", "tcp://a", 'node "left", address: must be "host" or "host:port"'),
        (GRID, "[1, 1]]", "[2, 1]]", 'node "right", cells: [2, 1] is outside the grid'),
        (GRID, "[1, 1]]", "[-1, 1]]", 'node "right", cells: [-1, 1] is outside the grid'),
        (GRID, "[1, 1]]", "[0, 1]]", 'node "right", cells: duplicate cell; [0, 1] already belongs to node "left"'),
        (GRID, "[[1, 0], [1, 1]]", "[1, 1]", 'node "right", cells: each cell must be a pair of whole numbers'),
        (GRID, "[[1, 0], [1, 1]]", "[]", 'node "right", cells: the node has no screen'),
        (GRID, "[1, 1]]", "[1, 1]]\nmonitors = [0]", "one monitor for each cell, but has 1 for 2"),
        (GRID, "[1, 1]]", '[1, 1]]\nhelps = "left"', "a node that helps another has no screen of its own"),
        (
            GRID + HELPER,
            'helps = "left"',
            'helps = "lft"',
            'no node with screens is called "lft"; did you mean "left"?',
        ),
        (FREE, "[[node]]", "[node]", "node: must be written as a table headed [[node]]"),
        (FREE, '"all"', '"all"\ncells = [[0, 0]]', "there is no [grid] table"),
        (FREE, "position = [0, 0]", "", 'node "all", screen 2: the key "position" is missing'),
        (FREE, "position = [0, 0]", "positon = [0, 0]", 'screen 2: unknown key "positon"; did you mean "position"?'),
        (FREE, '"DP-1"', "-1", 'node "all", screen 1, monitor: must be a number from 0 to 255'),
        (FREE, "239.255", "10.255", "network.group: must be an IPv4 multicast group"),
        (
            FREE,
            "position = [0, 0]",
            "corners = [[-1, -1, -1], [1, -1, -1], [-1, 1.5, -1]]",
            "has position; place all screens in the same way",
        ),
    ],
    ids=lambda value: "" if "\n\n" in value else value[:30],
)
def test_one_mistake_gives_one_line_with_file_key_and_cause(load, tmp_path, text, old, new, message):
    with pytest.raises(WallError) as refusal:
        load(text.replace(old, new))
    (line,) = str(refusal.value).splitlines()
    assert line.startswith(f"{tmp_path / 'wall.toml'}: ")
    assert message in line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", r"no \[\[node\]\] table"),
        (GRID.encode("utf-16"), "line 1 is not UTF-8"),
        (GRID.replace("left", "côté").encode("latin-1"), "line 8 is not UTF-8"),
        (b"#" * (2 << 20), "at most 1 MiB"),
        (b"a = " + b"[" * 100_000, "nested too deeply"),
        (HELPER.encode() * 1025, "at most 1024 entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file(load, content, message):
    with pytest.raises(WallError, match=message):
        load(content)


def test_largest_wall_loads_and_one_more_screen_does_not(load):
    nodes = "".join(
        f'[[node]]\nname = "n{n}"\naddress = "n{n}"\ncells = {[[n % 64, n // 64 * 4 + row] for row in range(4)]}\n'
        for n in range(1024)
    )
    text = "[grid]\ncolumns = 64\nrows = 65\nresolution = [3840, 2160]\n" + nodes
    assert sum(len(node.screens) for node in load(text).nodes) == 4096
    with pytest.raises(WallError, match="4097 screens; the limit is 4096"):
        load(text.replace("[[0, 0],", "[[0, 64], [0, 0],"))


VALUES = [
    "0",
    "-1",
    "1.5",
    "true",
    '""',
    '"x"',
    "[]",
    "[1]",
    "[[]]",
    "[1, 2, 3]",
    '[["a", 1]]',
    "{}",
    "[{}]",
    "1979-05-27",
]
KEYS = ["node", "grid", "screen", "cells", "monitors", "helps", "corners", "viewer", "network", "name", '""']
KEYS += ["wall", "ssh", "tracking", "input", "program", "size_mm", "bezel_mm", "gains", "stereo", "rotation", "device"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(st.sampled_from([GRID, FREE]), st.integers(0, 15), st.none() | st.sampled_from(KEYS), st.sampled_from(VALUES))
def test_any_edit_gives_a_sound_wall_or_a_wall_error(load, text, number, key, value):
    lines = text.split("\n")
    lines[number] = f"{key or lines[number].partition(' =')[0]} = {value}"
    try:
        wall = load("\n".join(lines))
    except WallError as error:
        assert "Input should" not in str(error)
    else:
        for layout in (wall.layout(node, Fit.CONTAIN) for node in wall.nodes):
            assert NodeLayout.from_json(layout.to_json()) == layout


def test_shipped_walls():
    walls = {path.stem: load_wall(path, default_port=7470) for path in (ROOT / "wall_configs").glob("*.toml")}
    assert walls["demo"].canvas == (976, 736)
    assert walls["symphony"].canvas == (8720, 4440)
    assert [[s[2:] for s in node.screens] for node in walls["symphony"].nodes] == [[(1680, 1050)] * 4] * 5


def test_examples_in_the_manual(load):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/wall-file.md").read_text(), re.DOTALL)
    assert [load(example).canvas for example in examples] == [
        (660, 490),
        (3040, 1920),
        (6703, 2919),
        (2400, 1200),
        (3520, 1080),
    ]
