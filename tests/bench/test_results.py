"""Saved results, and the pages that are made from them."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bench import soak, summary
from bench.errors import BenchError
from bench.report import write_summary, write_sweeps
from bench.results import Results, Row, conditions, load, merge
from bench.suites import SUITES, latency, memory, scaling, table1, targets
from bench.tables import number, spread, two_digits

ROOT = Path(__file__).parents[2]
SWEEPS = ROOT / "bench/sweeps.md"
SUMMARY = ROOT / "docs/performance.md"
FIGURES = [
    *("fps", "bytes", "whole_bytes", "share", "ceiling_fps", "ceiling_share", "median_ms", "p95_ms"),
    *(f"{stage}_{unit}" for stage in ("program", "xserver", "launcher", "daemon", "worker") for unit in ("ms", "mb")),
    *(f"{kind}_ns" for kind in latency.KINDS_OF_CALL),
]


def row(runs=1, **figures):
    sample = {prefix + name: 2.0 for name in FIGURES for prefix in ("", "native_")} | figures
    return Row([sample] * runs, conditions=defaultdict(str))


def lines(suite, results):
    return [line for table in suite.tables(Results(results)) for line in table.rows]


@pytest.fixture
def page(tmp_path):
    return Path(shutil.copy(SWEEPS, tmp_path))


@given(st.floats(0.1, 1e9))
def test_a_printed_number_is_within_half_a_percent(value):
    assert float(number(value).replace(",", "")) == pytest.approx(value, rel=0.00501)


@pytest.mark.parametrize(
    ("value", "text"), [(0.698, "0.70"), (0.996, "1.0"), (83.4, "83"), (9604, "9,600"), (0.0123, "0.012"), (0, "0")]
)
def test_the_summary_rounds_to_two_digits(value, text):
    assert two_digits(value) == text


def test_spread_is_the_median_and_the_range():
    assert spread([3, 100, 1]) == "3.00 (1.00 to 100)"
    assert spread([1234.4]) == "1,234"


def test_a_case_replaces_only_itself_and_retired_cases_go(tmp_path):
    path = tmp_path / "suite.json"
    for name in ("old", "b", "a"):
        merge(path, name, Row([{"fps": 1}]), ["a", "b", "old"])
    merge(path, "b", Row(error="lost"), ["a", "b"])
    assert list(load(path).items()) == [("a", Row([{"fps": 1}])), ("b", Row(error="lost"))]


@pytest.mark.parametrize("content", ["{", "[1]", '{"a": {"speed": 1}}'])
def test_damaged_results_are_named(tmp_path, content):
    (path := tmp_path / "suite.json").write_text(content)
    with pytest.raises(BenchError, match=r"suite\.json does not hold results"):
        load(path)


def test_case_names_are_unique():
    for suite in SUITES.values():
        assert len({case.name for case in suite.cases}) == len(suite.cases)


@pytest.mark.parametrize(("share", "sent", "result"), [(0.85, 70_000, "pass"), (0.849, 70_001, "FAIL")])
def test_targets_turn_at_their_limits(share, sent, result):
    found = lines(targets.SUITE, {"OpenArena": row(ceiling_share=share, whole_bytes=sent)})
    assert [line[-1] for line in found[:2]] == [result, result]


def test_an_error_is_neither_a_figure_nor_a_pass():
    found = lines(targets.SUITE, {"cubes 2500 spin": Row(error="lost")})
    assert {cell for line in found for cell in line[2:]} == {"error"}


def test_auto_is_judged_against_the_best_of_all_fixed_codecs():
    rates = {"off": 10, "lz4": 100, "lzo": 50, "zlib": 20, "zstd": 70, "auto": 89}
    results = Results({table1.codec_name(100, codec): row(fps=fps) for codec, fps in rates.items()})
    assert list(table1.auto_against_best(results)) == [["100", "lz4", "100", "89.0", "0.890", "FAIL"]]
    del results[table1.codec_name(100, "lz4")]
    assert list(table1.auto_against_best(results)) == []


def test_twenty_nodes_are_judged_against_one():
    results = {
        "OpenArena, nodes 1": row(bytes=100, whole_bytes=200),
        "OpenArena, nodes 20": row(bytes=111, whole_bytes=211),
    }
    assert [line[-1] for line in lines(scaling.SUITE, results)[-2:]] == ["FAIL", "pass"]


def test_a_leak_is_not_flat():
    leaking = Row([row(daemon_mb=40 + run).samples[0] for run in range(10)])
    verdicts = {line[0]: line[-1] for line in memory.growth_table(leaking).rows}
    assert (verdicts["Daemon alone"], verdicts["Launcher"]) == ("FAIL", "pass")


@pytest.mark.parametrize(
    "failing",
    [pytest.param((), marks=pytest.mark.full), (0,), pytest.param((1,), marks=pytest.mark.full)],
    ids=["all", "even cases fail", "odd cases fail"],
)
def test_the_report_fills_every_block_and_keeps_the_prose(tmp_path, page, failing):
    def prose():
        return re.sub(r"<!-- bench.*?<!-- end -->", "", page.read_text(), flags=re.DOTALL)

    before, circumstances = prose(), conditions()
    for suite in SUITES.values():
        names = [case.name for case in suite.cases]
        for index, case in enumerate(suite.cases):
            samples, error = ([], "lost") if index % 2 in failing else (row(case.runs).samples, "")
            samples = [dict.fromkeys(suite.figures, 2.0) | sample for sample in samples]
            merge(tmp_path / f"{suite.name}.json", case.name, Row(samples, error, circumstances), names)
    write_sweeps([*SUITES.values(), soak.SUITE], tmp_path, page)
    text = page.read_text()
    assert prose() == before
    assert text.count(circumstances["machine"]) == len(SUITES)
    assert ("Error in" in text) == bool(failing)
    pictures = re.findall(r"!\[.*\]\((.*)\)", text)
    assert len(pictures) >= 2
    assert all(Image.open(tmp_path / name).width > 300 for name in pictures)


def test_the_report_says_what_was_not_run_even_in_a_page_saved_on_windows(tmp_path, page):
    write_sweeps([*SUITES.values(), soak.SUITE], tmp_path, page)
    clean = page.read_text()
    assert clean.count("has not been run") == len(SUITES) + 1
    page.write_text(clean, encoding="utf-8-sig", newline="\r\n")
    write_sweeps(SUITES.values(), tmp_path, page)
    assert page.read_text() == clean


def test_a_missing_marker_is_refused_and_the_page_kept(tmp_path, page):
    page.write_text(damaged := page.read_text().replace("<!-- end -->", "", 1))
    with pytest.raises(BenchError, match="bench targets"):
        write_sweeps(SUITES.values(), tmp_path, page)
    assert page.read_text() == damaged


def test_the_manual_has_the_saved_results_and_no_verdict(tmp_path):
    page = Path(shutil.copy(SUMMARY, tmp_path))
    write_summary(ROOT / "bench/results", page)
    assert page.read_text() == SUMMARY.read_text(), "run `python -m bench report`"
    assert not re.search(r"\| (pass|FAIL) |Not measured", page.read_text())


def test_the_summary_gives_no_figure_for_a_case_that_failed_or_was_not_run(tmp_path):
    page = Path(shutil.copy(SUMMARY, tmp_path))
    merge(tmp_path / "targets.json", "OpenArena", Row([], "lost", conditions()), ["OpenArena"])
    write_summary(tmp_path, page)
    assert re.search(r"\| OpenArena( +\| error){4}", page.read_text())
    assert page.read_text().count("Not measured.") == len(summary.BLOCKS) - 2
