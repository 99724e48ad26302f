"""What each node is doing, as data and as a table."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from glwall.operations.errors import printable
from glwall.operations.findings import Verdict
from glwall.operations.health import Show, all_shows, entry_in, find_show, judge_in_show
from glwall.operations.monitors import judge_display, judge_monitors
from glwall.operations.parallel import for_each
from glwall.operations.query import Answer, Silent, try_asking_same_build
from glwall.protocol.wire.show_card import Area
from glwall.wall.wall import Node, Wall

Status = dict[str, Any]

_STYLES = {"showing": "green", "idle": "", "starting": "yellow", "joining": "yellow"}  # any other is red


def gather(wall: Wall, nodes: Sequence[Node], key: bytes) -> Status:
    answers = for_each(nodes, lambda node: try_asking_same_build(node, key))
    show = find_show(answers, [node for node in wall.all_nodes if node not in nodes], key)
    shows = all_shows(answers)
    if show and not any(each["figures"] for each in shows):
        shows = [show]
    rows = [_row(wall, node, answer, shows) for node, answer in zip(nodes, answers, strict=True)]
    listed = [_listed(each) for each in shows]
    return {
        "ok": not any(row["faults"] for row in rows),
        "show": next(iter(listed), None),
        "shows": listed,
        "nodes": rows,
    }


def _listed(show: Show) -> dict[str, Any]:
    figures = {name: value for name, value in (show["figures"] or {}).items() if name != "nodes"}
    return {name: value for name, value in show.items() if name != "figures"} | figures


def _row(wall: Wall, node: Node, answer: Answer | Silent, shows: list[Show]) -> dict[str, Any]:
    own_shows = [show for show in shows if entry_in(show, node)]
    entry = entry_in(own_shows[0], node) if own_shows else {}
    own_fault: str | None
    if isinstance(answer, Silent):
        state = "down" if answer.check == "reach" else f"other {answer.check}"
        own_fault, uptime = answer.cause, None
    else:
        own_fault, uptime = answer["display_fault"], answer["uptime"]
        state = entry.get("state") or ("no display" if own_fault else answer["state"])
    findings = [found for show in own_shows if not own_fault for found in judge_in_show(node, show)]
    dark = None
    if node.screens and not (own_fault or isinstance(answer, Silent) or answer["headless"]):
        seen = judge_display(node, answer), judge_monitors(wall, node, answer)
        dark = next((found.detail for found in seen if found.verdict is Verdict.FAULT), None)
        findings += seen
    faults = [own_fault] if own_fault else [found.detail for found in findings if found.verdict is Verdict.FAULT]
    return {
        "name": node.name,
        "address": f"{node.host}:{node.port}",
        "state": state,
        "uptime": uptime,
        **{name: entry.get(name) for name in ("path", "loss", "busy", "drops")},
        "trouble": own_fault or dark or entry.get("fault") or entry.get("trouble") or entry.get("fell_back"),
        "faults": faults,
        "warnings": [found.detail for found in findings if found.verdict is Verdict.WARNING],
    }


def as_table(status: Status) -> Group:
    """Every cell is a Text, so that no name is read as markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("node", "state", "path", "loss", "busy", "drops", "note"):
        table.add_column(heading, justify="right" if heading in ("loss", "busy", "drops") else "left", overflow="fold")
    show = status["show"]
    for row in status["nodes"]:
        table.add_row(
            _text(row["name"]),
            _text(row["state"], "red" if row["faults"] else _STYLES.get(row["state"], "red")),
            _text(row["path"]),
            _text(None if row["loss"] is None else f"{row['loss']:.1%}"),
            _text(None if row["busy"] is None else f"{row['busy']:.0%}"),
            _text(row["drops"]),
            _note(row, is_slowest=bool(show) and show.get("slowest_node") == row["name"]),
        )
    lines = [line for each in status["shows"] for line in _summarise(each)] or ["no show"]
    return Group(*map(_text, lines), Text(), table)


def _note(row: dict[str, Any], is_slowest: bool) -> Text:
    if row["faults"]:
        return _text(f"FAULT: {'; '.join([*row['faults'], *row['warnings']])}", "red")
    if row["warnings"]:
        return _text("; ".join(row["warnings"]), "yellow")
    if row["drops"] and row["trouble"]:
        return _text(f"earlier: {row['trouble']}")
    return _text("slowest" if is_slowest else None)


def _summarise(show: dict[str, Any]) -> list[str]:
    minutes, seconds = divmod(int(show["seconds"]), 60)
    place = f", at {Area(*show['at'])}" if show["at"] else ""
    title = (
        f"show {show['id']}: {show['program']}, run by {show['user']} from {show['head']}{place}, "
        f"for {minutes // 60}:{minutes % 60:02}:{seconds:02}"
    )
    if "frames" not in show:
        return [title, "its head node gives no figures"]
    skew = "{median:.1f} ms (p99 {p99:.1f})".format(**show["skew_ms"]) if show["skew_ms"] else "not measured"
    rate = f"{decimal(int(show['bytes_per_second']))}/s"
    return [
        title,
        f"{show['fps']:.1f} fps, frame {show['frames']}; {rate}, {decimal(show['wire_bytes'])} in all",
        f"loss {show['loss']:.1%}; skew {skew}; slowest node: {show['slowest_node'] or 'none'}",
    ]


def _text(value: object, style: str = "") -> Text:
    return Text("" if value is None else printable(str(value)), style)
