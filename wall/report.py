"""A wall described as text and as data."""

from collections.abc import Iterator

from glwall.wall.layout.outputs import Output, Point, Profile, Stereo
from glwall.wall.wall import Node, Wall


def as_data(wall: Wall) -> dict[str, object]:
    return {
        "canvas": wall.canvas,
        "nodes": [_node_data(node) for node in wall.nodes],
        "helpers": [node.name for node in wall.helper_nodes],
        "helper_nodes": [_node_data(node) for node in wall.helper_nodes],
        "network": {"interface": wall.interface, "group": wall.group and wall.group._asdict()},
        "bezel": wall.bezel,
        "front": wall.front and {"corners": wall.front.corners, "size": wall.front.size},
        "viewer": wall.viewer._asdict(),
        "programs": {name: _profile_data(profile) for name, profile in wall.profiles.items()},
        "tracking": wall.tracking and {**wall.tracking._asdict(), "allow": [*map(str, wall.tracking.allow)]},
        "files": [*map(str, wall.files)],
    }


def _profile_data(profile: Profile) -> dict[str, object]:
    camera = {part: name for part, name in profile.camera._asdict().items() if name}
    return {**profile._asdict(), "camera": camera, "environment": dict(profile.environment)}


def _node_data(node: Node) -> dict[str, object]:
    return {
        **{key: getattr(node, key) for key in ("name", "host", "port", "takes_input", "helps", "group", "device")},
        "x_screen": node.x_screen,
        "ssh": node.ssh._asdict(),
        "screens": [
            {**screen._asdict(), "monitor": monitor}
            for screen, monitor in zip(node.screens, node.monitors, strict=True)
        ],
        "outputs": [
            {
                **{key: getattr(output, key) for key in ("name", "resolution", "rotation", "gain", "stereo")},
                "corners": node.corners[index] if node.corners else None,
                "front": output.facet and output.facet.is_front,
                "warped": output.warp is not None,
                "blended": output.blend is not None,
            }
            for index, output in enumerate(node.outputs)
        ],
    }


def as_text(wall: Wall) -> str:
    pixels = [width * height for node in wall.nodes for width, height in (o.resolution for o in node.outputs)]
    lines = [
        f"{wall.path}: {_count(len(wall.nodes), 'node')}, {_count(len(pixels), 'screen')}, "
        f"canvas {wall.canvas[0]} x {wall.canvas[1]}, {sum(pixels) / 1e6:.1f} megapixels shown"
    ]
    for node in wall.all_nodes:
        lines.append(", ".join(_about_node(node)))
        lines += ["  " + ", ".join(_about_screen(node, index)) for index in range(len(node.outputs))]
    return "\n".join([*lines, *_about_wall(wall)])


def _about_node(node: Node) -> Iterator[str]:
    yield f"{node.name} at {node.host}:{node.port}"
    if node.helps:
        yield f"helps {node.helps}"
    if node.group:
        yield f"group {node.group}"
    if node.device is not None:
        yield f"device {node.device}"
    if node.x_screen is not None:
        yield f"X screen {node.x_screen}"
    if node.takes_input:
        yield "takes input"
    if node.ssh.destination != node.host or node.ssh.port:
        yield f"ssh {node.ssh.destination}" + (f" port {node.ssh.port}" if node.ssh.port else "")


def _about_screen(node: Node, index: int) -> Iterator[str]:
    rect, monitor, output = node.screens[index], node.monitors[index], node.outputs[index]
    yield f"screen {index + 1} ({output.name}): {rect.width} x {rect.height} at {rect.x}, {rect.y}"
    if monitor is not None:
        yield f"monitor {monitor}"
    if sorted(output.resolution) != sorted(rect[2:]):
        yield f"scaled to {output.resolution[0]} x {output.resolution[1]}"
    if node.corners:
        yield "corners " + " ".join(map(_triple, node.corners[index]))
    yield from features(output)


def features(output: Output) -> Iterator[str]:
    if output.facet and output.facet.is_front:
        yield "front"
    if output.rotation:
        yield f"turned {output.rotation}"
    if output.gain != (1, 1, 1):
        yield f"gain {_triple(output.gain)}"
    if output.stereo is not Stereo.MONO:
        yield f"stereo {output.stereo}"
    if output.warp:
        yield "warped"
    if output.blend:
        yield "blended"


def _about_wall(wall: Wall) -> Iterator[str]:
    if wall.bezel and any(wall.bezel):
        yield f"bezels: {wall.bezel[0]} pixels between columns, {wall.bezel[1]} between rows"
    if wall.front:
        yield f"front plane: {wall.front.size[0]} x {wall.front.size[1]}"
    if wall.front or wall.tracking or any(o.stereo is not Stereo.MONO for node in wall.nodes for o in node.outputs):
        position, eyes, focus = wall.viewer
        yield f"viewer: at {_triple(position)}, eyes {eyes:g} m apart, focus at {focus:.4g} m"
    if tracking := wall.tracking:
        senders = ", ".join(str(network).removesuffix("/32") for network in tracking.allow)
        yield f"tracking: {tracking.protocol} on {tracking.listen}:{tracking.port}, from {senders}"
    for name, profile in wall.profiles.items():
        settings = _profile_data(profile).items()
        yield f"program {name}: " + ", ".join(f"{key} {value}" for key, value in settings if value)


def _triple(parts: Point) -> str:
    return "[" + ", ".join(f"{round(part, 4) + 0.0:g}" for part in parts) + "]"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
