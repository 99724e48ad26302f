"""The terms on which nodes enter a show: what the first ones have in common, and whether multicast reaches them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic

from glwall.protocol.net.connect import Connection
from glwall.protocol.net.multicast_probe import Reach, find_reach, open_transmitter, probe_nodes
from glwall.protocol.net.udp import Transmitter
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.wire.blocks import StreamKey
from glwall.protocol.wire.endpoint import ConnectError, Multicast, Network, PeerError
from glwall.protocol.wire.messages import Kind

_PROBE_SECONDS = {Multicast.AUTO: 1.0, Multicast.ON: 3.0}
_NO_TCP = "and GLWALL_MULTICAST=on rules out TCP"
_MOST_NAMED = 4


class Admission:
    def __init__(
        self,
        nodes: Sequence[Connection],
        stream: StreamKey,
        multicast: Multicast,
        network: Network,
        report: Callable[[str], None],
        wall_size: int,
    ) -> None:
        """Probes the show's first nodes, or raises ConnectError."""
        welcomes = [node.welcome for node in nodes]
        self.capabilities = Capabilities.common([welcome.capabilities for welcome in welcomes])
        self.codecs = [name for name in welcomes[0].codecs if all(name in welcome.codecs for welcome in welcomes)]
        self.wall_size = wall_size  # in nodes, present or not
        self.nodes = list(nodes)
        self.transmitter: Transmitter | None = None
        self.round_trips = self.bytes_sent = 0
        self._stream = stream
        self._multicast = multicast
        for node in nodes:
            for warning in node.welcome.warnings:
                report(f"node {node.name}: {warning}")
        if self._wants_multicast():
            reach = probe_nodes(nodes, stream, _PROBE_SECONDS[multicast], network)
            self.transmitter, deaf, _, self.bytes_sent = reach
            self.round_trips = 1
            self.nodes = [_routed(node, reach) for node in nodes]
            findings = [f"multicast does not reach node {name} ({reason})" for name, reason in deaf.items()]
            if findings and multicast is Multicast.ON:
                self.close()
                raise ConnectError("\n".join(f"{finding}, {_NO_TCP}" for finding in findings))
            for finding in findings:
                report(f"{finding}; it gets its own TCP stream")
        elif multicast is Multicast.AUTO:
            with suppress(OSError, ConnectError):  # for nodes that the wall file may gain
                self.transmitter = open_transmitter(nodes, network)

    def vet(self, node: Connection) -> Connection:
        """Checks and probes a node that comes in mid-show, or raises PeerError. It blocks, and suits any thread."""
        lacking = node.welcome.capabilities.lacks(self.capabilities)
        if lacking:
            more = f" and {len(lacking) - _MOST_NAMED} more" if len(lacking) > _MOST_NAMED else ""
            raise PeerError(f"its driver lacks what the program was promised: {', '.join(lacking[:_MOST_NAMED])}{more}")
        if lacking := [name for name in self.codecs if name not in node.welcome.codecs]:
            raise PeerError(f"it lacks the {lacking[0]} codec, which this show uses")
        if self.transmitter is None or not self._wants_multicast():
            return node
        deadline = monotonic() + _PROBE_SECONDS[self._multicast]
        try:
            reach = find_reach([node], self.transmitter, self._stream, deadline)
        except ConnectError as error:
            raise error.__cause__ or error from None
        if reach.deaf and self._multicast is Multicast.ON:
            raise PeerError(f"multicast does not reach it ({reach.deaf[node.name]}), {_NO_TCP}")
        return _routed(node._replace(bytes_sent=node.bytes_sent + reach.bytes_sent), reach)

    def close(self) -> None:
        if self.transmitter is not None:
            self.transmitter.socket.close()

    def _wants_multicast(self) -> bool:
        """A lone node gains nothing from it, and TCP costs both ends less."""
        return self._multicast is Multicast.ON or (self._multicast is Multicast.AUTO and self.wall_size > 1)


def _routed(node: Connection, reach: Reach) -> Connection:
    if node.name not in reach.deaf:
        return node._replace(listens=True, hears_jumbo=node.name in reach.jumbo)
    node.channel.send(Kind.LEAVE)
    return node._replace(fell_back=f"multicast does not reach it ({reach.deaf[node.name]})")
