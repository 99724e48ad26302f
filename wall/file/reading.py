"""From a file's bytes to its validated tables."""

import re
import tomllib
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from glwall.wall.file.model import TABLES, WallFile
from glwall.wall.file.values import Misspelt
from glwall.wall.problems import WallError, nearest, quote, suggest

MAX_FILE_BYTES = 1 << 20

_MAX_EXPLAINED = 200
# The TOML parser's time and memory grow with the square of a dotted key's depth.
_DEEP_KEY = re.compile(rb"""(?:^|[{,\[])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){32}""", re.M)

_Key = tuple[str | int, ...]
_CAUSES = {
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "finite_number": "must be a finite number",
    "bool_type": "must be true or false",
    "string_type": "must be text in quotes",
    "list_type": "must be a list in brackets",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "greater_than_equal": "must be at least {ge:.12g}",
    "less_than": "must be less than {lt:.12g}",
    "less_than_equal": "must be at most {le:.12g}",
    "too_short": "must have at least {min_length} entry",
    "too_long": "must have at most {max_length} entries",
    "value_error": "{error}",
}
_SHAPES = {
    "resolution": "must be a pair of whole numbers, [width, height]",
    "bezel": "must be a pair of whole numbers, [horizontal, vertical]",
    "position": "must be a pair of whole numbers, [x, y]",
    "cells": "each cell must be a pair of whole numbers, [column, row]",
    "size_mm": "must be a pair of numbers, [width, height]",
    "position_mm": "must be a pair of numbers, [x, y]",
    "bezel_mm": "must be one number, or { left = ..., right = ..., top = ..., bottom = ... }",
    "gain": "must be one number, or [red, green, blue]",
    "gains": "each gain must be one number, or [red, green, blue]",
    "corners": "must be three points [x, y, z]: lower left, lower right, upper left",
    "corner_pin": "must be four points [x, y]: top left, top right, bottom right, bottom left",
}
_LISTS = ("cells", "gains")
_POINTS = (("viewer", "position"), ("tracking", "offset"))


def read_tables(path: Path) -> WallFile:
    return parse_tables(path, read_bytes(path))


def parse_tables(path: Path, data: bytes) -> WallFile:
    document = _parse(path, data)
    try:
        return WallFile.model_validate(document)
    except ValidationError as error:
        details = error.errors(include_url=False)
    details, unexplained = details[:_MAX_EXPLAINED], len(details[_MAX_EXPLAINED:])
    # A misspelt key is also a missing one; saying so once is enough.
    misspelt = {(*d["loc"][:-1], _near_key(d["loc"])) for d in details if d["type"] == "extra_forbidden"}
    problems = (_explain(d, document) for d in details if d["type"] != "missing" or d["loc"] not in misspelt)
    raise WallError(path, list(dict.fromkeys(problems)), unexplained)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise WallError(path, [f"cannot read the wall file: {error.strerror}"]) from None
    if len(data) > MAX_FILE_BYTES:
        raise WallError(path, [f"a wall file may have at most {MAX_FILE_BYTES >> 20} MiB"])
    return data


def _parse(path: Path, data: bytes) -> dict[str, Any]:
    if _DEEP_KEY.search(data.removeprefix(BOM_UTF8)):
        raise WallError(path, ["a dotted key is nested too deeply"])
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise WallError(path, [f"line {line} is not UTF-8 text; save the file as UTF-8"]) from None
    except ValueError as error:
        raise WallError(path, [f"not valid TOML: {error}{_offending_line(data, str(error))}"]) from None
    except RecursionError:
        raise WallError(path, ["not valid TOML: brackets are nested too deeply"]) from None


def _offending_line(data: bytes, message: str) -> str:
    """Showing the line gives away curly quotes, no-break spaces and the like."""
    number = message.rpartition("(at line ")[2].partition(",")[0]
    if not number.isdigit():
        return ""
    line = data.decode("utf-8-sig").split("\n")[int(number) - 1].removesuffix("\r")
    return ": " + quote(line).replace('\\"', '"').removeprefix('"').removesuffix('"')


def _table_of(key: _Key) -> tuple[str, ...]:
    return tuple(part for part in key[:-1] if isinstance(part, str))


def _keys_beside(key: _Key) -> list[str]:
    """A table's own keys come before those that it shares with others."""
    model = TABLES[_table_of(key)]
    return sorted(model.model_fields, key=lambda name: name not in model.__annotations__)


def _near_key(key: _Key) -> str | None:
    return nearest(str(key[-1]), _keys_beside(key))


def _explain(detail: ErrorDetails, document: dict[str, Any]) -> str:
    key, kind, given = detail["loc"], detail["type"], quote(detail["input"])
    name = next(part for part in reversed(key) if isinstance(part, str))
    if kind == "extra_forbidden":
        homes = [_heading(table) for table, model in TABLES.items() if table and name in model.model_fields]
        hint = f"it belongs under {' or '.join(homes)}" if homes else suggest(name, _keys_beside(key))
        return f"{_where(key[:-1], document)}unknown key {quote(name)}; {hint}"
    if kind == "missing" and key == ("node",):
        return "there is no [[node]] table; a wall needs at least one"
    if kind == "missing" and key[-1] == name:
        return f"{_where(key[:-1], document)}the key {quote(name)} is missing"
    if isinstance(misspelt := detail.get("ctx", {}).get("error"), Misspelt):
        return f"{_where(key, document)}{misspelt}"
    is_misshapen = kind in ("missing", "tuple_type", "too_long", "model_type")
    if is_misshapen and key[:2] in _POINTS:
        cause = "must be a point, [x, y, z]"
    elif is_misshapen and name in _SHAPES and not (name in _LISTS and key[-1] == name):
        cause = _SHAPES[name]
    elif kind in ("list_type", "model_type") and (table := _table_of((*key, 0))) in TABLES:
        return f"{_where(key, document)}must be written as a table headed {_heading(table)}"
    else:
        cause = _CAUSES[kind].format(**detail.get("ctx", {})) if kind in _CAUSES else detail["msg"]
    return f"{_where(key, document)}{cause}, not {given}"


def _heading(table: tuple[str, ...]) -> str:
    name = ".".join(table)
    return f"[[{name}]]" if table[-1] in ("node", "screen", "program") else f"[{name}]"


def _where(key: _Key, document: dict[str, Any]) -> str:
    """Such as `grid.rows: ` or `node "left", screen 2, position: `."""
    if key[:1] == ("program",) and len(key) > 1:
        keys = ".".join(part for part in key[2:4] if isinstance(part, str))
        return ", ".join(filter(None, (f"program {int(key[1]) + 1}", keys))) + ": "
    if key[:1] != ("node",) or len(key) == 1:
        return ".".join(part for part in key if isinstance(part, str)) + ": " if key else ""
    index = int(key[1])
    node = document["node"][index]
    name = node.get("name") if isinstance(node, dict) else None
    parts, rest = [f"node {quote(name) if isinstance(name, str) else index + 1}"], key[2:]
    if rest[:1] == ("screen",) and len(rest) > 1:
        parts, rest = [*parts, f"screen {int(rest[1]) + 1}"], rest[2:]
    keys = ".".join(part for part in rest if isinstance(part, str))
    return ", ".join([*parts, keys] if keys else parts) + ": "
