"""From a file's bytes to its validated tables."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from glwall.wall.model import TABLES, WallFile
from glwall.wall.problems import WallError, nearest, quote, suggest

MAX_FILE_BYTES = 1 << 20

_Key = tuple[str | int, ...]
_CAUSES = {
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "string_type": "must be text in quotes",
    "list_type": "must be a list in brackets",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "too_short": "must have at least {min_length} entry",
    "too_long": "must have at most {max_length} entries",
    "value_error": "{error}",
}
_PAIRS = {
    "resolution": "[width, height]",
    "bezel": "[horizontal, vertical]",
    "position": "[x, y]",
    "cells": "[column, row]",
}


def read_tables(path: Path) -> WallFile:
    document = _parse(path)
    try:
        return WallFile.model_validate(document)
    except ValidationError as error:
        details = error.errors(include_url=False)
    # A misspelt key is also a missing one; saying so once is enough.
    misspelt = {(*d["loc"][:-1], _near_key(d["loc"])) for d in details if d["type"] == "extra_forbidden"}
    problems = (_explain(d, document) for d in details if d["type"] != "missing" or d["loc"] not in misspelt)
    raise WallError(path, list(dict.fromkeys(problems)))


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise WallError(path, [f"cannot read the wall file: {error.strerror}"]) from None
    if len(data) > MAX_FILE_BYTES:
        raise WallError(path, [f"a wall file may have at most {MAX_FILE_BYTES >> 20} MiB"])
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


def _near_key(key: _Key) -> str | None:
    return nearest(str(key[-1]), TABLES[_table_of(key)].model_fields)


def _explain(detail: ErrorDetails, document: dict[str, Any]) -> str:
    key, kind, given = detail["loc"], detail["type"], quote(detail["input"])
    name = next(part for part in reversed(key) if isinstance(part, str))
    if kind == "extra_forbidden":
        homes = [_heading(table) for table, model in TABLES.items() if table and name in model.model_fields]
        hint = f"it belongs under {' or '.join(homes)}" if homes else suggest(name, TABLES[_table_of(key)].model_fields)
        return f"{_where(key[:-1], document)}unknown key {quote(name)}; {hint}"
    if kind == "missing" and key == ("node",):
        return "there is no [[node]] table; a wall needs at least one"
    if kind == "missing" and key[-1] == name:
        return f"{_where(key[:-1], document)}the key {quote(name)} is missing"
    is_pair = name in _PAIRS and (name != "cells" or key[-1] != name)
    if is_pair and kind in ("missing", "tuple_type", "too_long"):
        cause = f"{'each cell ' * (name == 'cells')}must be a pair of whole numbers, {_PAIRS[name]}"
    elif kind in ("list_type", "model_type") and (table := _table_of((*key, 0))) in TABLES:
        return f"{_where(key, document)}must be written as a table headed {_heading(table)}"
    else:
        cause = _CAUSES[kind].format(**detail.get("ctx", {})) if kind in _CAUSES else detail["msg"]
    return f"{_where(key, document)}{cause}, not {given}"


def _heading(table: tuple[str, ...]) -> str:
    return f"[[{'.'.join(table)}]]" if table[0] == "node" else f"[{table[0]}]"


def _where(key: _Key, document: dict[str, Any]) -> str:
    """Such as `grid.rows: ` or `node "left", screen 2, position: `."""
    if key[:1] != ("node",) or len(key) == 1:
        return ".".join(part for part in key if isinstance(part, str)) + ": " if key else ""
    index = int(key[1])
    node = document["node"][index]
    name = node.get("name") if isinstance(node, dict) else None
    parts, rest = [f"node {quote(name) if isinstance(name, str) else index + 1}"], key[2:]
    if rest[:1] == ("screen",) and len(rest) > 1:
        parts, rest = [*parts, f"screen {int(rest[1]) + 1}"], rest[2:]
    return ", ".join([*parts, *map(str, rest[:1])]) + ": "
