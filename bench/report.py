"""Writes the saved results into the manual's page, between its markers."""

import re
from collections.abc import Iterable
from pathlib import Path

from bench.errors import BenchError
from bench.results import Results, load
from bench.suite import Suite


def describe(suite: Suite, results: Results) -> list[str]:
    """Paragraphs: the tables that have something in them, and the errors."""
    tables = [table.text() for table in suite.tables(results) if table.rows]
    return tables + [f"Error in `{name}`: {row.error}" for name, row in results.items() if row.error]


def write_report(suites: Iterable[Suite], folder: Path, page: Path) -> None:
    from bench.plots import plot  # matplotlib takes a second to load

    try:
        text = page.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BenchError(f"cannot read {page}: {error.strerror}") from None
    for suite in suites:
        results = load(folder / f"{suite.name}.json")
        paragraphs = describe(suite, results)
        picture = page.with_name(f"{page.stem}-{suite.name}.png")
        if titles := plot(suite.charts(results), picture):
            paragraphs.append(f"![{'; '.join(titles)}]({picture.name})")
        paragraphs.append(f"`python -m bench {suite.name}`{_provenance(results)}")
        text = _between_markers(text, suite.name, "\n\n".join(paragraphs), page)
    page.write_text(text, encoding="utf-8")


def _provenance(results: Results) -> str:
    if not results:
        return " has not been run."
    machine, software, date = (
        " and ".join(sorted({row.conditions[name] for row in results.values()}))
        for name in ("machine", "software", "date")
    )
    return f", on {machine}; {software}; {date}."


def _between_markers(text: str, name: str, content: str, page: Path) -> str:
    start, end = f"<!-- bench {name} -->", "<!-- end -->"
    # The block may hold no other marker, or a missing end would swallow the prose up to the next one.
    text, count = re.subn(
        f"{start}(?:(?!<!--).)*{end}", lambda _: f"{start}\n\n{content}\n\n{end}", text, flags=re.DOTALL
    )
    if count != 1:
        raise BenchError(f"{page} must have `{start}` once, and `{end}` after it")
    return text
