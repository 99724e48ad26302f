"""A report's conclusions, in plain words."""

from collections.abc import Mapping
from typing import Any

_WORTHWHILE = 1.15
# Alternating frames adds delay and dealing out draws is fragile, so either must beat regions by this much.
_MARGIN = 1.05

_REMEDIES = {
    "draws": "Vertices that change in the program's memory travel again; those in buffer objects travel once.",
    "immediate mode": "Each vertex is a call of its own; a display list or a buffer object would travel once.",
    "textures": "Images that are uploaded anew, such as video, travel whole; smaller or compressed ones cost less.",
    "buffers": "Buffers that are refilled travel again; writing only the part that changes costs less.",
    "pixels from the window": "Copying from the window sends its pixels to every node; a framebuffer object does not.",
    "snapshots and verification": "GLWALL_VERIFY=on sends every picture, and a node that joins all objects.",
}
_MODES = {
    "2d": "which gives each renderer a region of the screen",
    "dplex": "which gives the renderers alternate frames, at the cost of a frame's delay for each helper",
    "db": "which deals out the opaque draws and joins them by depth",
}


def amount(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


def why_large(report: Mapping[str, Any]) -> list[str]:
    total, sizes = report["stream_bytes"], report["frame_bytes"]
    if not total or not sizes:
        return []
    (kind, of_kind), (command, of_command) = (next(iter(report[table].items())) for table in ("kinds", "commands"))
    lines = [
        f"The largest part of the stream is {kind}, at {of_kind['bytes'] / total:.0%}; "
        f"the largest command is {command}, at {of_command['bytes'] / total:.0%}."
    ]
    if len(sizes) > 1:
        typical = sorted(sizes[1:])[(len(sizes) - 1) // 2]
        lines.append(f"The first frame is {amount(sizes[0])}, and the median of the others {amount(typical)}.")
        if typical * len(sizes) < sum(sizes) / 2:
            lines.append(
                "Most bytes are in a few frames, as when a program loads, so they do not limit the frame rate."
            )
        elif kind in _REMEDIES:
            lines.append(_REMEDIES[kind])
    if saved := sum(row["cached_bytes"] for row in report["arrays"].values()):
        lines.append(f"The cache saved {amount(saved)} of repeated arrays.")
    return lines


def recommend(report: Mapping[str, Any]) -> dict[str, str]:
    gains, work = report["predictions"]["glwall"], report["work"]
    if not work["draws"]:
        return {"split": "2d", "text": "No frame draws anything, so helpers cannot help. Leave GLWALL_SPLIT=2d."}
    split = max(gains, key=lambda name: gains[name]["2"] * (_MARGIN if name == "2d" else 1))
    two, four = gains[split]["2"], gains[split]["4"]
    if work["offscreen_share"] > 0.5:
        why = f"Offscreen passes are {work['offscreen_share']:.0%} of the work, and every renderer must run them."
    elif work["geometry_share"] > 0.5:
        why = f"Geometry is {work['geometry_share']:.0%} of the work, and splitting by region does not share it."
    else:
        why = f"Shading pixels is {1 - work['geometry_share']:.0%} of the work."
    if uncleared := report["dependencies"]["frames_with_window_not_cleared"]:
        why += f" The window is not cleared in {uncleared} of {report['frames']} frames, which ties each to the last."
    if two < _WORTHWHILE:
        advice = (
            f"Helpers will gain little: at best {two:.2f} times the speed with two renderers, by GLWALL_SPLIT={split}."
        )
    else:
        advice = (
            f"Expect {two:.2f} times the speed with two renderers and {four:.2f} with four. "
            f"Use GLWALL_SPLIT={split}, {_MODES[split]}."
        )
    return {"split": split, "text": f"{why} {advice}"}
