"""Measurements on disk: a JSON file for each suite, with every run of every case."""

import json
import os
import platform
import subprocess
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from bench.errors import BenchError


@dataclass
class Row:
    samples: list[dict[str, float]] = field(default_factory=list)
    error: str = ""
    conditions: dict[str, str] = field(default_factory=dict)

    def values(self, name: str) -> list[float]:
        return [sample[name] for sample in self.samples]

    def median(self, name: str) -> float:
        return median(self.values(name))


class Results(dict[str, Row]):
    def good(self, name: str) -> Row | None:
        return row if (row := self.get(name)) and row.samples else None

    def series(self, name: str, figure: str) -> list[float]:
        return self[name].values(figure) if name in self else []


def load(path: Path) -> Results:
    if not path.exists():
        return Results()
    try:
        return Results({name: Row(**row) for name, row in json.loads(path.read_bytes()).items()})
    except (ValueError, TypeError, AttributeError) as error:
        raise BenchError(f"{path} does not hold results ({error}); delete it and measure again") from None


def merge(path: Path, name: str, row: Row, current: Collection[str]) -> None:
    """Replaces one case, and drops those that the suite no longer has."""
    rounded = [{figure: float(f"{value:.6g}") for figure, value in sample.items()} for sample in row.samples]
    rows = {**load(path), name: Row(rounded, row.error, row.conditions)}
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps({case: asdict(rows[case]) for case in current if case in rows}, indent=1) + "\n")
    draft.replace(path)


def conditions() -> dict[str, str]:
    def output(*command: str) -> str:
        return subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip()

    cpu = next((line for line in output("env", "LC_ALL=C", "lscpu").splitlines() if line.startswith("Model name")), "")
    cores = len(os.sched_getaffinity(0))
    return {
        "machine": f"{cores} cores of {cpu.partition(':')[2].strip()} ({platform.machine()})",
        "software": f"Linux {platform.release()}, Python {platform.python_version()}, "
        f"Mesa {output('dpkg-query', '-W', '-f=${Version}', 'libgl1-mesa-dri')}",
        "commit": output("git", "describe", "--always", "--dirty"),
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
    }
