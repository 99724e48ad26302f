"""Tables that read well both in a terminal and as Markdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import floor, log10
from statistics import median

from bench.results import Results, Row

Cell = Callable[[Row], str]


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        widths = [max(3, *map(len, column)) for column in zip(self.headings, *self.rows, strict=True)]
        lines = [self.headings, ["-" * width for width in widths], *self.rows]
        grid = "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
        return f"{self.title}\n\n{grid}" if self.title else grid


def number(value: float) -> str:
    """Three significant digits, or all of a larger whole number."""
    rounded = abs(float(f"{value:.3g}"))
    return f"{value:,.{min(3, max(0, 2 - floor(log10(rounded)))) if rounded else 0}f}"


def two_digits(value: float) -> str:
    """All that runs on a shared machine support."""
    rounded = float(f"{value:.2g}")
    decimals = max(0, 1 - floor(log10(abs(rounded)))) if rounded else 0
    return f"{rounded:,.{decimals}f}"


def spread(values: Sequence[float]) -> str:
    """The median, and the range where the runs differ."""
    low, middle, high = map(number, (min(values), median(values), max(values)))
    return middle if low == high else f"{middle} ({low} to {high})"


def figure(name: str, scale: float = 1) -> Cell:
    return lambda row: spread([value * scale for value in row.values(name)])


def middle(name: str, scale: float = 1) -> Cell:
    return lambda row: number(row.median(name) * scale)


def verdict(met: bool) -> str:
    return "pass" if met else "FAIL"


def cells(row: Row, columns: Sequence[Cell]) -> list[str]:
    return ["error"] * len(columns) if row.error else [cell(row) for cell in columns]


def tabulate(
    title: str, results: Results, labels: Sequence[str], cases: Mapping[str, Sequence[str]], columns: Mapping[str, Cell]
) -> Table:
    """A line for each of `cases` that has been run: its labels, and then `columns`."""
    rows = [[*words, *cells(results[name], [*columns.values()])] for name, words in cases.items() if name in results]
    return Table(title, [*labels, *columns], rows)


RATES = {"Native fps": figure("native_fps"), "Wall fps": figure("fps"), "Share of native": figure("share")}
CEILING_RATES = {
    "Native fps": middle("native_fps"),
    "Ceiling": middle("ceiling_fps"),
    "Wall fps": middle("fps"),
    "Share of native": middle("share"),
    "Share of the ceiling": figure("ceiling_share"),
}
STAGE_TIMES = {
    "Native program": middle("native_program_ms"),
    "Program": middle("program_ms"),
    "Launcher": middle("launcher_ms"),
    "Worker": middle("worker_ms"),
    "Daemon": middle("daemon_ms"),
    "X server": middle("xserver_ms"),
}
