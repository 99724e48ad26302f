"""The second half of `glwall run`: connects to the nodes and runs the show."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING

from glwall.capture.errors import LaunchError
from glwall.capture.link import LinkError
from glwall.capture.show import Show
from glwall.cli.messages import refusing, report
from glwall.cli.switches import Switches
from glwall.protocol.endpoint import ConnectError, Endpoint, Multicast, Network
from glwall.protocol.head import Head
from glwall.protocol.keys import KeyFileError, load_key
from glwall.protocol.packing import Codec, CodecUnavailable, Delta
from glwall.renderer.local import LocalNodes
from glwall.wall.geometry import NodeLayout

if TYPE_CHECKING:
    from glwall.wall.wall import Wall


def launch(options: Namespace, switches: Switches, layouts: Mapping[str, NodeLayout], nodes: Wall | LocalNodes) -> int:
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
    with refusing(LaunchError, LinkError, ConnectError, KeyFileError, CodecUnavailable):
        show.check(opens_windows_here=isinstance(nodes, LocalNodes) and not options.headless)
        with closing(_connect(nodes, layouts, switches)) as head:
            return show.run(head)


def _connect(nodes: Wall | LocalNodes, layouts: Mapping[str, NodeLayout], switches: Switches) -> Head:
    if isinstance(nodes, LocalNodes):
        endpoints, key, network = nodes.endpoints, nodes.key, Network()
    else:
        endpoints = [Endpoint(node.name, node.host, node.port, layouts[node.name].to_json()) for node in nodes.nodes]
        key, network = load_key(), Network(nodes.interface, *(nodes.group or ()))
    multicast = Multicast(switches.multicast)
    return Head(endpoints, key, multicast=multicast, network=network, sync=switches.sync, report=report)
