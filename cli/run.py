"""`glwall run`."""

import os
from argparse import Namespace
from contextlib import nullcontext

from glwall.cli.messages import report
from glwall.cli.switches import read_switches
from glwall.renderer.local import LocalNodes
from glwall.wall.geometry import Fit, NodeLayout, Sharpness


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
    texts = {name: layout.to_json() for name, layout in layouts.items()}
    with nullcontext(wall) if wall and not local else LocalNodes(texts, headless=options.headless) as nodes:
        from glwall.cli.launch import launch  # loads while the local nodes start

        return launch(options, switches, layouts, nodes)
