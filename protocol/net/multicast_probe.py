"""Finds out which nodes multicast reaches, and which with jumbo frames. Switches and firewalls often drop either."""

import fcntl
import ipaddress
import json
import select
import socket
from collections import Counter
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from glwall.protocol.net import tcp
from glwall.protocol.net.connect import Connection
from glwall.protocol.net.udp import Transmitter
from glwall.protocol.wire.blocks import StreamKey
from glwall.protocol.wire.datagrams import LARGEST_DATAGRAM, PLAIN_DATAGRAM, SMALLEST_DATAGRAM
from glwall.protocol.wire.endpoint import ConnectError, Network, PeerError
from glwall.protocol.wire.greetings import probes
from glwall.protocol.wire.messages import Kind, read_text

_LARGEST_WINDOW = 4 << 20
_FIRST_PAUSE_SECONDS = 0.002
_LONGEST_PAUSE_SECONDS = 0.05
_SMALLEST_JUMBO_MTU = 2000
_IP_MTU = 14
_SIOCGIFADDR = 0x8915
_IP_AND_UDP_HEADERS = 28


class Reach(NamedTuple):
    transmitter: Transmitter | None  # None if the head node cannot multicast
    deaf: dict[str, str]  # why, by node
    jumbo: set[str]  # the nodes that hear jumbo frames
    bytes_sent: int


def probe_nodes(nodes: Sequence[Connection], stream: StreamKey, patience: float, network: Network) -> Reach:
    try:
        transmitter = open_transmitter(nodes, network)
    except OSError as error:
        return Reach(None, {node.name: f"the head node cannot multicast: {error.strerror}" for node in nodes}, set(), 0)
    try:
        return find_reach(nodes, transmitter, stream, monotonic() + patience)
    except BaseException:
        transmitter.socket.close()
        raise


def open_transmitter(nodes: Sequence[Connection], network: Network) -> Transmitter:
    """Multicast leaves by one interface: unless the wall file names it, the one that leads to most nodes."""
    sources = Counter(node.connection.getsockname()[0] for node in nodes)
    source = max(sources, key=lambda address: (not ipaddress.ip_address(address).is_loopback, sources[address]))
    if network.interface is not None:
        source = _address_of(network.interface)
    mtu = min(node.connection.getsockopt(socket.IPPROTO_IP, _IP_MTU) for node in nodes)
    datagram_bytes = max(SMALLEST_DATAGRAM, min(PLAIN_DATAGRAM, mtu - _IP_AND_UDP_HEADERS))
    jumbo_bytes = min(LARGEST_DATAGRAM, mtu - _IP_AND_UDP_HEADERS) if mtu >= _SMALLEST_JUMBO_MTU else 0
    window = min(_LARGEST_WINDOW, *(node.welcome.receive_buffer for node in nodes))
    return Transmitter(source, datagram_bytes, jumbo_bytes, window, network.group, network.port)


def _address_of(interface: str) -> str:
    with socket.socket(type=socket.SOCK_DGRAM) as query:
        try:
            return socket.inet_ntoa(fcntl.ioctl(query, _SIOCGIFADDR, interface.encode().ljust(256, b"\0"))[20:24])
        except OSError:
            names = ", ".join(name for _, name in socket.if_nameindex())
            cause = f'this machine has no interface "{interface}" with an IPv4 address; it has {names}'
            raise ConnectError(f"network.interface in the wall file: {cause}") from None


def find_reach(nodes: Sequence[Connection], transmitter: Transmitter, stream: StreamKey, deadline: float) -> Reach:
    group = transmitter.group
    datagrams, jumbo = probes(stream, group), set()
    deaf = {node.name: f"nothing sent to {group.address}, UDP port {group.port}, arrives" for node in nodes}
    undecided = {node.connection.fileno(): node for node in nodes}
    buffer = memoryview(bytearray(1 << 16))
    poller = select.poll()
    bytes_sent, pause = 0, _FIRST_PAUSE_SECONDS
    try:
        for node in nodes:
            node.channel.send(Kind.JOIN, json.dumps(group).encode())
            bytes_sent += tcp.write(node.connection, node.channel.outbox)
            poller.register(node.connection, select.POLLIN)
        while undecided and monotonic() < deadline:
            for datagram in datagrams:
                bytes_sent += transmitter.send([datagram])
            for fd, _ in poller.poll(1000 * pause):
                node = undecided[fd]
                for kind, body in node.channel.feed(tcp.read(node.connection, buffer)):
                    if kind == Kind.FAILED:
                        raise PeerError(read_text(body))
                    if kind == Kind.JUMBO_PROBE_OK:
                        jumbo.add(node.name)
                    if kind in (Kind.PROBE_OK, Kind.JUMBO_PROBE_OK, Kind.MULTICAST_FAILED) and fd in undecided:
                        del undecided[fd]
                        poller.unregister(fd)
                        deaf[node.name] = read_text(body)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
    except PeerError as error:
        raise ConnectError(f"node {node.name}: {error}") from error
    return Reach(transmitter, {name: reason for name, reason in deaf.items() if reason}, jumbo, bytes_sent)
