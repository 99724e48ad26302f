"""A short, seeded run of every fuzzer. It begins with the inputs that once found a fault."""

import pytest

from tests.fuzz import seeds
from tests.fuzz.targets import IN_C, IN_PYTHON, FuzzBuild

SCENES = ["arb_assembly_programs", "client_arrays_interleaved", "display_list_state", "fbo_texel_fetch"]


@pytest.fixture(scope="module")
def fuzz_build(tmp_path_factory):
    return FuzzBuild(tmp_path_factory.mktemp("fuzz"))


def assert_nothing_found(fuzz_build, target, runs, least_edges):
    outcome = fuzz_build.run(target, "-seed=1", f"-runs={runs}")
    assert outcome.finding is None, outcome.finding
    assert outcome.executions >= runs
    assert outcome.edges >= least_edges, "the inputs do not get far into the decoder"


# One test, so that parallel workers do not each make the build.
@pytest.mark.timeout(600)
def test_decoders_in_c(fuzz_build, scene_runner):
    fuzz_build.build(IN_C)
    streams = seeds.scene_streams(scene_runner, SCENES)
    for target in IN_C:
        fuzz_build.seed(target, streams)
        assert_nothing_found(fuzz_build, target, runs=3000, least_edges=50 if target == "assembly" else 100)


@pytest.mark.parametrize("target", IN_PYTHON)
def test_decoder_in_python(fuzz_build, target):
    fuzz_build.seed(target, [])
    assert_nothing_found(fuzz_build, target, runs=600, least_edges=50)
