"""One module a suite: its cases, and the tables and charts made from their results."""

from bench.suite import Suite
from bench.suites import (
    bulk,
    cubes,
    instructions,
    latency,
    memory,
    meshes,
    particles,
    parts,
    pixels,
    scaling,
    sharpness,
    split,
    stalls,
    streaming,
    streams,
    symphony,
    table1,
    targets,
)

_IN_ORDER = (
    targets,
    symphony,
    table1,
    cubes,
    streams,
    streaming,
    bulk,
    scaling,
    instructions,
    latency,
    memory,
    stalls,
    sharpness,
    meshes,
    pixels,
    split,
    parts,
    particles,
)
SUITES: dict[str, Suite] = {module.SUITE.name: module.SUITE for module in _IN_ORDER}
