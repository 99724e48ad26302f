"""`python -m bench`."""

import re
import signal
import sys
import time
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from bench import soak
from bench.errors import BenchError
from bench.report import describe, write_summary, write_sweeps
from bench.results import Results, conditions, merge
from bench.rig import Rig, open_rig
from bench.schedule import run_cases
from bench.suite import Case, Suite
from bench.suites import SUITES

ROOT = Path(__file__).absolute().parent.parent


def parse() -> Namespace:
    parser = ArgumentParser("python -m bench", description="Measures glwall against native runs. Needs root.")
    names = [*SUITES, "all", soak.NAME, "report"]
    parser.add_argument("suites", nargs="+", choices=names, metavar="SUITE", help=", ".join(names))
    parser.add_argument("--runs", type=int, metavar="N", help="runs of each case, in place of its own number")
    parser.add_argument("--only", default="", metavar="PATTERN", help="cases whose name has this regular expression")
    parser.add_argument("--minutes", type=float, default=20, metavar="N", help="of the soak, which `all` leaves out")
    parser.add_argument("--list", action="store_true", help="name the cases and run nothing")
    parser.add_argument("--brief", action="store_true", help="a few frames of each case, as a check; saves nothing")
    parser.add_argument("--results", type=Path, default=ROOT / "bench/results", metavar="FOLDER", help="of the JSON")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/performance.md", metavar="FILE", help="the summary")
    parser.add_argument("--sweeps", type=Path, default=ROOT / "bench/sweeps.md", metavar="FILE", help="the full tables")
    options = parser.parse_args()
    if options.runs is not None and options.runs < 1:
        parser.error("--runs must be at least 1")
    try:
        options.only = re.compile(options.only, re.IGNORECASE)
    except re.error as error:
        parser.error(f"--only is not a regular expression: {error}")
    return options


def chosen(suite: Suite, options: Namespace) -> list[Case]:
    cases = [case for case in suite.cases if options.only.search(case.name)]
    if options.brief:
        cases = [replace(case, workload=case.workload.brief(), runs=1) for case in cases]
    return [replace(case, runs=options.runs or case.runs) for case in cases]


def measure(rig: Rig, suite: Suite, cases: list[Case], options: Namespace) -> bool:
    """Tells whether every run worked."""
    began, results, circumstances = time.monotonic(), Results(), conditions()
    for case, row in run_cases(rig, cases, suite.name):
        results[case.name] = row = replace(row, conditions=circumstances)
        if not options.brief:
            merge(options.results / f"{suite.name}.json", case.name, row, [each.name for each in suite.cases])
    heading = f"{suite.name}, in {time.monotonic() - began:.0f} s" + options.brief * "; brief, so the figures are void"
    print(heading, *describe(suite, results), sep="\n\n", end="\n\n", flush=True)
    return not any(row.error for row in results.values())


def main() -> int:
    options = parse()
    suites = [suite for name, suite in SUITES.items() if {name, "all"} & set(options.suites)]
    work = [(suite, cases) for suite in suites if (cases := chosen(suite, options))]
    if suites and not work:
        raise BenchError(f"no case matches {options.only.pattern}; --list names them")
    if options.list:
        print(*(f"{suite.name}: {case.name}" for suite, cases in work for case in cases), sep="\n")
        return 0
    outcomes = []
    if work or soak.NAME in options.suites:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with open_rig() as rig:
            outcomes = [measure(rig, suite, cases, options) for suite, cases in work]
            if soak.NAME in options.suites:
                row = replace(soak.soak(rig, options.minutes), conditions=conditions())
                merge(options.results / f"{soak.NAME}.json", soak.NAME, row, [soak.NAME])
                print(*describe(soak.SUITE, Results({soak.NAME: row})), sep="\n\n")
    if "report" in options.suites:
        write_summary(options.results, options.page)
        write_sweeps([*SUITES.values(), soak.SUITE], options.results, options.sweeps)
        print(f"wrote {options.page} and {options.sweeps}")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
