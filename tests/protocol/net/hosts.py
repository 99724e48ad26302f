"""A head node and a display node with real sockets and no GL, to run on a test LAN.

The node "draws" by hashing what it gets, and its one picture is the hash.
"""

import argparse
import hashlib
import json
import random
import socket
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from glwall.protocol.net import igmp
from glwall.protocol.net.acceptor import show_acceptor
from glwall.protocol.net.head import Head
from glwall.protocol.net.node import Node
from glwall.protocol.net.udp import RECEIVE_BUFFER
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.wire.blocks import BARRIER
from glwall.protocol.wire.endpoint import DEFAULT_PORT, ConnectError, Endpoint, Multicast, Network, PeerError

KEY = bytes(range(32))


def run_node(options: argparse.Namespace) -> None:
    if options.renewal:
        igmp.RENEWAL_SECONDS = options.renewal
    acceptor = show_acceptor(socket.create_server(("", options.port)), KEY, options.name, print)
    while not (accepted_connections := acceptor.pump(1.0)):
        pass
    digest = hashlib.sha1()
    with closing(Node(accepted_connections[0], options.buffer)) as node, suppress(PeerError):
        node.welcome(Capabilities({"gl": (2, 1)}, {"gl": frozenset()}, {}, {}, "none"), ["off"])
        receiver = node.receiver
        while True:
            if message := node.take_message():
                digest.update(message.payload)
                if receiver.drawn == 1:
                    time.sleep(options.stall)
                node.report_drawn()
                while message.flags & BARRIER and receiver.released < receiver.drawn:
                    node.pump(block=True)
            elif receiver.pictures_wanted:
                node.send_pictures([((0, 0, 6, 1), digest.digest()[:18])])
            node.pump(block=not receiver.messages and not receiver.pictures_wanted)
    print(json.dumps({"peak_bytes": peak_bytes(), "cpu": time.process_time()}))


def run_head(options: argparse.Namespace) -> None:
    """Prints "halfway" in mid-show; with --pause, then waits for a line of input."""
    reports: list[str] = []
    places = {address: address.partition(":") for address in options.addresses}
    endpoints = [Endpoint(name, host, int(port or DEFAULT_PORT), "") for name, (host, _, port) in places.items()]
    try:
        head = Head(
            endpoints,
            KEY,
            multicast=options.multicast,
            network=Network(group=options.group),
            sync=options.sync,
            report=reports.append,
        )
    except ConnectError as error:
        sys.exit(str(error))
    noise, digest = random.Random(options.addresses[0]).randbytes(options.size + 256), hashlib.sha1()
    began, cpu, rate, waited = time.monotonic(), time.process_time(), None, 0.0
    for frame in range(options.frames):
        if options.pause and frame == options.frames // 2:
            print("halfway", flush=True)
            input()
        if options.announce and frame % options.announce == 0:
            print(frame, flush=True)
        while not head.can_send():
            head.pump(head.timeout())
        payload = noise[frame % 256 :][: options.size]
        digest.update(payload)
        head.send(0, payload, show=True)
        rate, wait = head.take_link_report()
        waited += wait
        time.sleep(options.interval)
        head.pump()
    pictures = head.pictures()
    result = {
        "exact": [name for name, (picture,) in pictures.items() if picture.rgb == digest.digest()[:18]],
        "reports": reports,
        "nodes": head.figures(is_final=True)["nodes"],
        "datagram_bytes": head.figures()["datagram_bytes"],
        "round_trips": head.round_trips,
        "wire_bytes": head.wire_bytes,
        "link_rate": rate,
        "waited": waited,
        "seconds": time.monotonic() - began,
        "cpu": time.process_time() - cpu,
        "peak_bytes": peak_bytes(),
    }
    head.close()
    print(json.dumps(result))


def peak_bytes() -> int:
    with Path("/proc/self/status").open() as status:
        return next(int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    roles = parser.add_subparsers(required=True)
    role = roles.add_parser("node")
    role.set_defaults(run=run_node)
    role.add_argument("name")
    role.add_argument("--port", type=int, default=DEFAULT_PORT)
    role.add_argument("--buffer", type=int, default=RECEIVE_BUFFER)
    role.add_argument("--renewal", type=float, help="seconds, for a switch whose timers are shortened too")
    role.add_argument("--stall", type=float, default=0.0, help="seconds that the second frame takes")
    role = roles.add_parser("head")
    role.set_defaults(run=run_head)
    role.add_argument("addresses", nargs="+")
    role.add_argument("--multicast", type=Multicast, default=Multicast.AUTO)
    role.add_argument("--group")
    role.add_argument("--sync", type=int, default=1)
    role.add_argument("--frames", type=int, default=50)
    role.add_argument("--size", type=int, default=80_000)
    role.add_argument("--interval", type=float, default=0.0)
    role.add_argument("--announce", type=int, metavar="N", help="print the number of every Nth frame")
    role.add_argument("--pause", action="store_true")
    arguments = parser.parse_args()
    arguments.run(arguments)
