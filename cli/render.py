"""`glwall render`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from glwall.cli.messages import MISUSED, refusing, report
from glwall.cli.switches import read_switches
from glwall.cli.walls import open_wall
from glwall.protocol.endpoint import Endpoint
from glwall.protocol.keys import KeyFileError, load_key
from glwall.renderer.daemon import DaemonError, serve
from glwall.wall.geometry import Fit
from glwall.wall.problems import WallError


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--wall", type=Path, required=True, metavar="FILE", help="the wall file")
    parser.add_argument("--node", required=True, metavar="NAME", help="this node's name in it")
    parser.add_argument("--headless", action="store_true", help="open no windows")


def main(options: Namespace) -> int:
    switches = read_switches(os.environ)
    wall = open_wall(options.wall, switches, files=False)
    with refusing(WallError, status=MISUSED):
        node = wall.node(options.node)
    layout = wall.layout(node, Fit(switches.fit))
    endpoint = Endpoint(node.name, node.host, node.port, layout.to_json())
    with refusing(KeyFileError, DaemonError):
        serve(endpoint, load_key(report=report), headless=options.headless or not node.screens, report=report)
    return 0
