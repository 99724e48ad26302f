"""The head node's end of a show. SIGNATURES ONLY for the next few minutes."""

from collections.abc import Callable, Sequence

from glwall.protocol.capabilities import Capabilities
from glwall.protocol.endpoint import Endpoint, Multicast
from glwall.protocol.messages import Picture


class Head:
    """Single-threaded. Watch `fileno()` for reading; call `pump()` when it is readable or `timeout()` has passed."""

    capabilities: Capabilities  # common to all nodes
    codecs: list[str]  # values of Codec that all nodes have
    wire_bytes: int
    round_trips: int
    live_nodes: list[str]  # once empty, send() discards and can_send() stays true

    def __init__(
        self,
        endpoints: Sequence[Endpoint],
        key: bytes,
        *,
        multicast: Multicast = Multicast.AUTO,
        sync: int = 1,
        report: Callable[[str], None],
        patience: float = 10.0,
    ) -> None:
        """Connects (blocking) or raises ConnectError. `report` gets lines for the user: lost node, fallback..."""
        raise NotImplementedError

    def fileno(self) -> int:
        raise NotImplementedError

    def timeout(self) -> float:
        """Seconds until pump() is due even if fileno() stays quiet."""
        raise NotImplementedError

    def pump(self, wait: float = 0.0) -> None:
        raise NotImplementedError

    def can_send(self) -> bool:
        """Ask when a chunk is waiting; if false, leave it in the ring and ask again after the next pump()."""
        raise NotImplementedError

    def send(self, source: int, payload: bytes, show: bool) -> None:
        """Never blocks."""
        raise NotImplementedError

    def end_source(self, source: int) -> None:
        raise NotImplementedError

    def take_link_report(self) -> tuple[float | None, float]:
        """Once a frame: packer.observe_link(*head.take_link_report())."""
        raise NotImplementedError

    def take_notices(self) -> list[str]:
        """The nodes' Stage.take_notices(), each distinct text once in a show."""
        raise NotImplementedError

    def drain(self, give_up: Callable[[], bool] = lambda: False) -> None:
        """Blocks until every live node has drawn all that was sent; `give_up` is asked several times a second."""
        raise NotImplementedError

    def pictures(self, give_up: Callable[[], bool] = lambda: False) -> dict[str, list[Picture]]:
        """Drains, then gathers the last shown frame: by node name, one picture a screen. Lost nodes are absent."""
        raise NotImplementedError

    def close(self) -> None:
        """Hangs up at once; call drain() first for a tidy end."""
        raise NotImplementedError
