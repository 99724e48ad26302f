"""`glwall run`."""

from __future__ import annotations

import os
from argparse import REMAINDER, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glwall.cli.messages import MISUSED, Refusal, report
from glwall.cli.options import declare_show
from glwall.cli.outputs import check_show_outputs
from glwall.cli.switches import idle_without_wall, read_switches
from glwall.cli.wall_choice import find_wall
from glwall.renderer.daemon.local import LocalNodes
from glwall.wall.layout.geometry import NodeLayout, Sharpness

if TYPE_CHECKING:
    from glwall.wall.wall import Wall


def _is_wall_file(word: str, rest: Sequence[str]) -> bool:
    """A program may be named without `--` too, and may have a `--` of its own."""
    return word.lower().endswith(".toml") or (
        "--" in rest and os.access(word, os.R_OK) and not os.access(word, os.X_OK)
    )


class _TakeProgram(Action):
    def __call__(self, parser: ArgumentParser, options: Namespace, words: Any, _: str | None = None) -> None:
        if words and _is_wall_file(words[0], words[1:]) and not options.wall_file:
            options.wall_file = Path(words[0])
            parser.parse_args(words[1:], options)  # more options may follow it
            return
        options.program = words[1:] if words[:1] == ["--"] else words
        if not options.program:
            parser.error("name the program to run, as in: glwall run -- glxgears")


def declare(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [WALL] [OPTION...] -- PROGRAM [ARG...]"
    parser.set_defaults(wall_file=None)
    declare_show(parser)
    parser.add_argument("--record", type=Path, metavar="FILE", help="save the stream, for `play` and `analyse`")
    _declare_parts(parser)
    parser.add_argument(
        "program", nargs=REMAINDER, action=_TakeProgram, metavar="PROGRAM", help="the program and its arguments"
    )


def _declare_parts(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--parts", choices=("depth", "blend"), help="under mpirun or srun: merge the ranks' pictures, in this way")
    add("--compositing", choices=("direct", "chain"), help="how the parts reach the nodes (default: direct)")
    add("--order", type=_ranks, metavar="RANK,...", help="for --parts blend: back to front (default: 0,1,...)")


def _ranks(text: str) -> list[int]:
    if not all(word.strip().isdecimal() for word in text.split(",")):
        raise ArgumentTypeError(f"must be ranks with commas between them, as in 2,0,1, not {text!r}")
    return [int(word) for word in text.split(",")]


def main(options: Namespace) -> int:
    return run_show(options, options.program)


def run_show(options: Namespace, command: Sequence[str], name: str | Sequence[str] | None = None) -> int:
    """`options` are those of `declare_show`. `name` picks the program's profile, if `command` is not the program."""
    given = options.wall, getattr(options, "wall_file", None)
    if options.no_wall and any(given):
        raise Refusal("--no-wall cannot be combined with a wall file", MISUSED)
    options = Namespace(**vars(options) | {"wall": None if options.no_wall else find_wall(*given)})
    if options.at and options.wall is None:
        raise Refusal("--at needs a wall file", MISUSED)
    parts = getattr(options, "parts", None)
    if getattr(options, "order", None) and parts != "blend":
        raise Refusal("--order needs --parts blend", MISUSED)
    if parts:
        if (show := read_switches(os.environ).show) != "window":
            raise Refusal(f"GLWALL_SHOW={show} cannot be combined with --parts, which shows GL alone", MISUSED)
        from glwall.cli.parts import run_parts

        return run_parts(options, command, name or command)
    if getattr(options, "compositing", None):
        raise Refusal("--compositing needs --parts", MISUSED)
    switches = read_switches(os.environ)
    local = options.local or options.wall is None
    source, layouts = (
        None,
        {"local": NodeLayout(sharpness=Sharpness(switches.sharp), finds_view=switches.show == "view")},
    )
    if options.wall is not None:
        from glwall.cli.wall_source import WallSource

        source = WallSource(options.wall, switches, local, name or command, options.at)
        layouts = source.layouts(source.wall)
        for warning in source.wall.warnings():
            report(warning)
    else:
        for warning in idle_without_wall(switches):
            report(warning)
    check_show_outputs(options, command, source.wall if source else None)
    with ExitStack() as stack:
        nodes: Wall | LocalNodes
        if source is not None and not local:
            nodes = source.wall
        else:
            texts = {node: layout.to_json() for node, layout in layouts.items()}
            nodes = stack.enter_context(LocalNodes(texts, headless=options.headless))
        from glwall.cli.launch import launch  # loads while the local nodes start

        return launch(Namespace(**vars(options) | {"program": command}), switches, layouts, nodes, source)
