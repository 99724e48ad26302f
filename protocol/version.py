"""Which builds of glwall understand each other's streams."""

from importlib.resources import files


def stream_version() -> str:
    """A digest of the opcodes and their arguments, made at build time. The head node and every renderer must agree."""
    return (files("glwall.protocol") / "stream_layout.txt").read_text()
