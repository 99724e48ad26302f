"""`glwall render`."""

import os
from argparse import Namespace

from glwall.cli.messages import MISUSED, refusing, report
from glwall.cli.switches import read_switches
from glwall.cli.walls import open_wall
from glwall.protocol.endpoint import Endpoint
from glwall.protocol.keys import KeyFileError, load_key
from glwall.renderer.daemon import DaemonError, serve
from glwall.wall.geometry import Fit
from glwall.wall.problems import WallError


def main(options: Namespace) -> int:
    switches = read_switches(os.environ)
    wall = open_wall(options.wall, switches)
    with refusing(WallError, status=MISUSED):
        node = wall.node(options.node)
    endpoint = Endpoint(node.name, node.host, node.port, wall.layout(node, Fit(switches.fit)).to_json())
    with refusing(KeyFileError, DaemonError):
        serve(endpoint, load_key(), headless=options.headless, report=report)
    return 0
