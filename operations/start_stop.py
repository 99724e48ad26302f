"""On the head node: `up` and `down` for one node."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

from glwall.operations.daemon_dir import START_SECONDS
from glwall.operations.errors import Trouble
from glwall.operations.findings import Verdict
from glwall.operations.firewall import control_advice
from glwall.operations.health import DISPLAY_ADVICE
from glwall.operations.monitors import judge_monitors
from glwall.operations.query import QueryTarget, ask
from glwall.operations.ssh import Session
from glwall.operations.versions import require_same_build
from glwall.protocol.crypto.keys import KeyFileError, generate_key, key_path, load_key, save_key
from glwall.protocol.net.inquiry import TRIAL_SECONDS
from glwall.wall.wall import Node, Wall

_STOP_SECONDS = 30.0


def ensure_key(report: Callable[[str], None]) -> bytes:
    if not os.path.lexists(key_path()):
        report(f"made a new key, {save_key(generate_key())}")
    return load_key(report=report)


def daemon_dir_of(wall: Wall, node: Node) -> dict[str, object]:
    return {"wall": f"{socket.gethostname()}:{wall.path.resolve()}", **QueryTarget.of(node)._asdict()}


def bring_up(wall: Wall, node: Node, key: bytes, headless: bool) -> str:
    """Says what it did, or raises Trouble."""
    with Session(node.ssh) as session:
        require_same_build(session.greeting["build"])
        outcome: str = session.ask(
            "start",
            TRIAL_SECONDS + START_SECONDS + _STOP_SECONDS,
            daemon_dir=daemon_dir_of(wall, node),
            key=key.hex(),
            wall_file=wall.path.read_bytes().hex(),
            screens=_screens_of(node),
            monitors=node.monitors,
            headless=headless or node.ssh.headless or not node.screens,
            display=node.ssh.display,
            x_screen=node.x_screen,
        )
    try:
        answer = ask(QueryTarget.of(node), key)
    except Trouble as trouble:
        raise cut_off(node, trouble) from None
    require_same_build(answer["build"])  # as for a daemon that something else has started
    if answer["display_fault"]:
        raise Trouble(answer["display_fault"], DISPLAY_ADVICE)
    if node.screens and not answer["headless"]:
        finding = judge_monitors(wall, node, answer)
        if finding.verdict is Verdict.FAULT:
            raise Trouble(f"its daemon runs, but waits for a monitor: {finding.detail}", finding.advice)
    return outcome


def _screens_of(node: Node) -> object:
    """What a daemon uses of the wall file besides its address: enough for the idle screen. Shows bring the rest."""
    reading_order = sorted(range(len(node.screens)), key=lambda index: (node.screens[index].y, node.screens[index].x))
    outputs = [(output.name, output.resolution, output.rotation, output.stereo) for output in node.outputs]
    return [[screen[2:] for screen in node.screens], reading_order, node.monitors, outputs, node.device]


def bring_down(wall: Wall, node: Node) -> str:
    with Session(node.ssh) as session:
        if session.ask("stop", _STOP_SECONDS, daemon_dir=daemon_dir_of(wall, node)):
            return "stopped"
    with suppress(Trouble, KeyFileError):
        ask(QueryTarget.of(node), load_key())
        return "left running, as `glwall up` did not start it"
    return "not running"


def cut_off(node: Node, silence: Trouble) -> Trouble:
    return Trouble(
        f"its daemon runs, but the head node cannot reach it ({silence.cause})",
        f"{control_advice(node.port)}, and check `address` in the wall file",
    )
