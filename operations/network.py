"""Tests multicast and bandwidth through the daemons, on the ports that a show uses."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack

from glwall.operations.asking import Answer, Target, ask
from glwall.operations.findings import Finding, Verdict, finding_of
from glwall.operations.trouble import Trouble, printable
from glwall.protocol.blocks import StreamKey
from glwall.protocol.dialling import dial_all
from glwall.protocol.endpoint import DEFAULT_PORT, ConnectError, Endpoint, Network
from glwall.protocol.probing import probe_nodes
from glwall.wall.geometry import Fit
from glwall.wall.wall import Node, Wall

# In Mbit/s. A link that has fallen back to 100 falls below the first, and one at 10 below the second.
GOOD_BANDWIDTH, LEAST_BANDWIDTH = 150, 15
NOTABLE_LOSS = 0.01

_PATIENCE_SECONDS = 3.0
_BALLASTS = (1 << 18, 1 << 21, 1 << 23)
_LONG_ENOUGH_SECONDS = 0.5
_LINK_ADVICE = "see with `ethtool` whether both ends run at 1000 Mbit/s or more; try another cable or switch port"


def examine_network(wall: Wall, answers: Mapping[str, Answer], key: bytes, wants_multicast: bool) -> Iterator[Finding]:
    """While any node has a show, its figures are read in place of tests."""
    nodes = [node for node in wall.all_nodes if node.name in answers]
    if shows := [answer["show"] for answer in answers.values() if answer["show"]]:
        seen = {name: row for show in shows for name, row in (show["figures"] or {}).get("nodes", {}).items()}
        for node in nodes:
            yield _judge_show(node.name, seen.get(node.name, {}))
            yield Finding(node.name, "bandwidth", Verdict.UNTESTED, "the test would disturb the show")
        return
    if wants_multicast and (drawing := [node for node in nodes if node.screens]):
        try:
            yield from _try_multicast(wall, drawing, key)
        except ConnectError as error:
            causes = printable("; ".join(str(error).splitlines()))
            yield Finding(None, "multicast", Verdict.FAULT, f"a show cannot start: {causes}")
    yield from (_try_bandwidth(node, key) for node in nodes)  # one at a time, as they share the head node's link


def _judge_show(name: str, seen: Answer) -> Finding:
    if seen.get("path") != "multicast":  # a show may choose TCP, as for a lone node
        return Finding(name, "multicast", Verdict.UNTESTED, "the show does not multicast to it; test between shows")
    if seen["loss"] >= NOTABLE_LOSS:
        advice = "try another cable or switch port, and turn the switch's storm control off"
        return Finding(name, "multicast", Verdict.WARNING, f"it misses {seen['loss']:.1%} of the datagrams", advice)
    return Finding(name, "multicast", Verdict.OK, "it arrives")


def _try_multicast(wall: Wall, nodes: list[Node], key: bytes) -> list[Finding]:
    """Begins a show, and hangs up before its first frame."""
    stream = StreamKey.generate()
    endpoints = [Endpoint(*Target.of(node), wall.layout(node, Fit.CONTAIN).to_json()) for node in nodes]
    lines = dial_all(endpoints, key, stream, _PATIENCE_SECONDS)
    with ExitStack() as sockets:
        for line in lines:
            sockets.enter_context(line.connection)
        reach = probe_nodes(lines, stream, _PATIENCE_SECONDS, Network(wall.interface, *(wall.group or ())))
        if reach.transmitter:
            reach.transmitter.socket.close()
    advice = (
        f"let UDP port {(wall.group and wall.group.port) or DEFAULT_PORT} through its firewall, and turn the "
        "switch's IGMP snooping off or its querier on; or set GLWALL_MULTICAST=off to do without"
    )
    return [
        Finding(node.name, "multicast", Verdict.FAULT, f"{reach.deaf[node.name]}, so shows fall back to TCP", advice)
        if node.name in reach.deaf
        else Finding(node.name, "multicast", Verdict.OK, "it arrives")
        for node in nodes
    ]


def _try_bandwidth(node: Node, key: bytes) -> Finding:
    """Times ever larger inquiries. The best counts, since a busy machine can only make one slower."""
    megabits = 0.0
    try:
        for ballast in _BALLASTS:
            start = time.perf_counter()
            ask(Target.of(node), key, ballast=ballast)
            seconds = time.perf_counter() - start
            megabits = max(megabits, 8e-6 * ballast / seconds)
            if seconds > _LONG_ENOUGH_SECONDS:
                break
    except Trouble as trouble:
        if not megabits:
            return finding_of(node.name, "bandwidth", Trouble(f"the test failed: {trouble.cause}", _LINK_ADVICE))
    detail = f"{megabits:.0f} Mbit/s from the head node"
    if megabits >= GOOD_BANDWIDTH:
        return Finding(node.name, "bandwidth", Verdict.OK, f"at least {detail}")
    verdict = Verdict.FAULT if megabits < LEAST_BANDWIDTH else Verdict.WARNING
    return Finding(node.name, "bandwidth", verdict, f"only {detail}", _LINK_ADVICE)
