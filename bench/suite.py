"""What a suite consists of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from bench.cluster import Setup
from bench.results import Results
from bench.rig import Rig
from bench.tables import Table
from bench.workloads import Workload


@runtime_checkable
class Standalone(Protocol):
    """A run that sets itself up, and has no native run beside it."""

    def measure(self, rig: Rig) -> dict[str, float]:
        """Raises BenchError."""

    def brief(self) -> "Standalone": ...


@dataclass(frozen=True)
class Case:
    name: str
    workload: Workload | Standalone
    setup: Setup = field(default_factory=Setup)
    switches: Mapping[str, str] = field(default_factory=dict)  # delta for GLWALL_DELTA, and so on
    runs: int = 1
    ceiling: bool = False  # also compare with two native runs at once
    metered: bool = False  # follow memory, which costs a little CPU
    native_runs: int | None = None  # at most; otherwise one in every round


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Mapping[float, Sequence[float]]]  # label: x: the value in each run
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Sequence[Case]
    tables: Callable[[Results], Iterable[Table]]
    charts: Callable[[Results], Iterable[Chart]] = lambda _: ()
    figures: Sequence[str] = ()  # that its Standalone cases give
