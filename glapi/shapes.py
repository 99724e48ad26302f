"""The ways in which an argument crosses the stream. Counts and sizes are C expressions over the other arguments."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Scalar:
    pass


@dataclass(frozen=True)
class Name:
    """An object's name, which each renderer translates into its own driver's."""

    space: str


@dataclass(frozen=True)
class Location:
    """A uniform's location in `program`, or in the current one."""

    program: str | None


@dataclass(frozen=True)
class Offset:
    """A pointer that holds a position in a bound buffer."""


@dataclass(frozen=True)
class Inline:
    """A short array inside the call's record, padded with zeros if `count` is less than `capacity`."""

    capacity: int
    count: str | None = None


@dataclass(frozen=True)
class Elements:
    count: str
    kind: str = "KIND_PLAIN"
    nullable: bool = False
    buffer: str = ""  # the buffer object that they go into, if its stride may be known


@dataclass(frozen=True)
class Names:
    count: str
    space: str
    use: Literal["translate", "create", "delete"]


@dataclass(frozen=True)
class Text:
    """A string that ends in a zero byte."""


@dataclass(frozen=True)
class Image:
    """Pixels, which the shim unpacks from memory or from a buffer and sends in tight rows."""

    size: tuple[str, ...]
    format: str = "format"
    type: str = "type"
    nullable: bool = False


@dataclass(frozen=True)
class CompressedImage:
    size: tuple[str, ...]


@dataclass(frozen=True)
class Bytes:
    """An `Array` of any length, in one of the stream's own commands."""


Shape = Scalar | Name | Location | Offset | Inline | Elements | Names | Text | Image | CompressedImage | Bytes
OutOfLine = Elements | Names | Text | Image | CompressedImage | Bytes
