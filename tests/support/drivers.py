"""Drivers other than Debian's llvmpipe, each as the environment that selects it, and a wall with one at each end.

`python -m tests.support.drivers FOLDER` builds the strict driver there, and prints its variables.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.support.network import Word, isolated
from tests.support.scenes import GLWALL

Driver = dict[str, str]

LLVMPIPE: Driver = {}
ZINK: Driver = {"GALLIUM_DRIVER": "zink", "LIBGL_ALWAYS_SOFTWARE": "1"}  # on lavapipe
VERSION_3_3: Driver = {"MESA_GL_VERSION_OVERRIDE": "3.3COMPAT", "MESA_GLSL_VERSION_OVERRIDE": "450"}

STRICT_SOURCES = Path(__file__).parents[1] / "drivers" / "strict"


def build_strict(folder: Path) -> Driver:
    """Mesa with NVIDIA's habits: each file in tests/drivers/strict names one."""
    library, manifest = folder / "libGLX_strict.so.0", folder / "strict.json"
    flags = ["-shared", "-fPIC", "-fvisibility=hidden", "-D_GNU_SOURCE", "-Wall", "-Werror", "-Wl,-z,nodelete"]
    subprocess.run(["cc", *flags, *STRICT_SOURCES.glob("*.c"), "-o", library, "-ldl", "-pthread"], check=True)
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": {"library_path": str(library)}}))
    return {
        "LD_LIBRARY_PATH": str(folder),
        "__GLX_VENDOR_LIBRARY_NAME": "strict",
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(manifest),
    }


def mesa_in(prefix: Path) -> Driver:
    """A Mesa with glvnd's vendor libraries that is installed there, such as conda-forge's mesa-llvmpipe."""
    return {
        "LD_LIBRARY_PATH": str(prefix / "lib"),
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(prefix / "share/glvnd/egl_vendor.d/50_mesa.json"),
        # Two releases that share a cache cut its index short under each other, which is a bus error.
        "MESA_SHADER_CACHE_DIR": str(prefix / "shader_cache"),
    }


def nvidia(manifest: Path) -> Driver:
    """NVIDIA's driver, by its 10_nvidia.json. Its GLX also draws for an Xvfb."""
    return {"__GLX_VENDOR_LIBRARY_NAME": "nvidia", "__EGL_VENDOR_LIBRARY_FILENAMES": str(manifest)}


def counting(strict: Driver, folder: Path) -> Driver:
    """The strict driver, which leaves its counts of synchronising calls in a new folder."""
    folder.mkdir()
    return strict | {"STRICT_DRIVER_COUNTS": str(folder)}


def counted_frames(driver: Driver) -> list[Counter[str]]:
    """The calls before each swap, in the one process that has swapped."""
    (file,) = Path(driver["STRICT_DRIVER_COUNTS"]).iterdir()
    return [Counter(json.loads(line)) for line in file.read_text().splitlines()]


def between(head: Driver, nodes: Driver, options: list[Word], program: list[str]) -> list[str]:
    """The command line of `glwall run --local`, with one driver for the program and another for the nodes."""

    def assignments(driver: Driver) -> list[str]:
        return [f"{name}={value}" for name, value in driver.items()]

    own_driver = ["env", *(f"--unset={name}" for name in nodes), *assignments(head)]
    own_driver += ["sh", "-c", 'exec "$@"', "sh"]  # env would take a path with "=" in it for a variable
    return isolated("env", *assignments(nodes), GLWALL, "run", "--local", *options, "--", *own_driver, *program)


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    target.mkdir(parents=True, exist_ok=True)
    print(*(f"{name}={value}" for name, value in build_strict(target).items()))
