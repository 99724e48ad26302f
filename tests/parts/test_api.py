import json
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glwall.parts import Part, join
from tests.support.ranks import mpirun_across

STRIPES = sys.executable, Path(__file__).with_name("stripes.py")


@given(st.integers(0, 2**70), st.integers(1, 50))
def test_spans_are_even_and_cover_everything_once(total, count):
    spans = [Part(index, count).span(total) for index in range(count)]
    assert [0, *(span.stop for span in spans)] == [*(span.start for span in spans), total]
    assert {span.stop - span.start for span in spans} <= {total // count, total // count + 1}


def test_a_program_alone_is_the_only_part():
    part, array = join(), np.arange(3)
    assert (part.index, part.count, part.compositing) == (0, 1, None)
    assert (part.share("x"), part.gather(5)) == ("x", [5])
    assert part.exchange([array])[0] is array
    with pytest.raises(ValueError, match="each part"):
        part.set_blend_order([1])
    with pytest.raises(ValueError, match="an array for each"):
        part.exchange([])


def check_what_was_seen(parts, frames):
    seen = [json.loads((parts.folder / f"seen{index}.json").read_text()) for index in range(3)]
    for index, each in enumerate(seen):
        assert each["compositing"] == "blend"
        assert each["gathered"] == ["part 0", "part 1", "part 2"]
        length = (0, 5, 1 << 20)[index]
        assert each["exchanged"] == [[length, [10 * source + index][:length]] for source in range(3)]
        assert each["shared"] == seen[0]["shared"]
        assert all(text.startswith(f"{{'frame': {n}, 'eye': {(0.1 * n, 1e-300)}, 7: ") for n, text in each["shared"])
        assert len(each["shared"]) == frames
    return seen


def test_values_arrive_unchanged_and_the_program_may_use_mpi(parts):
    parts.run(3, ["--parts", "blend", "--compositing", "chain"], [*STRIPES, "6", "mpi"])
    assert check_what_was_seen(parts, 6)[1]["mpi"] == [0, 1, 2]
    assert parts.picture.getpixel((30, 50)) == (50 + 30 * 1, 50, 0)
    assert parts.said == []


@pytest.mark.full
def test_the_same_across_hosts(parts, lan):
    network = lan(2)

    def launch(_, *command):
        return mpirun_across(network, [1, 2, 1], parts.folder, *command)

    parts.run(3, ["--parts", "blend"], [*STRIPES, "4", "mpi"], launch)
    assert check_what_was_seen(parts, 4)[1]["mpi"] == [0, 1, 2]


@pytest.mark.full
@pytest.mark.parametrize(("frames", "size"), [(7, "small"), (8, "small"), (7, "bulk")])
def test_an_order_belongs_to_its_frame_although_the_program_runs_ahead(parts, frames, size):
    parts.run(3, ["--parts", "blend", "--frames", str(1 + frames)], [*STRIPES, "1000", size])  # GLFW swaps once itself
    front = (2 + frames - 1) % 3
    assert parts.picture.getpixel((30, 50)) == (50 + 30 * front, 10 * (frames - 1), 0)
    assert parts.said == []


@pytest.mark.full
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("p.gather(1) if p.index else p.share(1)", "where part"),
        ("p.index or p.gather(1)", "rank 1 on"),
    ],
)
def test_parts_that_disagree_end_the_run(parts, script, words):
    program = sys.executable, "-c", f"from glwall.parts import join; p = join(); {script}"
    parts.run(2, ["--parts", "depth"], program, status=1)
    assert words in parts.log
