"""Real sockets, on a LAN of network namespaces."""

import json
import signal
import subprocess

import pytest

DEFAULT_RMEM_MAX = "212992"


def result_of(head):
    output, errors = head.communicate("\n")
    assert head.returncode == 0, errors
    return json.loads(output)


def block_datagrams(net, host):
    rules = "table ip deaf { chain pre { type filter hook prerouting priority -400; meta l4proto udp drop; }; }"
    subprocess.run(net.command(host, "nft", rules), check=True)


@pytest.mark.parametrize("split", [True, False], ids=["datagrams", "whole batches"])
def test_a_lossy_lan_delivers_exactly(lan, start_nodes, start_head, split):
    net = lan(3, "1gbit", loss=5, split=split)
    start_nodes(net, "--buffer", DEFAULT_RMEM_MAX)
    result = result_of(start_head(net, "--frames 150 --multicast on"))
    assert (len(result["exact"]), result["reports"]) == (3, [])
    assert net.dropped_datagrams(1) > 0
    assert net.sent_bytes() < 1.4 * 150 * 80_000


@pytest.mark.parametrize("multicast", ["on", "off"])
def test_a_long_upload_needs_little_memory_and_overruns_no_buffer(lan, start_nodes, start_head, multicast):
    net = lan(1, split=False)
    (node,) = start_nodes(net, "--buffer", DEFAULT_RMEM_MAX, "--stall", "0.5")
    result = result_of(start_head(net, f"--frames 100 --size 2100000 --multicast {multicast}"))
    assert len(result["exact"]) == 1
    assert result["wire_bytes"] < 1.02 * 100 * 2_100_000
    assert max(result["peak_bytes"], json.loads(node.communicate()[0])["peak_bytes"]) < 90 << 20


@pytest.mark.parametrize("multicast", ["auto", "on"])
def test_a_still_scene_costs_few_bytes_and_no_round_trips(lan, start_nodes, start_head, multicast):
    net = lan(1, "1gbit")
    start_nodes(net)
    result = result_of(start_head(net, f"--frames 200 --size 30 --interval 0.002 --multicast {multicast}"))
    assert len(result["exact"]) == 1
    assert result["round_trips"] <= 4
    assert net.sent_bytes() < 200 * 600


@pytest.mark.full
@pytest.mark.parametrize("multicast", ["on", "off"])
def test_a_slow_link_is_found_to_bind(lan, start_nodes, start_head, multicast):
    net = lan(1, "10mbit")
    start_nodes(net)
    result = result_of(start_head(net, f"--frames 80 --size 30000 --multicast {multicast}"))
    assert result["waited"] > 0
    assert result["link_rate"] < 3 * 10e6 / 8


def test_twenty_nodes_cost_little_more_than_one(lan, start_nodes, start_head):
    frames, sent = 60, {}
    for nodes in (1, 20):
        net = lan(nodes, "1gbit")
        start_nodes(net)
        head = start_head(net, f"--frames {2 * frames} --pause")
        assert head.stdout.readline() == "halfway\n"
        before = net.sent_bytes()
        assert len(result_of(head)["exact"]) == nodes
        sent[nodes] = net.sent_bytes() - before
    assert sent[20] < 1.1 * sent[1] + 3 * 80_000  # up to three frames were in flight at the first count


def test_a_node_that_multicast_does_not_reach_gets_tcp(lan, start_nodes, start_head):
    net = lan(3)
    block_datagrams(net, 2)
    start_nodes(net)
    result = result_of(start_head(net))
    assert len(result["exact"]) == 3
    assert [line.split(" (")[0] for line in result["reports"]] == ["multicast does not reach node 10.77.0.3"]
    assert net.sent_bytes() < 2.3 * 50 * 80_000


def test_multicast_on_refuses_such_a_node(lan, start_nodes, start_head):
    net = lan(2)
    block_datagrams(net, 2)
    start_nodes(net)
    errors = start_head(net, "--multicast on").communicate()[1]
    assert "does not reach node 10.77.0.3" in errors
    assert "10.77.0.2" not in errors


def test_multicast_may_fail_in_mid_show(lan, start_nodes, start_head):
    net = lan(2)
    start_nodes(net)
    head = start_head(net, "--frames 300 --size 5000 --interval 0.01 --pause")
    assert head.stdout.readline() == "halfway\n"
    block_datagrams(net, 1)
    result = result_of(head)
    assert len(result["exact"]) == 2
    assert result["reports"] == ["multicast no longer reaches node 10.77.0.2; it now gets its own TCP stream"]


@pytest.mark.parametrize("fault", ["killed", "stopped", "unplugged"])
def test_a_lost_node_is_named_and_the_rest_go_on(lan, start_nodes, start_head, fault):
    net = lan(3)
    nodes = start_nodes(net)
    head = start_head(net, "--pause")
    assert head.stdout.readline() == "halfway\n"
    if fault == "unplugged":
        subprocess.run(net.command(2, "ip", "link", "set", "eth0", "down"), check=True)
    else:
        nodes[1].send_signal(signal.SIGKILL if fault == "killed" else signal.SIGSTOP)
    result = result_of(head)
    nodes[1].kill()
    assert result["exact"] == ["10.77.0.2", "10.77.0.4"]
    assert [line.split(":")[0] for line in result["reports"]] == ["lost node 10.77.0.3"]


@pytest.mark.parametrize("multicast", ["on", "off"])
def test_a_frame_may_take_longer_than_any_timeout(lan, start_nodes, start_head, multicast):
    net = lan(2)
    start_nodes(net, "--stall", "7", "--buffer", DEFAULT_RMEM_MAX, hosts=[1])
    start_nodes(net, hosts=[2])
    result = result_of(start_head(net, f"--frames 6 --size 2000000 --multicast {multicast}"))
    assert (len(result["exact"]), result["reports"]) == (2, [])


def test_two_shows_share_a_lan(lan, start_nodes, start_head):
    net = lan(4)
    start_nodes(net)
    heads = [start_head(net, "--frames 200 --multicast on --pause", hosts) for hosts in ([1, 2], [3, 4])]
    for head in heads:
        assert head.stdout.readline() == "halfway\n"
    for head in heads:
        print(file=head.stdin, flush=True)
    for head in heads:
        result = json.loads(head.stdout.read())
        assert (len(result["exact"]), result["reports"]) == (2, [])


def test_a_small_mtu_and_a_node_on_the_head_node(lan, start_nodes, start_head):
    net = lan(1)
    for host in (0, 1):
        subprocess.run(net.command(host, "ip", "link", "set", "eth0", "mtu", "1280"), check=True)
    start_nodes(net, hosts=[0, 1])
    result = result_of(start_head(net, "--multicast on", hosts=[0, 1]))
    assert (len(result["exact"]), result["reports"]) == (2, [])
    assert result["wire_bytes"] < 1.2 * 50 * 80_000
