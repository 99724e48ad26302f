"""A wall: its canvas, its nodes and their screens."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network
from pathlib import Path
from typing import NamedTuple

from glwall.wall.arrange.canvas import Arranged, arrange
from glwall.wall.arrange.flat import grid_gaps
from glwall.wall.file.model import NodeTable, ProgramTable, TrackingTable, WallFile
from glwall.wall.file.reading import read_tables
from glwall.wall.file.rules import broken_rules, shared_addresses
from glwall.wall.file.values import Address, normal_name
from glwall.wall.layout.geometry import Fit, NodeLayout, Rect, Sharpness, Size
from glwall.wall.layout.outputs import CameraNames, Corners, Output, Point, Profile, ProjectionPlane, Viewer
from glwall.wall.layout.teams import Sharing, Team
from glwall.wall.problems import WallError, quote, suggest

_TRACKER_PORTS = {"osc": 9000, "opentrack": 4242}
_TRACKER_SCALES = {"osc": 1.0, "opentrack": 0.01}


class Ssh(NamedTuple):
    destination: str = ""  # "host" or "user@host"; it never starts with a dash
    port: int | None = None
    display: str | None = None
    command: str = "glwall"
    headless: bool = False


class Tracking(NamedTuple):
    protocol: str  # "osc" or "opentrack"
    listen: str
    port: int
    allow: tuple[IPv4Network, ...]
    osc_address: str
    scale: float  # the viewer is at `pose * scale + offset`, in metres
    offset: Point


class Node(NamedTuple):
    name: str
    host: str
    port: int
    screens: tuple[Rect, ...]
    monitors: tuple[int | str | None, ...]
    outputs: tuple[Output, ...] = ()  # one for each screen
    corners: tuple[Corners, ...] = ()  # of each screen, on an angled wall
    takes_input: bool = False
    ssh: Ssh = Ssh()
    helps: str | None = None
    group: int = 0  # among a node and its helpers, groups take frames in turn
    device: int | str | None = None  # an EGL device's index, or a DRM path
    x_screen: int | None = None  # in place of the one that its display names


@dataclass(frozen=True)
class Wall:
    path: Path
    canvas: Size
    nodes: tuple[Node, ...]  # those with screens, in file order
    interface: str | None
    group: Address | None
    helper_nodes: tuple[Node, ...] = ()
    bezel: Size | None = None  # a grid's gaps, in its monitors' pixels
    front: ProjectionPlane | None = None  # the whole front plane of an angled wall
    viewer: Viewer = field(default_factory=Viewer)
    profiles: Mapping[str, Profile] = field(default_factory=dict, hash=False)
    tracking: Tracking | None = None
    files: tuple[Path, ...] = ()  # the warps, masks and packages that the wall file names, and what those name
    is_plain: bool = True  # nodes need know nothing of a screen but its rectangle and monitor
    refusals: tuple[str, ...] = ()  # what those files ask for in vain: `check` fails, but a show goes on without it
    doubts: tuple[str, ...] = ()

    @property
    def all_nodes(self) -> tuple[Node, ...]:
        return self.nodes + self.helper_nodes

    def layout(
        self,
        node: Node,
        fit: Fit,
        sharpness: Sharpness = Sharpness.AUTO,
        program: str | Sequence[str] = (),
        sharing: Sharing = Sharing(),  # noqa: B008 (a tuple)
    ) -> NodeLayout:
        """`program` is a path, or a whole command line."""
        members = self._members(node)
        owner, names = members[0], tuple(member.name for member in members)
        team = Team(names, tuple(m.group for m in members), names.index(node.name), sharing) if members[1:] else None
        outputs = () if self.is_plain else owner.outputs
        if node.helps:
            outputs = tuple(output._replace(warp=None, blend=None, black=None) for output in outputs)
        return NodeLayout(
            self.canvas, owner.screens, owner.monitors, fit, sharpness, outputs, self.viewer, self.profile(program),
            node.takes_input, self.front, team, node.device,
        )  # fmt: skip

    def profile(self, program: str | Sequence[str]) -> Profile:
        """Later words win, so that a script's profile comes before its interpreter's."""
        names = (normal_name(Path(word).name) for word in reversed([program] if isinstance(program, str) else program))
        return next((self.profiles[name] for name in names if name in self.profiles), Profile())

    def node(self, name: str) -> Node:
        name = normal_name(name)
        nodes = {node.name: node for node in self.all_nodes}
        if name not in nodes:
            raise WallError(self.path, [f"no node is called {quote(name)}; {suggest(name, nodes)}"])
        return nodes[name]

    def warnings(self) -> list[str]:
        ungrouped = [node.name for node in self.nodes if node.group and len(self._members(node)) == 1]
        idle = [f"node {quote(name)}, group: it has no effect, as no node helps this one" for name in ungrouped]
        if self.tracking and not self.front:
            idle.append("tracking: it has no effect, as the wall's size is unknown; give size_mm or corners")
        return [f"{self.path}: {text}" for text in (*self.refusals, *self.doubts, *idle)]

    def _members(self, node: Node) -> list[Node]:
        """Its owner, or itself, and then the helpers."""
        owner = self.node(node.helps) if node.helps else node
        return [owner, *(helper for helper in self.helper_nodes if helper.helps == owner.name)]


def load_wall(path: Path, *, default_port: int, bezels: bool = True, local: bool = False, files: bool = True) -> Wall:
    """Raises WallError. The nodes of a `local` wall may share an address, because it is not used.

    Without `files` no other file is read, and nothing is warped or blended: enough for a daemon, whose layout comes
    with each show.
    """
    return build_wall(path, read_tables(path), default_port=default_port, bezels=bezels, local=local, files=files)


def build_wall(
    path: Path, tables: WallFile, *, default_port: int, bezels: bool = True, local: bool = False, files: bool = True
) -> Wall:
    if problems := [*broken_rules(tables), *(() if local else shared_addresses(tables, default_port))]:
        raise WallError(path, problems)
    gaps = grid_gaps(tables.grid) if tables.grid else (0, 0)
    arranged = arrange(path, tables, gaps, bezels=bezels, files=files)
    owned = defaultdict(list)
    for index, screen in enumerate(arranged.screens):
        owned[screen.node].append(index)
    nodes = [_node(table, tables, arranged, owned[table.name], default_port) for table in tables.node]
    named = (name for node in tables.node for s in node.screen for name in (s.warp, s.blend_mask, s.mpcdi) if name)
    return Wall(
        path,
        arranged.canvas,
        tuple(node for node in nodes if not node.helps),
        tables.network.interface,
        tables.network.group,
        helper_nodes=tuple(node for node in nodes if node.helps),
        bezel=gaps if tables.grid else None,
        front=arranged.front,
        viewer=arranged.viewer,
        profiles={table.name: _profile(table) for table in tables.program},
        tracking=_tracking(tables.tracking, tables.viewer.position) if tables.tracking else None,
        files=tuple(dict.fromkeys([*(path.parent / name for name in named), *arranged.loose_files])),
        refusals=tuple(arranged.refusals),
        doubts=tuple(arranged.doubts),
        is_plain=all(
            screen.output == Output(screen.output.name, rect[2:]) and not (screen.table and screen.table.name)
            for screen, rect in zip(arranged.screens, arranged.rects, strict=True)
        ),
    )


def _node(table: NodeTable, tables: WallFile, wall: Arranged, own: list[int], default_port: int) -> Node:
    allowed = tables.input.allow
    return Node(
        table.name,
        table.address.host,
        table.address.port or default_port,
        tuple(wall.rects[index] for index in own),
        tuple(wall.screens[index].monitor for index in own),
        tuple(wall.screens[index].output for index in own),
        tuple(wall.planes[index].corners for index in own if wall.planes),
        bool(own) and (allowed if isinstance(allowed, bool) else table.name in allowed),
        _ssh(table, tables),
        table.helps,
        table.group,
        table.device,
        table.x_screen,
    )


def _ssh(node: NodeTable, tables: WallFile) -> Ssh:
    keys = tables.ssh.model_copy(update={key: getattr(node.ssh, key) for key in node.ssh.model_fields_set})
    destination = node.ssh.destination or node.address.host.lstrip("-")
    if keys.user and "@" not in destination:
        destination = f"{keys.user}@{destination}"
    return Ssh(destination, keys.port, keys.display, keys.command or Ssh().command, keys.headless)


def _profile(table: ProgramTable) -> Profile:
    return Profile(
        table.field_of_view,
        table.uniform,
        table.units_per_metre,
        CameraNames(**dict(table.camera)),
        table.keep_culling,
        tuple(table.arguments),
        tuple(table.environment.items()),
    )


def _tracking(table: TrackingTable, at_rest: Point) -> Tracking:
    port, scale = table.port or _TRACKER_PORTS[table.protocol], table.scale or _TRACKER_SCALES[table.protocol]
    offset = table.offset or (at_rest if table.protocol == "opentrack" else (0.0, 0.0, 0.0))  # its poses are relative
    return Tracking(table.protocol, table.listen, port, tuple(table.allow), table.osc_address, scale, offset)
