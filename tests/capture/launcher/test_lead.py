"""How far a real program gets ahead of a wall that is slower than it."""

import subprocess
import sys
from pathlib import Path

import pytest

from glwall.protocol.crypto.keys import generate_key, save_key
from tests.support.grids import Grid
from tests.support.scenes import GLWALL

ROOT = Path(__file__).parents[3]
FRAMES = 30

# Draws a frame only when the next two have come, and the program has returned from the swap of the first of those.
SLOW_NODE = """
import mmap, socket, sys, time
from contextlib import suppress
from glwall.protocol.codec.packing import available_codecs
from glwall.protocol.crypto.keys import load_key
from glwall.protocol.net.acceptor import show_acceptor
from glwall.protocol.net.node import Node
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.wire.blocks import BARRIER, PRESENT
from glwall.protocol.wire.endpoint import DEFAULT_PORT, PeerError

name, path, frames = sys.argv[1], sys.argv[2], int(sys.argv[3])
file = open(path, "r+b")
counters = memoryview(mmap.mmap(file.fileno(), 0)).cast("i")
acceptor = show_acceptor(socket.create_server(("", DEFAULT_PORT)), load_key(), name, print)
while not (accepted := acceptor.pump(1.0)):
    pass
node, drawn = Node(accepted[0]), 0
node.welcome(Capabilities({"gl": (2, 1)}, {"gl": frozenset()}, {}, {}, "none"), available_codecs())
receiver = node.receiver
with suppress(PeerError):
    while True:
        while not (message := node.take_message()):
            node.pump(block=not drawn)
        if message.flags & PRESENT:
            drawn += 1
            while name == "node1" and (
                counters[0] < min(drawn + 1, frames)
                or sum(each.flags & PRESENT for each in list(receiver.messages)) < min(2, frames - drawn)
            ):
                node.pump(block=False)
                time.sleep(0.001)
            if name == "node1":
                counters[1] = drawn
        node.report_drawn()
        while message.flags & BARRIER and receiver.released < receiver.drawn:
            node.pump(block=True)
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path, source = tmp_path_factory.mktemp("lead") / "program", Path(__file__).with_name("counting_frames.c")
    subprocess.run(["cc", "-I", ROOT, source, "-o", path, "-lGL", "-lX11"], check=True)
    return path


@pytest.mark.parametrize(("nodes", "sync", "size"), [(1, "1", 0), (1, "1", 3 << 20), (2, "1", 0), (2, "0", 0)])
def test_at_most_two_frames_lie_between_the_program_and_the_wall(
    lan, spawn, desktop, program, tmp_path, nodes, sync, size
):
    net = lan(nodes)
    wall = Grid((40, 30), (0, 0), tuple(((column, 0),) for column in range(nodes))).write(tmp_path)
    (counters := tmp_path / "counters").write_bytes(bytes(8))
    key = save_key(generate_key(), tmp_path / "key")
    environment = desktop.environment(GLWALL_KEY_FILE=str(key), GLWALL_SYNC=sync)
    for host in range(1, nodes + 1):
        spawn(net.command(host, sys.executable, "-c", SLOW_NODE, f"node{host}", counters, str(FRAMES)), env=environment)
    command = GLWALL, "run", "--require-all", "--wall", wall, "--", program, counters, str(FRAMES), str(size)
    assert subprocess.check_output(net.command(0, *command), env=environment, text=True) == "2\n"
