"""What all runs share: namespaces that nothing can leave, an X screen, a key and a scratch folder."""

import ctypes
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from bench.errors import BenchError
from bench.usage import descendants
from tests.support.xserver import open_xserver

GLWALL = (sys.executable, "-P", "-m", "glwall.cli")

_CLONE_NEWNS, _CLONE_NEWNET = 0x20000, 0x40000000


class Driver(Enum):
    """Each value is the variable that chooses it."""

    NULL = "GALLIUM_NOOP"
    LLVMPIPE = "LIBGL_ALWAYS_SOFTWARE"
    UNRASTERISED = "LP_NO_RAST"  # llvmpipe, holding all its data but shading no pixel


@dataclass(frozen=True)
class Rig:
    folder: Path
    display: str
    xserver: int  # its process

    def new_home(self) -> tempfile.TemporaryDirectory[str]:
        """The game saves its settings, so each run has its own."""
        return tempfile.TemporaryDirectory(dir=self.folder)

    def environment(self, driver: Driver) -> dict[str, str]:
        """Nothing of the user's but PATH, so that no switch of theirs changes a figure."""
        return {
            "PATH": os.environ["PATH"],
            "DISPLAY": self.display,
            "GLWALL_KEY_FILE": str(self.folder / "key"),
            "HOME": str(self.folder),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "SDL_AUDIODRIVER": "dummy",
            "LIBGL_ALWAYS_SOFTWARE": "1",
            driver.value: "1",
        }


def isolate() -> None:
    """Takes this process off the network for good. Call it before any thread starts."""
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.unshare(_CLONE_NEWNS | _CLONE_NEWNET):
        raise BenchError(f"cannot make network namespaces: {os.strerror(ctypes.get_errno())}; run as root")
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # From here Xvfb cannot tell which displays are taken, and would replace their sockets. And LANs that are named
    # in a folder of our own vanish with us, however we end.
    for folder, mode in (("/tmp/.X11-unix", "1777"), ("/run/netns", "755")):
        subprocess.run(["mkdir", "-p", "-m", mode, folder], check=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"mode={mode}", "bench", folder], check=True)


@contextmanager
def open_rig() -> Iterator[Rig]:
    isolate()
    others = set(descendants(os.getpid()))
    with tempfile.TemporaryDirectory(prefix="glwall-bench-") as folder, open_xserver() as screen:
        xserver = next(pid for pid in descendants(os.getpid()) if pid not in others)
        rig = Rig(Path(folder), screen.display, xserver)
        subprocess.run([*GLWALL, "keygen"], env=rig.environment(Driver.NULL), capture_output=True, check=True)
        yield rig
