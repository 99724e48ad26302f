"""`glwall run`."""

import os
from argparse import REMAINDER, Action, ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from glwall.cli.messages import report
from glwall.cli.options import declare_show
from glwall.cli.switches import read_switches
from glwall.renderer.local import LocalNodes
from glwall.wall.geometry import Fit, NodeLayout, Sharpness


class _TakeProgram(Action):
    def __call__(self, parser: ArgumentParser, options: Namespace, words: Any, _: str | None = None) -> None:
        options.program = words[1:] if words[:1] == ["--"] else words
        if not options.program:
            parser.error("name the program to run, as in: glwall run -- glxgears")


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTION...] -- PROGRAM [ARG...]"
    declare_show(parser)
    parser.add_argument("--record", type=Path, metavar="FILE", help="save the stream, for `play` and `analyse`")
    parser.add_argument(
        "program", nargs=REMAINDER, action=_TakeProgram, metavar="PROGRAM", help="the program and its arguments"
    )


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
