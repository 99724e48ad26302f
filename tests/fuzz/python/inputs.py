"""The form that most inputs have: parts, each after a 16-bit length and a byte that says what it is."""

import json
import random
import struct
from collections.abc import Iterator
from contextlib import suppress

import atheris

_HEAD = struct.Struct("<HB")
_ODD_VALUES = [None, True, -1, 0, 1, 0.5, 1 << 16, 1 << 64, 10**400, float("inf"), float("nan"), "", "\ud800", [], {}]


def part(kind: int, data: bytes | memoryview = b"") -> bytes:
    return _HEAD.pack(len(data), kind) + data


def parts(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + _HEAD.size <= len(data):
        size, kind = _HEAD.unpack_from(data, at)
        at += _HEAD.size + size
        yield kind, data[at - size : at]


def mutate_parts(data: bytes, room: int, seed: int) -> bytes:
    """Changes one part and keeps the lengths true. In JSON it mostly changes a value, which keeps the syntax."""
    chance, items = random.Random(seed), list(parts(data))
    if not items or chance.random() < 0.2:
        return atheris.Mutate(data, min(room, len(data) + 64))
    kind, body = items.pop(index := chance.randrange(len(items)))
    match chance.randrange(8):
        case 0:
            pass
        case 1:
            items.insert(index, (kind, body))
            items.insert(chance.randrange(len(items)), (chance.choice([kind, chance.randrange(48)]), body))
        case _:
            changed = atheris.Mutate(body, len(body) + 64)
            with suppress(ValueError, RecursionError):
                changed = json.dumps(_changed(json.loads(body), chance)).encode()
            items.insert(index, (kind, changed[:0xFFFF]))
    return b"".join(part(*item) for item in items)[:room]


def _changed(value: object, chance: random.Random) -> object:
    if isinstance(value, str) and value.startswith("{") and chance.random() < 0.9:
        return json.dumps(_changed(json.loads(value), chance))
    if isinstance(value, list | dict) and value and chance.random() < 0.9:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del value[key]
        else:
            value[key] = _changed(value[key], chance)
        return value
    if isinstance(value, str) and value and chance.random() < 0.5:
        return atheris.Mutate(value.encode(errors="replace"), len(value) + 8).decode("latin-1")
    if isinstance(value, int) and chance.random() < 0.5:
        return value + chance.randint(-40, 40)
    return chance.choice(_ODD_VALUES)
