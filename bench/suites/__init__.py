"""One module a suite: its cases, and the tables and charts made from their results."""

from bench.suite import Suite
from bench.suites import (
    bulk,
    cubes,
    llvmpipe,
    memory,
    particles,
    parts,
    pixels,
    scaling,
    sharpness,
    split,
    stages,
    stalls,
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
    bulk,
    scaling,
    stages,
    memory,
    stalls,
    llvmpipe,
    sharpness,
    pixels,
    split,
    parts,
    particles,
)
SUITES: dict[str, Suite] = {module.SUITE.name: module.SUITE for module in _IN_ORDER}
