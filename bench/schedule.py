"""The order of runs: daemons start once for each setup, and native runs alternate with those on the wall."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from tqdm import tqdm

from bench.cluster import Cluster, Setup
from bench.errors import BenchError
from bench.measure import Sample, ceiling_fps, run_natively, run_on_wall
from bench.results import Row
from bench.rig import Driver, Rig
from bench.suite import Case, Standalone
from bench.workloads import Workload

_SECONDS_A_NATIVE_RUN_SERVES = 45


class _NativeRun(NamedTuple):
    sample: Sample
    turn: int
    ended: float


class _Natives:
    """Cases with the same workload share a native run, within one round and while it is recent."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._latest: dict[tuple[Workload, Driver, bool, bool], _NativeRun] = {}

    def beside(self, case: Case, workload: Workload, turn: int) -> Sample:
        key = workload, case.setup.driver, case.metered, case.ceiling
        latest = self._latest.get(key)
        has_enough = case.native_runs is not None and turn >= case.native_runs
        serves = latest and latest.turn == turn and time.monotonic() - latest.ended < _SECONDS_A_NATIVE_RUN_SERVES
        if latest is None or not (serves or has_enough):
            try:
                sample = run_natively(self._rig, workload, case.setup.driver, case.metered)
                figures = {f"native_{name}": value for name, value in sample.items() if name != "bytes"}
                if case.ceiling:
                    figures["ceiling_fps"] = ceiling_fps(self._rig, workload, case.setup.driver)
            except BenchError as error:
                raise BenchError(f"natively, {error}") from None
            latest = self._latest[key] = _NativeRun(figures, turn, time.monotonic())
        return latest.sample


def run_cases(rig: Rig, cases: Sequence[Case], title: str) -> Iterator[tuple[Case, Row]]:
    """Gives each case when its last run is over. After a failed run it has an error and no samples."""
    natives = _Natives(rig)
    by_setup: dict[Setup, list[Case]] = {}
    for case in cases:
        by_setup.setdefault(case.setup, []).append(case)
    with tqdm(total=sum(case.runs for case in cases), desc=title, unit="run", leave=False, disable=None) as progress:
        for setup, group in by_setup.items():
            with ExitStack() as stack:
                cluster = None
                rows = {case.name: Row() for case in group}
                turns = [(turn, case) for case in group for turn in range(case.runs)]
                for turn, case in sorted(turns, key=lambda pair: pair[0]):
                    progress.set_postfix_str(case.name)
                    if not (row := rows[case.name]).error:
                        try:
                            if isinstance(workload := case.workload, Standalone):
                                row.samples.append(workload.measure(rig))
                            else:
                                cluster = cluster or Cluster(rig, setup, stack)
                                native = natives.beside(case, workload, turn)
                                row.samples.append(_pair(rig, cluster, case, workload, native))
                        except BenchError as error:
                            row.samples, row.error = [], str(error)
                            progress.write(f"{case.name}: {error}")
                            stack.close()  # whatever went wrong must not spoil the next case
                            cluster = None
                        if row.error or turn == case.runs - 1:
                            yield case, row
                    progress.update()


def _pair(rig: Rig, cluster: Cluster, case: Case, workload: Workload, native: Sample) -> Sample:
    sample = run_on_wall(rig, cluster, workload, case.setup.driver, case.metered, case.switches)
    if "fps" in sample:
        sample["share"] = sample["fps"] / native["native_fps"]
    if case.ceiling:
        sample["ceiling_share"] = sample["fps"] / native["ceiling_fps"]
    return sample | native
