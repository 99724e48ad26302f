"""`glwall run --parts`: what every rank's launcher does in the place of cli/launch.py."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from glwall.capture.errors import LaunchError
from glwall.capture.launcher.narration import Narration
from glwall.capture.launcher.options import ShowOptions
from glwall.capture.ring.reader import RingError
from glwall.cli.launch import connect
from glwall.cli.messages import MISUSED, Refusal, refusing, report
from glwall.cli.outputs import check_show_outputs
from glwall.cli.placing import make_card
from glwall.cli.switches import Switches, idle_without_wall, read_switches
from glwall.parts.control_links import LOOPBACK, assemble
from glwall.parts.coordinator import Coordinator
from glwall.parts.rank_client import RankClient
from glwall.parts.rank_sink import RENDERER
from glwall.parts.run_settings import RunSettings, blend_order
from glwall.parts.show import PartShow
from glwall.parts.startup.binding import binding_advice, unbind
from glwall.parts.startup.pmi_client import connect_pmi
from glwall.parts.startup.pmi_relay import relaying
from glwall.parts.wall_edits import WallEditNotice
from glwall.protocol.codec.packing import Delta
from glwall.protocol.crypto.keys import KeyFileError
from glwall.protocol.files import WriteError
from glwall.protocol.wire.endpoint import ConnectError
from glwall.renderer.daemon.local import LocalNodes
from glwall.wall.layout.geometry import NodeLayout, Sharpness

_REFUSALS = (Refusal, LaunchError, RingError, ConnectError, KeyFileError, WriteError)


def run_parts(options: Namespace, command: Sequence[str], name: str | Sequence[str]) -> int:
    unbind()
    with refusing(LaunchError):
        pmi = connect_pmi()
        client = RankClient(assemble(pmi), report)
    if client.coordinator and (advice := binding_advice()):
        report(advice)
    with ExitStack() as stack:
        if pmi:
            stack.enter_context(relaying(pmi))
        try:
            status = _run(stack, client, options, command, name)
        except _REFUSALS as error:
            status = getattr(error, "status", 1)
            client.fail(str(error), status)
            client.wait_for(lambda: client.is_dismissed)
        if client.coordinator:
            client.coordinator.dismiss()
        return status


def _run(
    stack: ExitStack,
    client: RankClient,
    options: Namespace,
    command: Sequence[str],
    name: str | Sequence[str],
) -> int:
    # The rank's renderer draws the part, so a preview would draw it a second time.
    preview = os.environ.get("GLWALL_PREVIEW", "").strip().lower() == "on"
    switches = read_switches(os.environ)
    if switches.verify == "on" or getattr(options, "record", None):
        wish = "GLWALL_VERIFY=on" if switches.verify == "on" else "--record"
        raise Refusal(f"{wish} cannot be combined with --parts, where no one process has the whole picture", MISUSED)
    local = stack.enter_context(LocalNodes({RENDERER: ""}, headless=True))
    show = ShowOptions(
        command,
        {RENDERER: NodeLayout()},
        client.notice,
        delta=Delta(switches.delta),
        preview=preview,
        title=switches.window,
        own_children=local.pids,
    )
    if client.coordinator:
        show = replace(
            show,
            report=client.coordinator.say,
            frames=options.frames,
            screenshot=options.screenshot,
            stats=options.stats,
        )
        show = _open_wall(stack, client.coordinator, show, options, switches, name)
    else:
        show.check(opens_windows_here=False)
    client.wait_for(lambda: client.settings)
    if (settings := client.settings) is None:
        return client.status or 1
    if not client.coordinator:
        show = replace(show, layouts={RENDERER: NodeLayout.from_json(settings.layout)})
    return PartShow(show, client, settings).run(local.endpoints[0]._replace(layout=settings.layout), local.key)


def _open_wall(
    stack: ExitStack,
    coordinator: Coordinator,
    show: ShowOptions,
    options: Namespace,
    switches: Switches,
    name: str | Sequence[str],
) -> ShowOptions:
    order = blend_order(getattr(options, "order", None), coordinator.rank_count)
    is_local = options.local or options.wall is None
    show = replace(show, layouts={"local": NodeLayout(sharpness=Sharpness(switches.sharp))})
    wall = None
    if options.wall is not None:
        from glwall.capture.services.from_wall import room_services
        from glwall.cli.wall_source import WallSource

        source = WallSource(options.wall, switches, is_local, name, options.at)
        wall = replace(source.wall, helper_nodes=())  # the nodes draw nothing that a helper could share
        for warning in wall.warnings():
            report(warning)
        services = [*room_services(wall), WallEditNotice([wall.path, *wall.files])]
        show = replace(show, layouts=source.layouts(wall), services=services)
    else:
        for warning in idle_without_wall(switches):
            report(warning)
    check_show_outputs(options, show.command, wall)
    show.check(opens_windows_here=is_local and not options.headless)
    card = make_card(options, name)
    if wall and not is_local:
        head = connect(wall, show.layouts, switches, card, options.require_all, options.quiet)
        hosts = {node.name: node.host for node in wall.nodes}
    else:
        texts = {node: layout.to_json() for node, layout in show.layouts.items()}
        nodes = stack.enter_context(LocalNodes(texts, headless=options.headless))
        renderer = show.own_children
        show = replace(show, own_children=lambda: [*nodes.pids(), *renderer()])
        head = connect(nodes, show.layouts, switches, card, require_all=True, is_quiet=options.quiet)
        hosts = dict.fromkeys(texts, LOOPBACK)
    stack.enter_context(closing(head))
    if not options.quiet:
        show = replace(show, services=[*show.services, Narration(show.name, lambda: head.wire_bytes)])
    is_chain = getattr(options, "compositing", None) == "chain"
    settings = RunSettings.make(show.layouts.values(), options.parts == "blend", is_chain, order, options.frames)
    coordinator.begin(settings, head, show.layouts, hosts)
    return show
