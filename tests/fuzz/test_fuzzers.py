"""A short, seeded run of every fuzzer. It begins with the inputs that once found a fault."""

import pytest

from tests.fuzz import seeds
from tests.fuzz.targets import IN_C, IN_PYTHON, Workshop

SCENES = ["arb_assembly_programs", "client_arrays_interleaved", "display_list_state", "fbo_texel_fetch"]


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("fuzz"))


def assert_nothing_found(workshop, target, runs, least_edges):
    outcome = workshop.run(target, "-seed=1", f"-runs={runs}")
    assert outcome.finding is None, outcome.finding
    assert outcome.executions >= runs
    assert outcome.edges >= least_edges, "the inputs do not get far into the decoder"


# One test, so that parallel workers do not each make the build.
def test_decoders_in_c(workshop, studio):
    workshop.build(IN_C)
    streams = seeds.scene_streams(studio, SCENES)
    for target in IN_C:
        workshop.seed(target, streams)
        assert_nothing_found(workshop, target, runs=3000, least_edges=100)


@pytest.mark.parametrize("target", IN_PYTHON)
def test_decoder_in_python(workshop, target):
    workshop.seed(target, [])
    assert_nothing_found(workshop, target, runs=600, least_edges=50)
