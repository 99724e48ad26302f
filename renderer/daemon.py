"""`glwall render`. SIGNATURES ONLY for the next few minutes."""

from collections.abc import Callable

from glwall.protocol.endpoint import Endpoint


class DaemonError(Exception):
    """The node cannot serve. The text is for the user."""


def serve(node: Endpoint, key: bytes, *, headless: bool, report: Callable[[str], None]) -> None:
    """Serves shows until SIGINT or SIGTERM, then returns. `node` comes from the daemon's own wall file."""
    raise NotImplementedError
