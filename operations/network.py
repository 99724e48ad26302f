"""Tests multicast and bandwidth through the daemons, on the ports that a show uses."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing

from glwall.operations.asking import Answer, Target, ask
from glwall.operations.findings import Finding, Verdict, finding_of
from glwall.operations.trouble import Trouble
from glwall.protocol.endpoint import DEFAULT_PORT, ConnectError, Endpoint, Network
from glwall.protocol.head import Head
from glwall.wall.geometry import Fit
from glwall.wall.wall import Node, Wall

# In Mbit/s. A link that has fallen back to 100 falls below the first, and one at 10 below the second.
GOOD_BANDWIDTH, LEAST_BANDWIDTH = 150, 15
NOTABLE_LOSS = 0.01

_BALLASTS = (1 << 18, 1 << 21, 1 << 23)
_LONG_ENOUGH_SECONDS = 0.5
_LINK_ADVICE = "see with `ethtool` whether both ends run at 1000 Mbit/s or more; try another cable or switch port"


def examine_network(wall: Wall, answers: Mapping[str, Answer], key: bytes, wants_multicast: bool) -> Iterator[Finding]:
    """While any node has a show, its figures are read in place of tests."""
    nodes = [node for node in wall.all_nodes if node.name in answers]
    shows = [answer["show"] for answer in answers.values() if answer["show"]]
    if shows:
        seen = {name: row for show in shows for name, row in (show["figures"] or {}).get("nodes", {}).items()}
    else:
        try:
            seen = _try_multicast(wall, [node for node in nodes if node.screens], key) if wants_multicast else {}
        except ConnectError as error:
            seen = {}
            yield Finding(
                None, "multicast", Verdict.FAULT, f"a show cannot start: {'; '.join(str(error).splitlines())}"
            )
    for node in nodes:
        yield _judge_multicast(wall, node.name, seen.get(node.name, {}), is_live=bool(shows))
        if shows:
            yield Finding(node.name, "bandwidth", Verdict.UNTESTED, "the test would disturb the show")
        else:
            yield _try_bandwidth(node, key)  # one at a time, as they share the head node's link


def _try_multicast(wall: Wall, nodes: list[Node], key: bytes) -> dict[str, Answer]:
    """Begins a show, and ends it before its first frame."""
    if not nodes:
        return {}
    endpoints = [Endpoint(*Target.of(node), wall.layout(node, Fit.CONTAIN).to_json()) for node in nodes]
    with closing(
        Head(endpoints, key, network=Network(wall.interface, *(wall.group or ())), report=lambda _: None)
    ) as head:
        seen: dict[str, Answer] = head.figures()["nodes"]
    return seen


def _judge_multicast(wall: Wall, name: str, seen: Answer, is_live: bool) -> Finding:
    if seen.get("path") == "tcp":
        advice = (
            f"let UDP port {(wall.group and wall.group.port) or DEFAULT_PORT} through its firewall, and turn the "
            "switch's IGMP snooping off or its querier on; or set GLWALL_MULTICAST=off to do without"
        )
        if is_live:  # whoever runs the show may have chosen that
            return Finding(name, "multicast", Verdict.WARNING, "the show reaches it by TCP", advice)
        return Finding(name, "multicast", Verdict.FAULT, "it does not arrive, so shows fall back to TCP", advice)
    if seen.get("path") is None:
        return Finding(name, "multicast", Verdict.UNTESTED, "nothing was multicast to it")
    if (seen["loss"] or 0) >= NOTABLE_LOSS:
        advice = "try another cable or switch port, and turn the switch's storm control off"
        return Finding(name, "multicast", Verdict.WARNING, f"it misses {seen['loss']:.1%} of the datagrams", advice)
    return Finding(name, "multicast", Verdict.OK, "it arrives")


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
