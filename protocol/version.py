"""Which builds of glwall understand each other's streams."""

from importlib.metadata import version


def stream_version() -> str:
    """The head node and every renderer must give the same answer."""
    return version("glwall")
