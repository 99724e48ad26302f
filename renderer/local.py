"""Nodes on this machine, for `glwall run --local`. SIGNATURES ONLY for the next few minutes."""

from collections.abc import Mapping

from glwall.protocol.endpoint import Endpoint


class LocalNodes:
    """with LocalNodes({name: layout.to_json()}, headless=...) as local: Head(local.endpoints, local.key, ...)"""

    endpoints: list[Endpoint]
    key: bytes

    def __init__(self, layouts: Mapping[str, str], *, headless: bool) -> None:
        """Returns at once. Call it from the main thread."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> "LocalNodes":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
