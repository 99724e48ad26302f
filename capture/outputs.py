"""The files that a show leaves: its screenshot and its statistics."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from glwall.capture.errors import LaunchError
from glwall.protocol.messages import Picture
from glwall.wall.geometry import Size

MAX_SCREENSHOT_PIXELS = 500_000_000


def check_writable(path: Path) -> None:
    """Fails before the work rather than after it, and leaves the file as it is."""
    with writing(path):
        if path.is_dir():
            cause = "it is a folder"
        elif not path.parent.is_dir():
            cause = f"there is no folder {path.parent}"
        elif not os.access(path if path.exists() else path.parent, os.W_OK):
            cause = "permission denied"
        else:
            return
    raise LaunchError(f"cannot write {path}: {cause}")


def check_screenshot_size(canvas: Size) -> None:
    if canvas[0] * canvas[1] > MAX_SCREENSHOT_PIXELS:
        limit = MAX_SCREENSHOT_PIXELS // 1_000_000
        raise LaunchError(f"a screenshot may have {limit} megapixels, but the canvas is {canvas[0]} x {canvas[1]}")


def save_screenshot(path: Path, canvas: Size, pictures: Iterable[Picture]) -> None:
    from PIL import Image

    check_screenshot_size(canvas)
    image = Image.new("RGB", canvas)
    for (x, y, width, height), rgb in pictures:
        image.paste(Image.frombytes("RGB", (width, height), rgb), (x, y))
    with writing(path):
        image.save(path, "PNG", compress_level=3)


def save_stats(path: Path, stats: Mapping[str, object]) -> None:
    with writing(path):
        path.write_text(json.dumps(stats, indent=2) + "\n")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LaunchError(f"cannot write {path}: {error.strerror or error}") from None
