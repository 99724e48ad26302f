"""The programs that are measured, and how to read what they print."""

import math
import re
import subprocess
import sysconfig
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Protocol

from bench.errors import BenchError

OPENARENA = Path("/usr/games/openarena")
PARAVIEW = Path(__file__).absolute().parents[1] / "build/lab/paraview/usr"
DEMO_FRAMES = 3398

Size = tuple[int, int]

_BRIEF_FRAMES = 8
_LEAD_IN_FRAMES = 10  # until the textures from loading have left the head node
_WAITS_A_FRAME = 2  # the game runs its console commands twice a frame
_FLIGHT_CENTRE = (-64, 0, 400)
_FLIGHT_RADIUS = 1100
_SETTINGS = {
    "net_enabled": "0",
    "s_initsound": "0",
    "cl_renderer": "opengl1",
    "r_mode": "-1",
    "r_fullscreen": "0",
    "com_introplayed": "1",
}


class Workload(Protocol):
    """It prints a line `begin` where its measured part starts."""

    def command(self, folder: Path) -> list[str]: ...

    def figures(self, line: str, seconds: float) -> dict[str, float] | None:
        """`frames` and more, if this line ends the measured part, `seconds` after it began."""

    def brief(self) -> "Workload":
        """The same, but only long enough to show that it works."""


@cache
def compiled(name: str, folder: Path) -> Path:
    source, program = Path(__file__).with_name(f"{name}.c"), folder / name
    flags = ["-O2", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-pthread"]
    command = ["cc", *flags, "-o", str(program), str(source), "-Wl,--as-needed", "-lGL", "-lX11", "-lm"]
    if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise BenchError(f"cannot compile {source}: {result.stderr}")
    return program


def _sized(name: str, folder: Path, window: Size) -> list[str]:
    return ["env", "BENCH_WINDOW={}x{}".format(*window), str(compiled(name, folder))]


def _game(window: Size, **settings: str) -> list[str]:
    """The game runs the setting activeAction at a map's first frame."""
    if not OPENARENA.exists():
        raise BenchError(f"{OPENARENA} is missing; `make bench-packages` installs it")
    settings |= {**_SETTINGS, "r_customwidth": str(window[0]), "r_customheight": str(window[1])}
    return [str(OPENARENA), *(word for name, value in settings.items() for word in ("+set", name, value))]


def _frame_rate(line: str) -> dict[str, float] | None:
    found = re.fullmatch(r"(\d+) frames ([\d.]+) fps", line)
    return {"frames": int(found[1]), "fps": float(found[2])} if found else None


@dataclass(frozen=True)
class Cubes:
    count: int
    mode: str
    length: str  # frames, or a time such as 1.5s
    steps: int = 0
    window: Size = (320, 240)

    def command(self, folder: Path) -> list[str]:
        return [*_sized("cubes", folder, self.window), str(self.count), self.length, self.mode, str(self.steps)]

    def figures(self, line: str, seconds: float) -> dict[str, float] | None:
        return _frame_rate(line)

    def brief(self) -> "Cubes":
        return Cubes(self.count, self.mode, str(_BRIEF_FRAMES), self.steps)


@dataclass(frozen=True)
class Streams:
    mode: str
    count: int
    seconds: float = 2
    mebibytes: int = 64  # of a mapped buffer
    window: Size = (640, 480)

    def command(self, folder: Path) -> list[str]:
        return [
            *_sized("streams", folder, self.window),
            self.mode,
            *map(str, (self.count, self.seconds, self.mebibytes)),
        ]

    def figures(self, line: str, seconds: float) -> dict[str, float] | None:
        return _frame_rate(line)

    def brief(self) -> "Streams":
        return Streams(self.mode, self.count, seconds=0, mebibytes=1)


@dataclass(frozen=True)
class OpenArena:
    """The bundled demo, or a stretch from its start."""

    frames: int | None = None
    small_textures: bool = False  # shortens loading on a slow link, and leaves the frames' calls as they are
    window: Size = (640, 480)

    def command(self, folder: Path) -> list[str]:
        script = "echo begin"
        if self.frames:
            lead_in, stretch = (_WAITS_A_FRAME * frames for frames in (_LEAD_IN_FRAMES, self.frames))
            script = f"wait {lead_in}; echo begin; wait {stretch}; echo end; quit"
        settings = {"timedemo": "1", "nextdemo": "quit", **({"r_picmip": "3"} if self.small_textures else {})}
        return [*_game(self.window, activeAction=f'"{script}"', **settings), "+demo", "demo088-test1"]

    def figures(self, line: str, seconds: float) -> dict[str, float] | None:
        if self.frames:
            return {"frames": self.frames, "fps": self.frames / seconds} if line == "end" else None
        found = re.match(r"(\d+) frames [\d.]+ seconds ([\d.]+) fps", line)
        if found and int(found[1]) != DEMO_FRAMES:
            raise BenchError(f"the demo played {found[1]} frames, not {DEMO_FRAMES}")
        return {"frames": DEMO_FRAMES, "fps": float(found[2])} if found else None

    def brief(self) -> "OpenArena":
        return OpenArena(_BRIEF_FRAMES, small_textures=True)


@dataclass(frozen=True)
class Flight:
    """Circles over oasago2, the ClusterGL paper's outdoor map, and looks across it. Debian's demo of it is too old."""

    frames: int = 1000
    window: Size = (640, 480)

    def command(self, folder: Path) -> list[str]:
        def places(frames: range) -> list[str]:
            return [f"{_viewpoint(frame)}; wait {_WAITS_A_FRAME}" for frame in frames]

        script = [*places(range(-_LEAD_IN_FRAMES, 0)), "echo begin", *places(range(self.frames)), "echo end", "quit"]
        name = f"flight{self.frames}.cfg"
        if not (path := folder / "baseoa" / name).exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text("\n".join(script) + "\n")
        # A team game starts with the player as a spectator. Each frame is one step of the server, at any frame rate.
        rules = {"g_gametype": "4", "fixedtime": "50", "com_maxfps": "0", "sv_floodProtect": "0", "sv_pure": "0"}
        game = _game(self.window, fs_steampath=str(folder), activeAction=f'"exec {name}"', timedemo="1", **rules)
        return [*game, "+devmap", "oasago2"]

    def figures(self, line: str, seconds: float) -> dict[str, float] | None:
        return {"frames": self.frames, "fps": self.frames / seconds} if line == "end" else None

    def brief(self) -> "Flight":
        return Flight(_BRIEF_FRAMES)


def _viewpoint(frame: int) -> str:
    degrees = frame / 2
    x = _FLIGHT_CENTRE[0] + _FLIGHT_RADIUS * math.cos(math.radians(degrees))
    y = _FLIGHT_CENTRE[1] + _FLIGHT_RADIUS * math.sin(math.radians(degrees))
    return f"setviewpos {x:.0f} {y:.0f} {_FLIGHT_CENTRE[2]} {degrees + 180:g}"


@dataclass(frozen=True)
class ParaView:
    frames: int = 40
    window: Size = (960, 540)

    def command(self, folder: Path) -> list[str]:
        if not PARAVIEW.exists():
            raise BenchError(f"{PARAVIEW} is missing; `make bench-packages` unpacks it")
        return [
            "env",
            f"LD_LIBRARY_PATH={PARAVIEW}/lib/{sysconfig.get_config_var('MULTIARCH')}",
            f"PYTHONPATH={PARAVIEW}/lib/python3/dist-packages",
            "PATH=/usr/bin:/bin",
            str(PARAVIEW / "bin/pvpython3.11"),
            str(Path(__file__).absolute().with_name("paraview_animation.py")),
            *map(str, (self.frames, *self.window)),
        ]

    def figures(self, line: str, seconds: float) -> dict[str, float] | None:
        return _frame_rate(line)

    def brief(self) -> "ParaView":
        return replace(self, frames=_BRIEF_FRAMES)


@dataclass(frozen=True)
class Probe:
    """One of the C programs here that end with a line `figures NAME=VALUE...`."""

    name: str
    frames: int

    def command(self, folder: Path) -> list[str]:
        return [str(compiled(self.name, folder)), str(self.frames)]

    def figures(self, line: str, seconds: float) -> dict[str, float] | None:
        if not line.startswith("figures "):
            return None
        return {"frames": self.frames} | {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", line)}

    def brief(self) -> "Probe":
        return Probe(self.name, _BRIEF_FRAMES)
