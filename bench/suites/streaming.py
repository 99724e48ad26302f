"""glwall beside pixel streaming, on a wall of 3840 x 2160 across the same link."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from bench.cluster import Cluster, Setup
from bench.errors import BenchError
from bench.measure import Sample, lines_from
from bench.results import Results
from bench.rig import Rig
from bench.stepping import SteppedShow
from bench.suite import Case, Suite
from bench.tables import Table, middle, number, tabulate
from bench.workloads import Cubes, Flight, ParaView, Size, Streams, Workload
from tests.support.processes import running
from tests.support.xserver import open_xserver

WALL = (3840, 2160)
CODECS = ("JPEG", "H.264")

_SETUP = Setup(canvas=WALL)
_LINK_BYTES_A_SECOND = _SETUP.megabits * 1e6 / 8
_NODE = "10.77.0.2"
_STREAMER = (sys.executable, str(Path(__file__).absolute().parents[1] / "pixel_streamer.py"))
_ENDLESS = 10_000  # frames or seconds

Filmable = Cubes | Flight | ParaView | Streams


@dataclass(frozen=True)
class PixelStream:
    """Films the program on llvmpipe, and sends the film with each codec. Drawing and reading back are not timed."""

    program: Filmable
    lead_in: int = 1  # frames, until the picture is typical
    frames: int = 13
    size: Size = WALL

    def brief(self) -> "PixelStream":
        return replace(self, lead_in=1, frames=3, size=(320, 240))

    def measure(self, rig: Rig) -> Sample:
        film = rig.folder / "film.npy"
        sample: Sample = {}
        with ExitStack() as stack:
            cluster = Cluster(rig, _SETUP, stack)
            self._record(rig, cluster, film)
            for codec in CODECS:
                sample |= {f"{codec}_{name}": value for name, value in _stream(cluster, codec, film).items()}
        return sample

    def _record(self, rig: Rig, cluster: Cluster, film: Path) -> None:
        """The pictures are those of the program's own window. The show only serves to hold it after each frame."""
        with open_xserver(*self.size) as screen, ExitStack() as stack:
            program = replace(self.program, window=self.size).command(rig.folder)
            show = SteppedShow(replace(rig, display=screen.display), cluster, program, stack)
            show.draw_until_begin()
            show.draw(self.lead_in)
            frames = []
            for _ in range(self.frames):
                show.draw(1)
                frames.append(np.asarray(screen.screenshot()))
        if any(np.array_equal(*pair) for pair in pairwise(frames)):
            raise BenchError("the film has the same picture twice")
        np.save(film, frames)


def _stream(cluster: Cluster, codec: str, film: Path) -> Sample:
    with running(cluster.lan.command(1, *_STREAMER, "receive", codec, _NODE), stdout=subprocess.PIPE) as receiver:
        assert receiver.stdout
        lines = lines_from(receiver.stdout.fileno(), None)
        if next(lines) != "listening":
            raise BenchError("the pixel stream's receiver did not start")
        command = cluster.lan.command(0, *_STREAMER, "send", codec, _NODE, str(film))
        sender = subprocess.run(command, stdout=subprocess.PIPE)
        if sender.returncode or not (received := next(lines)):
            raise BenchError(f"the {codec} stream broke off")
        return {**json.loads(sender.stdout), **json.loads(received)}


PROGRAMS: dict[str, tuple[Workload, PixelStream]] = {
    "OpenArena, outdoors": (Flight(), PixelStream(Flight())),
    "cubes 2500 spin": (Cubes(2500, "spin", "1s"), PixelStream(Cubes(2500, "spin", str(_ENDLESS)))),
    "ParaView": (ParaView(20), PixelStream(ParaView(_ENDLESS))),
    "swarm 200000": (Streams("swarm", 200_000, 5), PixelStream(Streams("swarm", 200_000, _ENDLESS), lead_in=120)),
    "video 1080": (Streams("video", 1080), PixelStream(Streams("video", 1080, _ENDLESS))),
}


def pixels_name(program: str) -> str:
    return f"{program}, as pixels"


CASES = [
    *(Case(name, workload, _SETUP) for name, (workload, _) in PROGRAMS.items()),
    *(Case(pixels_name(name), stream) for name, (_, stream) in PROGRAMS.items()),
]


def tables(results: Results) -> Iterator[Table]:
    columns = {"Fps": middle("fps"), "KB a frame": middle("bytes", 1e-3)}
    yield tabulate("glwall:", results, ["Workload"], {name: [name] for name in PROGRAMS}, columns)
    for codec in CODECS:
        yield _codec_table(results, codec)


def _codec_table(results: Results, codec: str) -> Table:
    columns = {
        "Fps": middle(f"{codec}_fps"),
        "KB a frame": middle(f"{codec}_bytes", 1e-3),
        "Encoding, CPU ms": middle(f"{codec}_encode_ms"),
        "Decoding, CPU ms": middle(f"{codec}_decode_ms"),
        "Fps that the link allows": lambda row: number(_LINK_BYTES_A_SECOND / row.median(f"{codec}_bytes")),
    }
    return tabulate(f"{codec}:", results, ["Workload"], {pixels_name(name): [name] for name in PROGRAMS}, columns)


_FIGURES = [f"{codec}_{name}" for codec in CODECS for name in ("fps", "bytes", "encode_ms", "decode_ms")]
SUITE = Suite("streaming", CASES, tables, figures=_FIGURES)
