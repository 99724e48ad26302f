"""The wall file's tables and keys. The schema is generated from this, and docs/wall-file.md explains it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, StrictInt, StrictStr

from glwall.wall.file import values as v
from glwall.wall.file.values import normal_name as normal_name
from glwall.wall.layout.geometry import MAX_SCREENS
from glwall.wall.layout.outputs import MAX_METRES, MAX_UNITS_PER_METRE, Stereo, Viewer
from glwall.wall.x_display import MAX_X_SCREENS

MAX_NODES = 1024
MAX_PROGRAMS = 1024
MAX_SENDERS = 256
MAX_PROFILE_WORDS = 32
EDGES = ("left", "top", "right", "bottom")  # clockwise


def key(description: str, default: Any = None, **limits: Any) -> Any:
    """A default of `...` makes the key required."""
    return Field(default, description=description, **limits)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class EdgesTable(Table):
    left: v.BezelWidth = key("Millimetres from the picture to the frame's left edge.", 0.0)
    right: v.BezelWidth = key("Millimetres from the picture to the frame's right edge.", 0.0)
    top: v.BezelWidth = key("Millimetres from the picture to the frame's top edge.", 0.0)
    bottom: v.BezelWidth = key("Millimetres from the picture to the frame's bottom edge.", 0.0)


Edges = Annotated[
    EdgesTable,
    BeforeValidator(lambda value: dict.fromkeys(EDGES, value) if v.is_number(value) else value),
    v.OrOneNumber(v.MAX_MILLIMETRES),
]


class PanelTable(Table):
    size_mm: tuple[v.GlassSide, v.GlassSide] | None = key("[width, height] of the unturned monitor's picture.")
    bezel_mm: Edges = key("The unturned monitor's frame: one width, or one for each edge.", EdgesTable())
    rotation: v.Rotation = key("Degrees by which the monitor is turned clockwise.", 0)


class GridTable(PanelTable):
    columns: v.Count = key("Cells across.", ...)
    rows: v.Count = key("Cells down.", ...)
    resolution: tuple[v.Side, v.Side] = key("[width, height] of each unturned monitor, in pixels.", ...)
    bezel: tuple[v.Gap, v.Gap] = key("Pixels hidden [between columns, between rows].", (0, 0))


class ScreenTable(PanelTable):
    name: v.Name | None = key("For wall.front, and for messages.")
    resolution: tuple[v.Side, v.Side] | None = key("[width, height] of the unturned monitor. Optional with mpcdi.")
    position: tuple[v.Offset, v.Offset] | None = key("[x, y] of the top left corner, in pixels.")
    position_mm: tuple[v.Millimetres, v.Millimetres] | None = key("[x, y] of the frame's top left corner.")
    corners: tuple[v.Place, v.Place, v.Place] | None = key("Lower left, lower right and upper left, in metres.")
    monitor: v.Monitor | None = key("The node's monitor: a number from 0, or an output's name.")
    gain: v.Gain | None = key("Multiplies the colours: one number, or [red, green, blue].")
    stereo: v.StereoMode | None = key("In place of the node's or the wall's stereo.")
    corner_pin: tuple[v.Pin, v.Pin, v.Pin, v.Pin] | None = key(
        "The output's pixels where the picture's top left, top right, bottom right and bottom left corners go."
    )
    warp: v.Text | None = key("A PFM file: for each point of the output, the place in the picture that it shows.")
    warp_top_first: StrictBool = key("The warp's first row is the top one.", False)
    blend_mask: v.Text | None = key("A grey PNG or PFM file that multiplies the output's values.")
    mpcdi: v.Text | None = key("An MPCDI package or XML file, which gives the screen's place, warp and masks.")
    region: v.Text | None = key("The id of this screen's region in the package. Optional if there is only one.")


class SshTable(Table):
    user: Annotated[v.Text, v.spelt(r"\w[\w.@\\-]*\$?", "a login name")] | None = key("The login name.")
    port: v.Port | None = key("The SSH server's port.")
    display: Annotated[v.Text, v.spelt(r"[\w.-]*:\d+(\.\d+)?", 'an X display such as ":0"')] | None = key(
        "The node's X display."
    )
    command: v.Text | None = key("The path of glwall on the node.")
    headless: StrictBool = key("The node opens no windows.", False)


class NodeSshTable(SshTable):
    destination: Annotated[v.Text, v.spelt(r"(\w[\w.-]*@)?\w[\w.:-]*", '"host" or "user@host"')] | None = key(
        "A host, user@host, or an alias of ~/.ssh/config. Default: the host of the node's address."
    )


class NodeTable(Table):
    name: v.Name = key("Unique. Commands and messages use it.", ...)
    address: v.Machine = key('"host" or "host:port".', ...)
    cells: list[tuple[StrictInt, StrictInt]] = key("Each is [column, row].", [], max_length=MAX_SCREENS)
    monitors: list[v.Monitor] | None = key("A monitor for each cell.", max_length=MAX_SCREENS)
    x_screen: StrictInt | None = key("Its X screen, if each GPU has one: 1 for :0.1.", ge=0, lt=MAX_X_SCREENS)
    gains: list[v.Gain] | None = key("A colour gain for each cell.", max_length=MAX_SCREENS)
    stereo: v.StereoMode | None = key("In place of the wall's stereo.")
    screen: list[ScreenTable] = key("Its screens outside the grid.", [], max_length=MAX_SCREENS)
    helps: v.Name | None = key("The node whose work this one shares. It then has no screen.")
    group: StrictInt = key("Groups of a node and its helpers take frames in turn.", 0, ge=0, le=MAX_NODES)
    device: v.Device | None = key("The GPU: an EGL device's number, or a path under /dev/dri.")
    ssh: NodeSshTable = key("How to reach this node, in place of [ssh].", NodeSshTable())


class NetworkTable(Table):
    interface: v.Name | None = key("The head node's interface for multicast.")
    group: v.Group | None = key('An IPv4 multicast group, as "group" or "group:port".')


class WallTable(Table):
    front: v.Name | None = key("The screen, or its node, that gets overlays. Default: the one that faces the viewer.")
    stereo: v.StereoMode = key("How screens show the two eyes.", Stereo.MONO)
    blend: StrictBool = key("Fade screens into each other where they overlap.", False)
    gamma: v.Number = key("The projectors' gamma, unless an MPCDI package gives it.", 2.2, ge=1, le=4)


class MpcdiTable(Table):
    grid: Annotated[Literal["centres", "corners"], v.one_of("centres", "corners")] = key(
        "A warp's points are the centres of cells that fill the output, or go from corner to corner.", "centres"
    )
    v_up: StrictBool = key("In a 2d or 3d warp, the second channel is 0 at the picture's bottom.", False)
    axes: v.Axes = key("Where x, y and z of an a3 warp point.", ("left", "up", "forward"))
    scale: v.Number | None = key("Metres for a unit of an a3 warp. Default: its geometricUnit.", ge=1e-9, le=MAX_METRES)
    color: Annotated[Literal["all", "gamma", "off"], v.one_of("all", "gamma", "off")] = key(
        "Which of a package's colour settings must be followed. Only gammas can be.", "all"
    )


class ViewerTable(Table):
    position: v.Place = key("[x, y, z] between the eyes, in metres.", Viewer().position)
    eye_distance: v.Number = key("Metres between the eyes.", Viewer().eye_distance, ge=0, le=MAX_METRES)
    focus: v.Number | None = key(
        "Metres to what both eyes see at one place, or a tracked flat wall. Default: the front screen's, or 2.",
        ge=0.001,
        le=MAX_METRES,
    )


UniformName = Annotated[v.Text, v.spelt(r"[A-Za-z_][A-Za-z0-9_.\[\]]{0,255}", "a GLSL name")]
VariableName = Annotated[StrictStr, v.spelt(r"(?!GLWALL_)[A-Za-z_][A-Za-z0-9_]{0,255}", "a variable of the program's")]
Word = Annotated[StrictStr, v.spelt(r"[^\0-\x1f\x7f]{0,256}", "at most 256 characters, none a control character")]


class CameraTable(Table):
    right: UniformName | None = key("The uniform with the direction to the camera's right.")
    up: UniformName | None = key("The uniform with the camera's upward direction.")
    ahead: UniformName | None = key("The uniform with the direction that the camera looks in.")
    position: UniformName | None = key("The uniform with the camera's position.")
    axes: UniformName | None = key("The matrix whose columns are right, up, and back or ahead.")
    yaw: UniformName | None = key("The uniform with the camera's turn to the left, in radians.")
    pitch: UniformName | None = key("The uniform with the camera's turn upwards, in radians.")
    field_of_view: UniformName | None = key("The uniform with the vertical field of view: degrees if over pi.")
    aspect: UniformName | None = key("The uniform with the picture's width over its height.")
    half_width: UniformName | None = key("The uniform with half of the picture's width, one unit ahead.")
    half_height: UniformName | None = key("The uniform with half of the picture's height, one unit ahead.")
    centre_x: UniformName | None = key("The uniform with how far right the picture's centre is, one unit ahead.")
    centre_y: UniformName | None = key("The uniform with how far up the picture's centre is, one unit ahead.")


class ProgramTable(Table):
    name: v.Name = key("The file name of the program, or of the script that it runs.", ...)
    field_of_view: v.Number | None = key("Its camera's vertical field of view, in degrees.", ge=1, le=179)
    uniform: UniformName | None = key("The matrix that holds its projection.")
    units_per_metre: v.Number = key("How many of its units make a metre.", 1.0, ge=1e-12, le=MAX_UNITS_PER_METRE)
    camera: CameraTable = key("The uniforms of a camera that is given as axes or as separate numbers.", CameraTable())
    keep_culling: StrictBool = key("In a room, leave the culling of VTK, OpenSceneGraph and Quake 3 on.", False)
    arguments: list[Word] = key("In a room, added to the end of its command line.", [], max_length=MAX_PROFILE_WORDS)
    environment: dict[VariableName, Word] = key("In a room, its further variables.", {}, max_length=MAX_PROFILE_WORDS)


class TrackingTable(Table):
    protocol: Annotated[Literal["osc", "opentrack"], v.one_of("osc", "opentrack")] = key("The tracker's format.", ...)
    allow: list[v.Senders] = key(
        "Addresses or networks that may send poses.", ..., min_length=1, max_length=MAX_SENDERS
    )
    listen: v.OwnAddress = key("The head node's address to listen on.", "0.0.0.0")
    port: v.Port | None = key("The UDP port. Default: 9000 for osc, 4242 for opentrack.")
    osc_address: Annotated[v.Text, v.spelt(r"(/[^\s#*,/?\[\]{}]+)+", 'an OSC address such as "/head"')] = key(
        "The OSC address of a pose.", "/glwall/viewer"
    )
    scale: v.Number | None = key("Metres for a unit. Default: 1 for osc, 0.01 for opentrack.", ge=1e-9, le=MAX_METRES)
    offset: v.Place | None = key("Metres added after scaling. Default: none for osc, viewer.position for opentrack.")


class InputTable(Table):
    allow: v.SomeNodes = key(
        "Whose keyboard, pointer and touch reach the program: true for all nodes, or names.", False
    )


class WallFile(Table):
    grid: GridTable | None = key("Like monitors in rows and columns.")
    wall: WallTable = key("Settings for all screens.", WallTable())
    mpcdi: MpcdiTable = key("How to read MPCDI packages, where their writers differ.", MpcdiTable())
    network: NetworkTable = key("Multicast.", NetworkTable())
    viewer: ViewerTable = key("The viewer, who looks along -z with y up.", ViewerTable())
    tracking: TrackingTable | None = key("Where the viewer's pose comes from.")
    input: InputTable = key("Input from the nodes.", InputTable())
    ssh: SshTable = key("How `glwall up` reaches the nodes.", SshTable())
    program: list[ProgramTable] = key("Profiles of programs.", [], max_length=MAX_PROGRAMS)
    node: list[NodeTable] = key("The machines.", ..., min_length=1, max_length=MAX_NODES)


# The tables by the keys that lead to them.
TABLES: dict[tuple[str, ...], type[Table]] = {
    (): WallFile,
    ("grid",): GridTable,
    ("grid", "bezel_mm"): EdgesTable,
    ("wall",): WallTable,
    ("mpcdi",): MpcdiTable,
    ("network",): NetworkTable,
    ("viewer",): ViewerTable,
    ("tracking",): TrackingTable,
    ("input",): InputTable,
    ("ssh",): SshTable,
    ("program",): ProgramTable,
    ("program", "camera"): CameraTable,
    ("node",): NodeTable,
    ("node", "ssh"): NodeSshTable,
    ("node", "screen"): ScreenTable,
    ("node", "screen", "bezel_mm"): EdgesTable,
}
