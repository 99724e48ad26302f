"""One module a suite: its cases, and the tables and charts made from their results."""

from bench.suites import targets

SUITES = {module.SUITE.name: module.SUITE for module in (targets,)}
