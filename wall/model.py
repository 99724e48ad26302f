"""The wall file's keys, their types and their limits. docs/wall-file.md describes them."""

import ipaddress
import re
import unicodedata
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, Strict, StrictInt, StrictStr

from glwall.wall.geometry import MAX_CANVAS_SIDE, MAX_MONITOR, MAX_SCREEN_SIDE, MAX_SCREENS

MAX_NODES = 1024
MAX_GRID_SIDE = 1024
MAX_NAME_LENGTH = 64

_ADDRESS = re.compile(r"(?P<host>[\w-]{1,63}(?:\.[\w-]{1,63})*\.?)(?::(?P<port>[0-9]{1,9}))?")
_JOINERS = dict.fromkeys((0x200C, 0x200D))  # invisible, but part of ordinary spelling in some scripts


class Address(NamedTuple):
    host: str
    port: int | None


def normal_name(text: str) -> str:
    """Editors differ in how they spell an accent."""
    return unicodedata.normalize("NFC", text)


def _name(text: str) -> str:
    text = normal_name(text)
    if not 1 <= len(text) <= MAX_NAME_LENGTH:
        raise ValueError(f"must have 1 to {MAX_NAME_LENGTH} characters")
    if text != text.strip() or not text.translate(_JOINERS).isprintable():
        raise ValueError("must have no invisible character, and no space at either end")
    return text


def _address(value: object) -> Address:
    match = _ADDRESS.fullmatch(value) if isinstance(value, str) and len(value) < 260 else None
    if not match:
        raise ValueError('must be "host" or "host:port", where host is a name or an IPv4 address')
    host, port = match["host"], None if match["port"] is None else int(match["port"])
    if port is not None and not 1 <= port <= 65535:
        raise ValueError("must have a port from 1 to 65535")
    # The resolver would take 10.77.2 or 010.77.0.2 for some other machine.
    if re.fullmatch(r"[\d.]+", host):
        try:
            address = ipaddress.IPv4Address(host)
        except ValueError:
            raise ValueError("must be four numbers from 0 to 255, without leading zeros") from None
        if address.is_multicast or address.is_unspecified:
            raise ValueError("must be the address of one machine")
    return Address(host.lower(), port)


def _group(value: object) -> Address:
    match = _ADDRESS.fullmatch(value) if isinstance(value, str) else None
    try:
        if match and ipaddress.IPv4Address(match["host"]).is_multicast and 1 <= int(match["port"] or 1) <= 65535:
            return Address(match["host"], None if match["port"] is None else int(match["port"]))
    except ValueError:
        pass
    raise ValueError('must be an IPv4 multicast group such as "239.255.7.1" or "239.255.7.1:7701"')


def _monitor(value: object) -> int | str:
    if type(value) is int and 0 <= value <= MAX_MONITOR:
        return value
    if isinstance(value, str) and not value.isdigit():
        return _name(value)
    raise ValueError(f'must be a number from 0 to {MAX_MONITOR} without quotes, or an output\'s name such as "DP-1"')


Name = Annotated[StrictStr, AfterValidator(_name)]
Monitor = Annotated[int | str, PlainValidator(_monitor)]
Side = Annotated[StrictInt, Field(ge=1, le=MAX_SCREEN_SIDE)]
Gap = Annotated[StrictInt, Field(ge=0, le=MAX_SCREEN_SIDE)]
Offset = Annotated[StrictInt, Field(ge=-MAX_CANVAS_SIDE, le=MAX_CANVAS_SIDE)]
Count = Annotated[StrictInt, Field(ge=1, le=MAX_GRID_SIDE)]
Metres = Annotated[float, Strict()]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class GridTable(Table):
    columns: Count
    rows: Count
    resolution: tuple[Side, Side]
    bezel: tuple[Gap, Gap] = (0, 0)


class ScreenTable(Table):
    resolution: tuple[Side, Side]
    position: tuple[Offset, Offset] | None = None
    corners: list[list[Metres]] | None = None
    monitor: Monitor | None = None


class NodeTable(Table):
    name: Name
    address: Annotated[Address, PlainValidator(_address)]
    cells: Annotated[list[tuple[StrictInt, StrictInt]], Field(max_length=MAX_SCREENS)] = []
    monitors: Annotated[list[Monitor], Field(max_length=MAX_SCREENS)] | None = None
    screen: Annotated[list[ScreenTable], Field(max_length=MAX_SCREENS)] = []
    helps: Name | None = None


class NetworkTable(Table):
    interface: Name | None = None
    group: Annotated[Address, PlainValidator(_group)] | None = None


class WallFile(Table):
    grid: GridTable | None = None
    network: NetworkTable = NetworkTable()
    viewer: dict[str, object] | None = None
    node: Annotated[list[NodeTable], Field(min_length=1, max_length=MAX_NODES)]


# The tables by the keys that lead to them.
TABLES: dict[tuple[str, ...], type[Table]] = {
    (): WallFile,
    ("grid",): GridTable,
    ("network",): NetworkTable,
    ("node",): NodeTable,
    ("node", "screen"): ScreenTable,
}
