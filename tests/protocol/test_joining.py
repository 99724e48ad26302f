"""Joins, cues and the wrap of block numbers, in the simulation."""

from functools import partial
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from glwall.protocol.blocks import CONTROL, STANDS_ALONE
from glwall.protocol.controls import Control, LayoutParts, read_control
from glwall.protocol.endpoint import Multicast
from glwall.protocol.peer import MOST_LAG_BYTES
from tests.protocol.simulation import Link, Simulation
from tests.protocol.test_delivery import LINKS, SIZES, noise

WRAP = 1 << 40


@settings(max_examples=50)
@given(
    sizes=SIZES,
    links=st.lists(LINKS, min_size=3, max_size=3),
    moments=st.lists(st.sampled_from([0, 0.0002, 0.001, 0.04]), min_size=2, max_size=2),
    first_dies=st.booleans(),
    seed=st.integers(0, 1000),
    sync=st.sampled_from([0, 1, 3]),
    multicast=st.sampled_from([Multicast.AUTO, Multicast.AUTO, Multicast.OFF]),
    before_wrap=st.integers(1, 12),
)
def test_joiners_get_all_that_follows_their_entry(
    sizes, links, moments, first_dies, seed, sync, multicast, before_wrap
):
    show = Simulation(links[:1], seed, sync, multicast, first_block=WRAP - before_wrap)
    show.play(payloads := noise(sizes))
    if first_dies:
        show.sender.drop(show.nodes[0].peer, "a test")
    for link, moment in zip(links[1:], moments, strict=True):
        show.after(moment, partial(show.join, link))
    show.play(payloads)
    show.wait(0.05)
    show.play(last := [b"snapshot", *payloads])
    show.wait(0.01)
    for index in (1, 2):
        got = show.payloads(index)
        assert len(got) >= len(last)
        assert got == (payloads + last)[-len(got) :]
        assert show.nodes[index].receiver.is_in_step
    assert first_dies or show.payloads(0) == payloads * 2 + last
    assert len(show.reports) == first_dies


def test_a_joiners_load_does_not_stop_the_others_and_it_catches_up():
    show = Simulation([Link(frame_seconds=0.02)])
    show.play(noise([1000] * 3))
    show.join(Link(frame_seconds=0.02, load_seconds=1.5))
    began = show.now
    show.play(noise([1000] * 200))
    old, joiner = show.nodes
    assert max(after - before for before, after in pairwise(old.shown_at[3:])) < 0.15
    assert (
        next(at for at, theirs in zip(joiner.shown_at, old.shown_at[3:], strict=True) if at - theirs < 0.001)
        < began + 4
    )


def test_what_a_joiner_has_yet_to_draw_is_bounded():
    show, size = Simulation([Link()], multicast=Multicast.OFF), 2 << 20
    show.join(Link(load_seconds=5))
    show.after(4, lambda: backlog.append(len(show.nodes[1].receiver.messages) * size))
    backlog = []
    show.play([bytes(size)] * 40, show=False)
    assert MOST_LAG_BYTES / 2 < backlog[0] <= MOST_LAG_BYTES + size


def story(node):
    return [read_control(each) if each.flags & CONTROL else bytes(each.payload) for each in node.drawn]


def test_cues_fall_between_frames_and_the_latest_is_repeated_for_a_joiner():
    show = Simulation([Link(), Link(loss=0.2)])
    show.sender.send(7, b"half", False, 0.0, mid_frame=True)
    for pose in (b"1", b"2"):
        show.sender.cues.put("pose", pose)
    show.play([b"other half", b"next"])
    assert story(show.nodes[0]) == story(show.nodes[1]) == [b"half", b"other half", ("pose", b"2"), b"next"]
    show.join(Link())
    show.play([b"snapshot"])
    assert story(show.nodes[2]) == [("pose", b"2"), b"snapshot"]
    assert show.nodes[2].drawn[1].flags & STANDS_ALONE


def test_a_long_layout_travels_in_the_sequence():
    show, layout, parts = Simulation([Link()], multicast=Multicast.OFF), "é" * (3 << 20), LayoutParts()
    show.sender.change_layout(show.nodes[0].peer, layout, 0.0)
    show.play([])
    for name, part in story(show.nodes[0]):
        assert name == "n0"
        parts.add(part)
    assert (parts.take(), show.nodes[0].drawn[-1].source) == (layout, Control.LAYOUT)
    assert show.sender.wants_snapshot
