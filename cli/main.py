"""The `glwall` command. Each subcommand is a module, imported only when it is asked for."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from glwall.cli.messages import Refusal, report
from glwall.cli.switches import CHOICES, ignored_variables

_SWITCHES = "\n".join(
    [
        "switches, as environment variables (the default comes first):",
        *(f"  {name:<19}{', '.join(values)}" for name, values in CHOICES.items()),
        f"  {'GLWALL_SYNC':<19}1, N, 0: a swap barrier every N frames, or none",
        f"  {'GLWALL_WINDOW':<19}text: show only a window whose title contains it",
        f"  {'GLWALL_KEY_FILE':<19}the key, in place of $XDG_CONFIG_HOME/glwall/key",
    ]
)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    for warning in ignored_variables(os.environ):
        report(warning)
    try:
        status: int = importlib.import_module(f"glwall.cli.{options.command}").main(options)
    except Refusal as refusal:
        report(str(refusal))
        return refusal.status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="glwall", description="Runs an unmodified OpenGL program on a display wall.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    run = command("run", "run a program on a wall")
    run.usage = "%(prog)s [OPTION...] -- PROGRAM [ARG...]"
    run.epilog, run.formatter_class = _SWITCHES, argparse.RawDescriptionHelpFormatter
    run.add_argument("--wall", type=Path, metavar="FILE", help="the wall (default: the program's window, cut 2x2)")
    run.add_argument("--local", action="store_true", help="start the wall's nodes on this machine")
    run.add_argument("--headless", action="store_true", help="open no windows for local nodes")
    run.add_argument("--frames", type=_positive, metavar="N", help="stop the program after N frames")
    run.add_argument("--screenshot", type=Path, metavar="FILE.png", help="save the last frame that the wall showed")
    run.add_argument("--stats", type=Path, metavar="FILE.json", help="save counts of frames, calls and bytes")
    run.add_argument("program", nargs=argparse.REMAINDER, metavar="PROGRAM", help="the program and its arguments")

    render = command("render", "serve one node of a wall, show after show")
    render.add_argument("--wall", type=Path, required=True, metavar="FILE", help="the wall file")
    render.add_argument("--node", required=True, metavar="NAME", help="this node's name in it")
    render.add_argument("--headless", action="store_true", help="open no windows")

    check = command("check", "validate a wall file and describe its wall")
    check.add_argument("wall", type=Path, metavar="FILE", help="the wall file")
    check.add_argument("--json", action="store_true", help="describe it as JSON")
    check.add_argument("--picture", type=Path, metavar="FILE.png", help="draw its layout")

    keygen = command("keygen", "make the key that the head node and the display nodes share")
    keygen.add_argument("--force", action="store_true", help="replace an existing key")

    options = parser.parse_args(arguments)
    if options.command == "run":
        if options.program[:1] == ["--"]:
            del options.program[0]
        if not options.program:
            run.error("name the program to run, as in: glwall run -- glxgears")
    return options


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


class _ShowVersion(argparse.Action):
    """Unlike argparse's own, this looks the version up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"glwall {version('glwall')}")
        parser.exit()
