"""Which builds of glwall understand each other's streams."""

from pathlib import Path


def stream_version() -> str:
    """A digest of the opcodes and their arguments, made at build time. The head node and every renderer must agree."""
    return Path(__file__).with_name("stream_layout.txt").read_text()
