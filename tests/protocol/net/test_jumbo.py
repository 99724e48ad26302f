"""Jumbo frames are used where the whole path has them, and nowhere else."""

import json
import subprocess

import pytest

from tests.protocol.delivery.simulation import Link, Simulation

SIZE, FRAMES = 1_100_000, 10


def play(net, start_nodes, start_head, multicast):
    """Returns the size of the datagrams in use, and the mean size of what the head node has sent."""
    start_nodes(net)
    output, errors = start_head(net, f"--frames {FRAMES} --size {SIZE} --multicast {multicast}").communicate()
    assert output, errors
    result = json.loads(output)
    assert (len(result["exact"]), result["reports"]) == (net.nodes, [])
    assert result["wire_bytes"] < 1.2 * FRAMES * SIZE
    packets = subprocess.check_output(net.command(0, "cat", "/sys/class/net/eth0/statistics/tx_packets"))
    return result["datagram_bytes"], net.sent_bytes() / int(packets)


def test_a_lan_with_jumbo_frames_gets_them_despite_loss(lan, start_nodes, start_head):
    datagram_bytes, packet_bytes = play(lan(2, loss=3, mtu=9000), start_nodes, start_head, "on")
    assert datagram_bytes == 8972
    assert packet_bytes > 4000


@pytest.mark.parametrize("lacking", ["node", "switch"])
def test_one_hop_without_them_keeps_all_to_plain_frames(lan, start_nodes, start_head, lacking):
    net = lan(2, mtu=9000)
    command = (
        net.command(2, "ip", "link", "set", "eth0") if lacking == "node" else net.on_switch("ip", "link", "set", "p2")
    )
    subprocess.run([*command, "mtu", "1500"], check=True)
    assert play(net, start_nodes, start_head, "on")[0] == 1472


def test_tcp_gets_through_a_switch_that_drops_them(lan, start_nodes, start_head):
    net = lan(1, mtu=9000)
    subprocess.run(net.on_switch("ip", "link", "set", "p1", "mtu", "1500"), check=True)
    subprocess.run(net.command(0, "ethtool", "-K", "eth0", "tso", "off"), check=True, capture_output=True)
    assert play(net, start_nodes, start_head, "off")[1] < 1600


def test_they_end_when_a_node_without_them_joins_and_return_when_it_leaves():
    show = Simulation([Link(longest_datagram=8972)], window=4 << 20, jumbo_bytes=8972)
    delivery, payloads = show.sender.delivery, [bytes([index]) * SIZE for index in range(3)]
    show.play(payloads)
    assert delivery.layout.is_jumbo
    show.join(Link())
    show.play(payloads)
    show.play(payloads)
    assert not delivery.layout.is_jumbo
    assert show.payloads(1)[-3:] == show.payloads(0)[-3:] == payloads
    assert [node.peer.lost_datagrams for node in show.nodes] == [0, 0]
    show.sender.membership.dismiss(show.nodes[1].peer)
    assert delivery.layout.is_jumbo
