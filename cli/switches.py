"""The GLWALL_ variables."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from glwall.cli.messages import MISUSED, Refusal
from glwall.wall.problems import nearest, quote

MAX_SYNC = 1_000_000

# The default comes first. Spelt out here so that `check` need not load the codecs; a test ties them to the enums.
CHOICES = {
    "GLWALL_DELTA": ("full", "repeat", "off"),
    "GLWALL_COMPRESS": ("auto", "zstd", "lz4", "lzo", "zlib", "off"),
    "GLWALL_MULTICAST": ("auto", "on", "off"),
    "GLWALL_BEZEL": ("on", "off"),
    "GLWALL_FIT": ("contain", "cover", "stretch", "native"),
    "GLWALL_SHOW": ("window", "view", "program"),
    "GLWALL_SHARP": ("auto", "on", "tile", "off"),
    "GLWALL_PREVIEW": ("on", "off"),
    "GLWALL_VERIFY": ("off", "on"),
    "GLWALL_SPLIT": ("2d", "dplex", "db", "pixel", "subpixel", "eye"),
    "GLWALL_READBACK": ("async", "sync"),
    "GLWALL_ROI": ("on", "off"),
}
MEANINGS = {
    "GLWALL_WALL": "the wall file, in place of $XDG_CONFIG_HOME/glwall/wall.toml",
    "GLWALL_FIT": "show the whole window, crop it to fill the wall, stretch it, or give it the wall's own size",
    "GLWALL_SHOW": "the GL window and its menus, only its 3D view, or all of the program with its dialogues",
    "GLWALL_SHARP": "what is drawn offscreen is sharp where it is needed, everywhere, on each tile, or nowhere",
    "GLWALL_WINDOW": "show only a window whose title contains this text",
    "GLWALL_VERIFY": "compare every frame on the wall with the program's own, and stop if they differ",
    "GLWALL_BEZEL": "hide what lies behind the monitors' frames",
    "GLWALL_PREVIEW": "also draw in the program's own window",
    "GLWALL_SYNC": "1, N, 0: the nodes flip together at every frame, at every Nth, or never",
    "GLWALL_DELTA": "send what differs from the last frame, only skip a repeated one, or send all",
    "GLWALL_COMPRESS": "the codec; auto follows the speed of the link",
    "GLWALL_MULTICAST": "use multicast where it arrives and TCP elsewhere, insist on it, or use TCP",
    "GLWALL_SPLIT": "how helpers share a node's frames",
    "GLWALL_READBACK": "a helper reads its pixels back while it draws on, or waits",
    "GLWALL_ROI": "a helper sends only the part that it has drawn in",
    "GLWALL_KEY_FILE": "the key, in place of $XDG_CONFIG_HOME/glwall/key",
}
_KNOWN = (*MEANINGS, "GLWALL_SWAP_LOCK")
_INTERNAL = (
    "GLWALL_SOCKET",
    "GLWALL_INPUT",
    "GLWALL_TRACKING",
    "GLWALL_PART",
    "GLWALL_PARTS",
    "GLWALL_PART_MODE",
    "GLWALL_PART_SOCKET",
)
_PREFIX = "GLWALL_"


class Switches(NamedTuple):
    delta: str
    compress: str
    multicast: str
    bezel: str
    fit: str
    sharp: str
    preview: str
    verify: str
    sync: int
    window: str | None
    split: str
    readback: str
    roi: str
    show: str


def read_switches(environment: Mapping[str, str]) -> Switches:
    """Case and surrounding space do not count, and an empty variable is an unset one."""
    values = {name: environment.get(name, "").strip().lower() or choices[0] for name, choices in CHOICES.items()}
    problems = [
        f"{name} is {quote(environment[name])}, but must be one of: {', '.join(CHOICES[name])}"
        for name, value in values.items()
        if value not in CHOICES[name]
    ]
    sync = environment.get("GLWALL_SYNC", "").strip() or "1"
    if not (sync.isdecimal() and len(sync) <= len(str(MAX_SYNC)) and int(sync) <= MAX_SYNC):
        problems.append(
            f"GLWALL_SYNC is {quote(sync)}, but must be 1 (a swap barrier every frame), "
            f"a number N up to {MAX_SYNC} (every N frames) or 0 (none)"
        )
    if (values["GLWALL_VERIFY"], values["GLWALL_PREVIEW"]) == ("on", "off"):
        problems.append(
            "GLWALL_VERIFY=on cannot be combined with GLWALL_PREVIEW=off: "
            "the preview is the picture that the wall's is compared with"
        )
    if problems:
        raise Refusal("\n".join(problems), MISUSED)
    choices = {name.removeprefix(_PREFIX).lower(): value for name, value in values.items()}
    return Switches(**choices, sync=int(sync), window=environment.get("GLWALL_WINDOW", "").strip() or None)


def idle_without_wall(switches: Switches) -> Iterator[str]:
    """A warning for each switch that is set and acts only on a wall from a file."""
    for name, value in (("GLWALL_FIT", switches.fit), ("GLWALL_SPLIT", switches.split)):
        if value != CHOICES[name][0]:
            yield f"{name}={value} has no effect without a wall file"


def ignored_variables(environment: Mapping[str, str]) -> Iterator[str]:
    """A warning for each variable that looks like a switch and has no effect."""
    for name in sorted(environment):
        if name.upper().startswith(_PREFIX) and name not in (*_KNOWN, *_INTERNAL):
            match = nearest(name[len(_PREFIX) :], (known.removeprefix(_PREFIX) for known in _KNOWN))
            yield f"{name} is ignored: there is no such switch" + (f"; did you mean {_PREFIX}{match}?" if match else "")
