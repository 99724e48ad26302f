"""Which glwall this is."""

from importlib.metadata import version

from glwall.operations.trouble import Trouble
from glwall.protocol.version import stream_version


def own_version() -> dict[str, str]:
    return {"release": version("glwall"), "build": stream_version()}


def require_same_build(build: str) -> None:
    if build != stream_version():
        raise Trouble(
            f"it has another version of glwall (build {build}, and the head node {stream_version()})",
            "install the same version on both, then run `glwall up`",
        )
