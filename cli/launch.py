"""The second half of `glwall run`: connects to the nodes and runs the show."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING

from glwall.capture.errors import LaunchError
from glwall.capture.launcher.options import ShowOptions
from glwall.capture.launcher.show import HeadShow
from glwall.capture.layers.choice import Show
from glwall.capture.ring.reader import RingError
from glwall.capture.services.base import Service
from glwall.capture.services.wall_edits import trial_by_daemons
from glwall.capture.services.wall_watch import WallState, WallWatch
from glwall.cli.messages import refusing, report
from glwall.cli.placing import make_card
from glwall.cli.switches import Switches
from glwall.protocol.codec.packing import Codec, CodecUnavailable, Delta
from glwall.protocol.crypto.keys import KeyFileError, load_key
from glwall.protocol.net.head import Head
from glwall.protocol.wire.endpoint import ConnectError, Endpoint, Multicast, Network
from glwall.protocol.wire.show_card import ShowCard
from glwall.renderer.daemon.local import LocalNodes
from glwall.wall.layout.geometry import Fit, NodeLayout, has_stereo, helpers_of

if TYPE_CHECKING:
    from glwall.cli.wall_source import WallSource
    from glwall.wall.wall import Wall


def launch(
    options: Namespace,
    switches: Switches,
    layouts: Mapping[str, NodeLayout],
    nodes: Wall | LocalNodes,
    source: WallSource | None,
) -> int:
    local = nodes if isinstance(nodes, LocalNodes) else None
    card = make_card(options, getattr(options, "plays", None) or options.program)
    services: list[Service] = []
    if source is not None:
        from glwall.capture.services.from_wall import room_services

        services = [*room_services(source.wall), _watch(source, layouts, local, card)]
    show_options = ShowOptions(
        options.program,
        layouts,
        report,
        delta=Delta(switches.delta),
        codec=Codec(switches.compress),
        verify=switches.verify == "on",
        preview=switches.preview == "on",
        title=switches.window,
        show=Show(switches.show),
        frames=options.frames,
        screenshot=options.screenshot,
        stats=options.stats,
        services=services,
        own_children=local.pids if local else tuple,
        record=getattr(options, "record", None),
        is_quiet=options.quiet,
        plays=getattr(options, "plays", None),
    )
    with refusing(LaunchError, RingError, ConnectError, KeyFileError, CodecUnavailable):
        show_options.check(opens_windows_here=local is not None and not options.headless)
        with closing(connect(nodes, layouts, switches, card, options.require_all, options.quiet)) as head:
            return HeadShow(show_options, head).run()


def _network(wall: Wall) -> Network:
    return Network(wall.interface, *(wall.group or ()))


def _endpoints(wall: Wall, layouts: Mapping[str, NodeLayout], card: ShowCard) -> list[Endpoint]:
    return [
        Endpoint(node.name, node.host, node.port, layouts[node.name].to_json(), card)
        for node in wall.all_nodes
        if node.name in layouts
    ]


def _wall_state(wall: Wall, layouts: Mapping[str, NodeLayout], card: ShowCard) -> WallState:
    fixed: dict[str, object] = {"[network]": _network(wall), "[tracking]": wall.tracking}
    if any(node.takes_input for node in wall.nodes):
        fixed["[input]"] = True
    if has_stereo(layouts):
        fixed["stereo"] = True
    if (layout := next(iter(layouts.values()))).fit is Fit.NATIVE:
        fixed["the size of the program's window"] = layout.native_size
    return WallState(dict(layouts), _endpoints(wall, layouts, card), fixed, wall.files)


def _watch(
    source: WallSource, layouts: Mapping[str, NodeLayout], local: LocalNodes | None, card: ShowCard
) -> WallWatch:
    def read() -> WallState:
        wall = source.read_again()
        return _wall_state(wall, source.layouts(wall), card)

    with refusing(KeyFileError):
        trial = local.try_layout if local else trial_by_daemons(load_key())
    state = _wall_state(source.wall, layouts, card)
    return WallWatch(source.path, state, source.read_at_ns, read, local.follow if local else list, trial)


def connect(
    nodes: Wall | LocalNodes,
    layouts: Mapping[str, NodeLayout],
    switches: Switches,
    card: ShowCard,
    require_all: bool,
    is_quiet: bool,
) -> Head:
    if isinstance(nodes, LocalNodes):
        endpoints, key, network, revive = nodes.endpoints, nodes.key, Network(), nodes.revive
    else:
        endpoints, key = _endpoints(nodes, layouts, card), load_key(report=report)
        network, revive = _network(nodes), None
    multicast = Multicast(switches.multicast)
    # A local node that fails will not come later, and a verdict on some of the screens is none.
    require_all = require_all or isinstance(nodes, LocalNodes) or switches.verify == "on"
    return Head(
        endpoints, key, multicast=multicast, network=network, sync=switches.sync, report=report, revive=revive,
        helpers=helpers_of(layouts), require_all=require_all, tells_progress=not is_quiet,
    )  # fmt: skip
