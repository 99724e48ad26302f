"""Which glwall this is."""

from glwall.operations.errors import Trouble
from glwall.protocol.stream.version import describe_difference, stream_version

UPGRADE_ADVICE = "install the same version on both, then run `glwall up`"


def own_version() -> dict[str, str]:
    return {"build": stream_version()}


def require_same_build(build: str) -> None:
    if build != stream_version():
        raise Trouble(describe_difference(build, stream_version()), UPGRADE_ADVICE)
