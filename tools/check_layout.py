"""`python -m tools.check_layout FOLDER...` checks the source folders' sizes, and which C may include which."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

MOST_FILES = 26

SHIM, REPLAY = "capture/shim", "renderer/replay"

# A folder's C may include its own headers, those of the folders named here, and whatever those may include.
INCLUDES: dict[str, Sequence[str]] = {
    f"{SHIM}/interpose": [f"{SHIM}/snapshot", f"{SHIM}/culling"],
    f"{SHIM}/culling": [f"{SHIM}/core"],
    f"{SHIM}/snapshot": [f"{SHIM}/retained"],
    f"{SHIM}/retained": [f"{SHIM}/marshal"],
    f"{SHIM}/marshal": [f"{SHIM}/shadow"],
    f"{SHIM}/shadow": [f"{SHIM}/core"],
    f"{SHIM}/core": ["capture/ring", "glapi/runtime"],
    "capture/ring": ["protocol/stream"],
    "capture/process": ["glapi/runtime"],
    REPLAY: [f"{REPLAY}/tile_culling", f"{REPLAY}/decompose"],
    f"{REPLAY}/tile_culling": [f"{REPLAY}/offaxis"],
    f"{REPLAY}/offaxis": [f"{REPLAY}/camera", f"{REPLAY}/scene"],
    f"{REPLAY}/camera": [f"{REPLAY}/core"],
    f"{REPLAY}/scene": [f"{REPLAY}/upscale"],
    f"{REPLAY}/decompose": [f"{REPLAY}/tile", f"{REPLAY}/shaders"],
    f"{REPLAY}/upscale": [f"{REPLAY}/tile", f"{REPLAY}/shaders"],
    f"{REPLAY}/tile": [f"{REPLAY}/core"],
    f"{REPLAY}/shaders": [f"{REPLAY}/core"],
    f"{REPLAY}/core": [f"{REPLAY}/winsys", "glapi/tracker"],
    f"{REPLAY}/winsys": ["glapi/runtime"],
    "analysis": ["glapi/tracker"],
    "protocol/recording": ["glapi/runtime"],
    "protocol/wire": ["glapi/runtime"],
    "protocol/codec/diff": ["protocol/codec/motion"],
    "protocol/codec/motion": ["protocol/codec"],
    "protocol/codec": ["glapi/runtime"],
    "glapi/tracker": ["glapi/runtime"],
    "glapi/runtime": ["protocol/stream"],
    "protocol/stream": [],
    "selftest": ["selftest/scenes"],
    "selftest/scenes/scaled": ["selftest/scenes"],
    "selftest/scenes": [],
}

# These are loaded as libraries, never imported.
C_ONLY = (SHIM, REPLAY)

_INCLUDE = re.compile(r'^\s*#\s*include "(.*)/[^/]*"', re.MULTILINE)  # a bare name is the folder's own, or generated


def _reachable(folder: str) -> set[str]:
    return {folder}.union(*map(_reachable, INCLUDES[folder]))


def _problems_in(file: Path) -> Iterator[str]:
    folder = str(file.parent)
    if file.suffix == ".py" and folder.startswith(C_ONLY):
        yield f"{file}: this folder is for C alone"
    if file.suffix not in (".c", ".h"):
        return
    if folder not in INCLUDES:
        yield f"{file}: give {folder} its place in the table in tools/check_layout.py"
        return
    for included in sorted(set(_INCLUDE.findall(file.read_text())) - _reachable(folder)):
        yield f"{file}: {folder} may not include from {included}"


def problems(folders: Sequence[str]) -> Iterator[str]:
    paths = (path for folder in folders for path in Path(folder).rglob("*"))
    files = sorted(path for path in paths if path.is_file() and path.suffix not in (".pyc", ".so"))
    for file in files:
        yield from _problems_in(file)
    for folder, count in Counter(file.parent for file in files).items():
        if count > MOST_FILES:
            yield f"{folder}: {count} files are more than {MOST_FILES}; divide them by job"


if __name__ == "__main__":
    sys.exit("\n".join(problems(sys.argv[1:])) or None)
