"""Virtual X screens."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from PIL import Image, ImageGrab


@dataclass(frozen=True)
class XServer:
    display: str
    size: tuple[int, int]

    def environment(self, **variables: str) -> dict[str, str]:
        """The environment for a program on this screen, free of the user's own glwall switches."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GLWALL_", "WAYLAND_"))}
        return {**inherited, "DISPLAY": self.display, **variables}

    def screenshot(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display).convert("RGB")


@contextmanager
def open_xserver(width: int = 1280, height: int = 1024) -> Iterator[XServer]:
    """Starts Xvfb on a free display. Its socket is a file, so programs in any network namespace reach it."""
    reader, writer = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(writer),
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        f"{width}x{height}x24",
    ]
    with tempfile.TemporaryFile("w+") as log, os.fdopen(reader) as announcement:
        with os.fdopen(writer):
            server = subprocess.Popen(command, pass_fds=[writer], stdout=log, stderr=log)
        try:
            number = announcement.readline().strip()
            if not number:
                log.seek(0)
                raise RuntimeError(f"Xvfb did not start: {log.read()}")
            yield XServer(f":{number}", (width, height))
        finally:
            server.terminate()
            server.wait()
