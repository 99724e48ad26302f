"""`glwall run`."""

from __future__ import annotations

import os
from argparse import Namespace
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from glwall.capture.errors import LaunchError
from glwall.capture.link import LinkError
from glwall.capture.show import Show
from glwall.cli.messages import refusing, report
from glwall.cli.switches import Switches, read_switches
from glwall.protocol.endpoint import ConnectError, Endpoint, Multicast, Network
from glwall.protocol.head import Head
from glwall.protocol.keys import KeyFileError, load_key
from glwall.protocol.packing import Codec, CodecUnavailable, Delta
from glwall.wall.geometry import Fit, NodeLayout, Sharpness

if TYPE_CHECKING:
    from glwall.wall.wall import Wall


def main(options: Namespace) -> int:
    switches = read_switches(os.environ)
    local = options.local or options.wall is None
    sharpness = Sharpness(switches.sharp)
    wall, layouts = None, {"local": NodeLayout(sharpness=sharpness)}
    if options.wall is not None:
        from glwall.cli.walls import open_wall

        wall = open_wall(options.wall, switches, local)
        layouts = {node.name: wall.layout(node, Fit(switches.fit), sharpness) for node in wall.nodes}
        for warning in wall.warnings():
            report(warning)
    show = Show(
        options.program,
        layouts,
        report,
        delta=Delta(switches.delta),
        codec=Codec(switches.compress),
        verify=switches.verify == "on",
        preview=switches.preview == "on",
        title=switches.window,
        frames=options.frames,
        screenshot=options.screenshot,
        stats=options.stats,
    )
    with refusing(LaunchError, LinkError, ConnectError, KeyFileError, CodecUnavailable), ExitStack() as stack:
        show.check(opens_windows_here=local and not options.headless)
        texts = {name: layout.to_json() for name, layout in layouts.items()}
        if wall and not local:
            head = _connect(wall, texts, switches)
        else:
            from glwall.renderer.local import LocalNodes

            nodes = stack.enter_context(LocalNodes(texts, headless=options.headless))
            multicast = Multicast(switches.multicast)
            head = Head(nodes.endpoints, nodes.key, multicast=multicast, sync=switches.sync, report=report)
        with closing(head):
            return show.run(head)


def _connect(wall: Wall, layouts: dict[str, str], switches: Switches) -> Head:
    endpoints = [Endpoint(node.name, node.host, node.port, layouts[node.name]) for node in wall.nodes]
    multicast, network = Multicast(switches.multicast), Network(wall.interface, *(wall.group or ()))
    return Head(endpoints, load_key(), multicast=multicast, network=network, sync=switches.sync, report=report)
