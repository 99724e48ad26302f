"""Many processes draw one picture. A program that wants more than GLWALL_PART and GLWALL_PARTS calls `join`."""

from glwall.parts.part import Part, PartsError, join

__all__ = ["Part", "PartsError", "join"]
