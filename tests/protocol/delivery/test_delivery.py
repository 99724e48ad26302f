"""The state machines, with in-memory peers and a simulated clock."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glwall.protocol.delivery.barrier import FRAMES_IN_FLIGHT, MESSAGES_IN_FLIGHT
from glwall.protocol.wire.blocks import BARRIER, MAX_MESSAGE_BYTES
from glwall.protocol.wire.endpoint import Multicast
from glwall.protocol.wire.messages import PROGRESS, STATUS, Kind
from tests.protocol.delivery.simulation import Link, Simulation

# Around the ends of a piece and of a block, which also hold a trailer and a tag of 22 or 23 bytes.
AWKWARD_SIZES = [
    0,
    1,
    *(edge - step for edge in (1464, 2928, 8964, 62_748, 64_416, 256 << 10) for step in (15, 16, 17, 22, 23, 24)),
]
SIZES = st.lists(st.sampled_from(AWKWARD_SIZES) | st.integers(0, 200_000) | st.just(1_100_000), min_size=1, max_size=10)
LINKS = st.builds(
    Link,
    loss=st.sampled_from([0, 0.05, 0.2, 0.7]),
    duplicates=st.sampled_from([0, 0.2]),
    jitter=st.sampled_from([0, 0.0002, 0.05]),
    longest_datagram=st.sampled_from([1472, 8972, 8972]),
    frame_seconds=st.sampled_from([0, 0.03]),
)


def noise(sizes):
    source = random.Random(1)
    return [source.randbytes(size) for size in sizes]


@settings(max_examples=60)
@given(
    sizes=SIZES,
    links=st.lists(LINKS, min_size=1, max_size=3),
    seed=st.integers(0, 1000),
    sync=st.sampled_from([0, 1, 3]),
    multicast=st.sampled_from([Multicast.AUTO, Multicast.AUTO, Multicast.OFF]),
    window=st.sampled_from([4096, 150_000, 425_984, 4 << 20]),
    datagram_bytes=st.sampled_from([1472, 1252]),
)
def test_every_node_gets_every_message_in_order(sizes, links, seed, sync, multicast, window, datagram_bytes):
    if multicast is Multicast.OFF:
        datagram_bytes = 1472
    show = Simulation(links, seed, sync, multicast, window, datagram_bytes, jumbo_bytes=8972 * (datagram_bytes == 1472))
    show.play(payloads := noise(sizes))
    assert [show.payloads(index) for index in range(len(links))] == [payloads] * len(links)
    assert {message.source for message in show.nodes[0].drawn} == {7}
    assert show.reports == []


@settings(max_examples=40)
@given(sizes=SIZES, seed=st.integers(0, 1000), share=st.sampled_from([0.02, 0.3, 1]), loss=st.sampled_from([0, 0.1]))
def test_false_datagrams_neither_corrupt_nor_stall(sizes, seed, share, loss):
    chance, earlier = random.Random(seed), []

    def tamper(datagram):
        earlier.append(datagram)
        if chance.random() >= share:
            return [datagram]
        header, place = int.from_bytes(datagram[:8], "little"), chance.randrange(len(datagram))
        false = chance.choice(
            [
                chance.randbytes(chance.randrange(3000)),
                chance.choice(earlier),
                datagram[:place],
                datagram + b"tail",
                datagram[:place] + bytes([datagram[place] ^ 1]) + datagram[place + 1 :],
                (header + (chance.randrange(1, 9) << 24)).to_bytes(8, "little") + datagram[8:],
                (header ^ 1 << chance.randrange(24)).to_bytes(8, "little") + datagram[8:],
            ]
        )
        return chance.sample([false, datagram], 2)

    links = [Link(loss=loss, tamper=tamper, longest_datagram=8972), Link(longest_datagram=8972)]
    show = Simulation(links, seed, multicast=Multicast.ON, jumbo_bytes=8972 * (seed % 2))
    seconds = show.play(payloads := noise(sizes))
    assert show.payloads(0) == show.payloads(1) == payloads
    assert show.reports == []
    assert seconds < 0.5


def test_another_shows_datagrams_cost_no_repair():
    foreign = []
    Simulation([Link(tamper=lambda datagram: foreign.append(datagram) or [datagram])], seed=1).play(noise([90_000] * 5))
    show = Simulation([Link(tamper=lambda datagram: [foreign.pop(), datagram])], seed=2)
    show.play(payloads := noise([80_000] * 5))
    assert show.payloads(0) == payloads
    assert show.tcp_bytes == 0


def test_no_node_shows_a_frame_before_all_have_drawn_it():
    show = Simulation([Link(), Link(frame_seconds=0.05), Link(loss=0.2)])
    show.play(noise([5000] * 10))
    for frame in range(10):
        assert min(node.shown_at[frame] for node in show.nodes) >= max(node.drawn_at[frame] for node in show.nodes)


@pytest.mark.parametrize(("sync", "expected"), [(1, [0, 1, 2, 3, 4, 5, 6]), (3, [0, 3, 6]), (0, [])])
def test_sync_sets_which_frames_meet_at_the_barrier(sync, expected):
    show = Simulation([Link(), Link()], sync=sync)
    show.play(noise([10] * 7))
    assert [index for index, message in enumerate(show.nodes[0].drawn) if message.flags & BARRIER] == expected


@pytest.mark.parametrize(("is_frame", "limit"), [(True, FRAMES_IN_FLIGHT), (False, MESSAGES_IN_FLIGHT)])
def test_the_head_node_runs_only_so_far_ahead(is_frame, limit):
    sender, sent = Simulation([Link()], sync=0).sender, 0
    while sender.has_room:
        sender.send(0, b"x", is_frame, 0.0)
        sent += 1
    assert sent == limit


def test_unacknowledged_datagrams_fit_the_receive_buffer():
    show = Simulation([Link()], window=425_984)
    show.sender.send(0, bytes(2 << 20), False, 0.0)
    window, datagrams = show.sender.delivery.window, 0
    while window.ready_at() is not None:
        for number, encrypted, layout in window.due_blocks(1.0):
            datagrams += layout.count(len(encrypted))
            window.mark_sent(number, 1.0)
    assert 100 < datagrams <= 425_984 // 2304  # what Linux commonly charges for a full datagram


def test_an_oversized_message_is_refused():
    with pytest.raises(ValueError, match="past the limit"):
        Simulation([Link()]).sender.send(0, bytes(MAX_MESSAGE_BYTES + 1), True, 0.0)


def test_a_slow_node_is_not_lost():
    show = Simulation([Link(), Link(frame_seconds=40)])
    show.play(payloads := noise([100_000] * 3))
    assert (show.payloads(1), show.reports) == (payloads, [])


def test_a_silent_node_is_named_and_the_rest_go_on():
    show = Simulation([Link(), Link()])
    show.play(noise([100] * 3))
    show.nodes[0].is_alive = False
    show.play(payloads := noise([100_000] * 9))
    assert show.payloads(1)[3:] == payloads
    assert show.reports == ["lost node n0: it has been silent for 1.2 s; the other screens go on"]


def test_the_program_goes_on_when_all_nodes_are_lost():
    show = Simulation([Link()])
    show.nodes[0].is_alive = False
    show.play(noise([100_000] * 50))
    assert show.sender.has_room
    assert "no node is left" in show.reports[0]


def test_a_pause_of_the_head_node_loses_no_node():
    show = Simulation([Link()])
    show.sender.advance(3600.0)
    assert show.reports == []


def test_a_node_that_claims_too_much_is_dropped():
    show = Simulation([Link(), Link()])
    show.nodes[0].channel.send(Kind.STATUS, STATUS.pack(1 << 60, 99, 0.0, 0.0, 0.0, 0, 0))
    show.play(payloads := noise([10] * 4))
    assert show.payloads(1) == payloads
    assert "n0: it reported impossible progress" in show.reports[0]


@pytest.mark.parametrize("size", [30, 100_000])
def test_a_node_that_multicast_stops_reaching_moves_to_tcp(size):
    show = Simulation([Link(frame_seconds=0.02), Link()])
    show.play(payloads := noise([size] * 80))
    show.nodes[0].link.loss = 1
    show.play(payloads)
    assert show.payloads(0) == show.payloads(1) == payloads * 2
    assert show.reports == ["multicast no longer reaches node n0; it now gets its own TCP stream"]
    assert not show.nodes[0].peer.listens


def test_a_node_that_has_left_the_group_does_not_wake_to_ask_for_holes():
    show = Simulation([Link(), Link()])
    show.play(noise([30]))
    node = show.nodes[0]

    def tell(kind, body=b""):
        node.peer.channel.send(kind, body)
        while node.peer.channel.outbox:
            node.receiver.take_stream(node.peer.channel.outbox.popleft(), show.now)

    tell(Kind.PROGRESS, PROGRESS.pack(show.sender.delivery.window.next_unsent + 1, 0))
    node.receiver.ask_for_holes(show.now)
    assert node.receiver.deadline is not None
    tell(Kind.LEAVE)
    assert node.receiver.deadline is None


@pytest.mark.parametrize("size", [30, pytest.param(100_000, marks=pytest.mark.full)])
@pytest.mark.parametrize("deaf", [[0], [0, 1]], ids=["one", "all"])
def test_nodes_go_back_to_multicast_when_it_reaches_them_again(size, deaf):
    show = Simulation([Link(frame_seconds=0.05, tcp_rate=4e6), Link()])
    payloads = noise([size] * 40)
    for loss in (1, 0.02, 0):
        for index in deaf:
            show.nodes[index].link.loss = loss
        show.tcp_bytes = 0
        show.play(payloads)
    assert show.payloads(0) == show.payloads(1) == payloads * 3
    assert sorted(show.reports[len(deaf) :]) == [f"multicast reaches node n{index} again" for index in deaf]
    assert show.tcp_bytes < 40 * 300


def test_a_node_that_hears_only_probes_is_tried_less_and_less_often():
    only_probes = Link(frame_seconds=0.1, tamper=lambda datagram: [datagram] * (not any(datagram[:8])))
    show = Simulation([only_probes, Link()])
    show.play(payloads := noise([30] * 800))
    assert show.payloads(0) == show.payloads(1) == payloads
    assert 4 <= sum("again" in line for line in show.reports) <= 6


def test_multicast_on_never_falls_back():
    show = Simulation([Link(frame_seconds=0.02, loss=1), Link()], multicast=Multicast.ON)
    show.play(payloads := noise([30] * 80))
    assert show.payloads(1) == payloads
    assert "lost node n0: multicast no longer reaches it" in show.reports[0]


@pytest.mark.parametrize("rate", [12.5e6, 125e6])
def test_pacing_finds_a_slower_link_beyond_the_switch(rate):
    show = Simulation([Link(rate=rate)], window=4 << 20)
    show.play(noise([1 << 20] * 12), show=False)
    show.tcp_bytes = show.multicast_bytes = 0
    seconds = show.play(noise([1 << 20] * 24), show=False)
    assert show.multicast_bytes / seconds > 0.7 * rate
    assert show.tcp_bytes < 0.12 * show.multicast_bytes


@pytest.mark.parametrize("loss", [0.05, 0.2])
def test_random_loss_does_not_slow_the_pace(loss):
    show = Simulation([Link(loss=loss), Link(loss=loss)], window=4 << 20)
    show.play(noise([1 << 20] * 8), show=False)
    assert (12 << 20) / show.play(noise([1 << 20] * 12), show=False) > 500e6
