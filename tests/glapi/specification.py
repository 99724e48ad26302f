"""How much GL reads from each pointer, after the specifications. Nothing here comes from glapi's rules."""

import re
from collections.abc import Mapping

from glapi.registry import Command, Parameter

# The commands that take a `pname`, and how many values go with each.
_TEXTURE = {"TEXTURE_MIN_FILTER": 1, "TEXTURE_BORDER_COLOR": 4, "TEXTURE_MAX_LOD": 1}
PARAMETERS = {
    r"Tex(ture)?Parameter": _TEXTURE | {"TEXTURE_SWIZZLE_RGBA": 4, "TEXTURE_SWIZZLE_R": 1},
    r"SamplerParameter": _TEXTURE,
    r"PointParameter": {"POINT_SIZE_MIN": 1, "POINT_DISTANCE_ATTENUATION": 3},
    r"PatchParameter": {"PATCH_DEFAULT_OUTER_LEVEL": 4, "PATCH_DEFAULT_INNER_LEVEL": 2},
    r"Fog": {"FOG_COLOR": 4, "FOG_DENSITY": 1},
    r"LightModel": {"LIGHT_MODEL_AMBIENT": 4, "LIGHT_MODEL_TWO_SIDE": 1},
    r"Light": {"AMBIENT": 4, "DIFFUSE": 4, "SPECULAR": 4, "POSITION": 4, "SPOT_DIRECTION": 3, "SPOT_CUTOFF": 1},
    r"Material": {"EMISSION": 4, "AMBIENT_AND_DIFFUSE": 4, "SHININESS": 1, "COLOR_INDEXES": 3},
    r"TexEnv": {"TEXTURE_ENV_COLOR": 4, "TEXTURE_ENV_MODE": 1},
    r"TexGen": {"OBJECT_PLANE": 4, "EYE_PLANE": 4, "TEXTURE_GEN_MODE": 1},
}
CLEARED = {"COLOR": 4, "DEPTH": 1, "STENCIL": 1}
LIST_NAMES = {"BYTE": 1, "UNSIGNED_SHORT": 2, "INT": 4, "FLOAT": 4, "2_BYTES": 2, "3_BYTES": 3, "4_BYTES": 4}
PIXELS = {
    ("RGB", "UNSIGNED_BYTE"): 3,
    ("BGRA", "UNSIGNED_INT_8_8_8_8_REV"): 4,
    ("LUMINANCE_ALPHA", "FLOAT"): 8,
    ("RGB", "UNSIGNED_SHORT_5_6_5"): 2,
    ("RGB", "UNSIGNED_BYTE_3_3_2"): 1,
    ("RGB", "HALF_FLOAT"): 6,
    ("RG_INTEGER", "INT"): 8,
    ("DEPTH_COMPONENT", "UNSIGNED_SHORT"): 2,
    ("DEPTH_STENCIL", "FLOAT_32_UNSIGNED_INT_24_8_REV"): 8,
}
PER_COUNT = {"glViewportArrayv": 4, "glScissorArrayv": 4, "glDepthRangeArrayv": 2, "glDepthRangeArrayfvOES": 2}


def choices(command: Command) -> list[tuple[dict[str, str], int]]:
    """The enums that decide the size of the command's array, each with the size of one unit under them."""
    lengths = {parameter.name: parameter.length or "" for parameter in command.parameters if parameter.is_pointer}
    if "COMPSIZE(pname)" in lengths.values():
        table = next(table for family, table in PARAMETERS.items() if re.match(f"gl{family}", command.name))
        return [({"pname": name}, count) for name, count in table.items()]
    if "COMPSIZE(buffer)" in lengths.values():
        return [({"buffer": name}, count) for name, count in CLEARED.items()]
    if command.name == "glCallLists":
        return [({"type": name}, size) for name, size in LIST_NAMES.items()]
    if not command.name.startswith("wall") and ("pixels" in lengths or "COMPSIZE(format,type)" in lengths.values()):
        return [({"format": layout, "type": number}, size) for (layout, number), size in PIXELS.items()]
    return [({}, 1)]


def image_rows(command: Command, parameter: Parameter, given: Mapping[str, int], unit: int) -> tuple[int, int] | None:
    """The number of rows and the bytes in each, if the unpack state applies to the pointer."""
    if command.name == "glPolygonStipple":
        return 32, 4
    if command.name == "glBitmap":
        return given["height"], (given["width"] + 7) // 8
    if parameter.name == "pixels":
        return given.get("height", 1) * given.get("depth", 1), given["width"] * unit
    return None


def elements(command: Command, parameter: Parameter, given: Mapping[str, int], unit: int) -> int:
    """Bytes, for a pointer to void. The name outranks the registry's `len`, which is wrong in places."""
    name, length = command.name, parameter.length or ""
    if matrix := re.search(r"UniformMatrix(\d)(?:x(\d))?", name):
        return given["count"] * int(matrix[1]) * int(matrix[2] or matrix[1])
    if vector := re.search(r"(?<!P)(\d)N?(u?[bsi]|u?i64|[fdh])v(ARB|EXT|NV)?$", name):
        return int(vector[1]) * given.get("count", given.get("n", 1))
    if name in PER_COUNT:
        return PER_COUNT[name] * given["count"]
    if length.startswith("COMPSIZE"):
        return unit * given.get("n", 1)
    return int(length) if length.isdigit() else given[length]
