"""What each node is doing, as data and as a table."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from glwall.operations.asking import Answer, Silent, try_asking
from glwall.operations.parallel import for_each
from glwall.operations.trouble import printable
from glwall.wall.wall import Node

Status = dict[str, Any]

_STYLES = {"showing": "green", "idle": "", "starting": "yellow", "joining": "yellow"}  # any other is red


def gather(nodes: Sequence[Node], key: bytes) -> Status:
    answers = for_each(nodes, lambda node: try_asking(node, key))
    shows = [answer["show"] for answer in answers if not isinstance(answer, Silent) and answer["show"]]
    show = max(shows, key=lambda show: (show["figures"] or {}).get("frames", -1), default=None)
    figures = dict(show["figures"] or {}) if show else {}
    seen_by_head = figures.pop("nodes", {})
    return {
        "show": show and {"head": show["head"], "seconds": show["seconds"], **figures},
        "nodes": [
            _row(node, answer, seen_by_head.get(node.name, {})) for node, answer in zip(nodes, answers, strict=True)
        ],
    }


def _row(node: Node, answer: Answer | Silent, seen_by_head: dict[str, Any]) -> dict[str, Any]:
    row = {
        "name": node.name,
        "address": f"{node.host}:{node.port}",
        **{name: seen_by_head.get(name) for name in ("path", "loss", "busy", "drops", "trouble")},
    }
    if isinstance(answer, Silent):
        state = "down" if answer.check == "reach" else f"other {answer.check}"
        return {**row, "state": state, "trouble": answer.cause, "uptime": None}
    return {**row, "state": seen_by_head.get("state", answer["state"]), "uptime": answer["uptime"]}


def as_table(status: Status) -> Group:
    """Every cell is a Text, so that no name is read as markup."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("node", "state", "path", "loss", "busy", "drops", "note"):
        table.add_column(heading, justify="right" if heading in ("loss", "busy", "drops") else "left", overflow="fold")
    show = status["show"]
    for row in status["nodes"]:
        is_slowest = show and show.get("slowest_node") == row["name"]
        table.add_row(
            _text(row["name"]),
            _text(row["state"], _STYLES.get(row["state"], "red")),
            _text(row["path"]),
            _text(None if row["loss"] is None else f"{row['loss']:.1%}"),
            _text(None if row["busy"] is None else f"{row['busy']:.0%}"),
            _text(row["drops"]),
            _text(row["trouble"] or ("slowest" if is_slowest else None)),
        )
    return Group(*map(_text, _summarise(show)), Text(), table)


def _summarise(show: dict[str, Any] | None) -> list[str]:
    if show is None:
        return ["no show"]
    minutes, seconds = divmod(int(show["seconds"]), 60)
    title = f"show from {show['head']}, for {minutes // 60}:{minutes % 60:02}:{seconds:02}"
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
