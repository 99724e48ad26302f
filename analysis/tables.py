"""A report's sections, which the terminal and the page both show."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from glwall.analysis.advice import amount
from glwall.analysis.model import TECHNIQUES
from glwall.analysis.report import SPLITS, Report

SHOWN_GPUS = ("2", "3", "4", "6", "8", "12", "16")
_MOST_ROWS = 12


class Section(NamedTuple):
    key: str
    title: str
    notes: Sequence[str]
    heads: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


def spoken(technique: str) -> str:
    return "better of the last two" if technique == "best" else technique.replace("_", " ")


def sections(report: Report) -> list[Section]:
    return [_summary(report), *_traffic(report), _dependencies(report), *_predictions(report)]


def _summary(report: Report) -> Section:
    notes = [
        f"Program: {shlex.join(report['program'])}",
        f"{report['frames']:,} frames in {report['seconds']:.1f} s, with {report['calls']:,} calls.",
        f"{amount(report['raw_bytes'])} from the program, {amount(report['stream_bytes'])} after the cache, "
        f"{amount(report['file_bytes'])} in the file.",
    ]
    if report["needs"]:
        notes.append(f"Needs: {', '.join(report['needs'])}.")
    if report["unsupported"]:
        notes.append(f"Used, but not carried: {', '.join(report['unsupported'])}.")
    if report["cut_short"]:
        notes.append("The file is cut short; this covers what comes before the cut.")
    return Section("summary", "Recording", notes)


def _traffic(report: Report) -> list[Section]:
    def rows(table: str, most: int | None = None) -> list[list[str]]:
        return [
            [name, f"{row['calls']:,}", amount(row["bytes"]), f"{row['bytes'] / report['stream_bytes']:.1%}"]
            for name, row in list(report[table].items())[:most]
        ]

    arrays = [[name, amount(row["bytes"]), amount(row["cached_bytes"])] for name, row in report["arrays"].items()]
    figures = ("Calls", "Bytes", "Share")
    return [
        Section("kinds", "Calls and bytes by kind", [], ("Kind", *figures), rows("kinds")),
        Section("size", "What makes the stream large", report["why_large"], ("Command", *figures), rows("commands", 8)),
        Section("arrays", "Arrays", [], ("Contents", "Sent", "Saved by the cache"), arrays),
    ]


def _dependencies(report: Report) -> Section:
    found = report["dependencies"]
    notes = [f"{found['within_frames']:,} within frames and {found['between_frames']:,} between frames."]
    if len(found["surfaces"]) > _MOST_ROWS:
        notes.append(f"These are the busiest {_MOST_ROWS} of {len(found['surfaces'])} surfaces; the JSON has all.")
    counts = ("frames_written", "within_frames", "between_frames", "not_cleared")
    rows = [
        [row["surface"], f"{row['width']}x{row['height']}", *(f"{row[key]:,}" for key in counts)]
        for row in found["surfaces"][:_MOST_ROWS]
    ]
    heads = ("Surface", "Size", "Frames written", "Within", "Between", "Not cleared")
    return Section("dependencies", "Render-to-texture dependencies", notes, heads, rows)


def _predictions(report: Report) -> list[Section]:
    def row(name: str, gains: dict[str, float]) -> list[str]:
        return [name, *(f"{gains[n]:.2f}" if n in gains else "" for n in SHOWN_GPUS)]

    predicted, machine, work = report["predictions"], report["machine"], report["work"]
    paper = [row(f"split, {spoken(way)}", predicted["split_frame"][way]) for way in TECHNIQUES]
    paper.append(row("alternate frames", predicted["alternate_frame"]))
    for groups in (2, 3, 4):
        gains = {str(each["gpus"]): each["best"] for each in predicted["combined"] if each["groups"] == groups}
        paper.append(row(f"combined, {groups} groups", gains))
    assumed = (
        f"For a bus of {machine['bus_bandwidth'] / 1e9:g} GB/s, and GPUs that do {machine['fill_rate'] / 1e6:,.0f} "
        f"million pixels or {machine['vertex_rate'] / 1e6:,.0f} million vertices a second. "
        f"Geometry is {work['geometry_share']:.0%} of the work, and offscreen passes {work['offscreen_share']:.0%}."
    )
    helpers = "Every renderer runs the offscreen passes, so textures stay current as in concurrent update, with no bus."
    own = [row(f"GLWALL_SPLIT={split}", predicted["glwall"][split]) for split in SPLITS]
    return [
        Section("paper", "Predicted speed-up of GPUs that share textures", [assumed], ("GPUs", *SHOWN_GPUS), paper),
        Section("glwall", "Predicted speed-up with glwall's helpers", [helpers], ("Renderers", *SHOWN_GPUS), own),
        Section("recommendation", "Recommendation", [report["recommendation"]["text"]]),
    ]
