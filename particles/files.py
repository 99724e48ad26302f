"""From the files that the user names to time steps."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from glwall.particles import npy
from glwall.particles.source import ParticleError, Step

HDF5_SUFFIXES = (".hdf5", ".h5", ".hdf")


def open_steps(paths: Sequence[Path], value: str | None = None, types: Collection[int] | None = None) -> list[Step]:
    """Reads only headers. The files of one snapshot make one step, however many of them are named."""
    steps: list[Step] = []
    seen: set[Path] = set()
    for path in (file for named in paths for file in _files(named)):
        if _is_npy(path):
            if types:
                raise ParticleError(f"--types is for HDF5 snapshots, and {path} is a .npy file")
            steps += npy.read_steps(path, value)
        elif path not in seen:
            from glwall.particles import gadget  # only here, as h5py is slow to load

            if not gadget.is_hdf5(path):
                raise ParticleError(f"{path} is neither a .npy file nor HDF5: it lacks the signature of either")
            snapshot = gadget.files_of_snapshot(path)
            seen.update(snapshot)
            steps.append(gadget.read_step(snapshot, value, types))
    if not any(step.count for step in steps):
        kinds = f" of type {' or '.join(map(str, types))}" if types else ""
        raise ParticleError(f"there are no particles{kinds} in {', '.join(map(str, paths))}")
    return steps


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(file for file in path.glob("*") if file.suffix.lower() in (".npy", *HDF5_SUFFIXES)):
        return files
    raise ParticleError(f"{path} is a folder with no .npy or .hdf5 file")


def _is_npy(path: Path) -> bool:
    try:
        if path.exists() and not path.is_file():
            raise ParticleError(f"{path} is not a regular file, so it cannot be read in shares")
        with path.open("rb") as file:
            signature = file.read(len(np.lib.format.MAGIC_PREFIX))
    except OSError as error:
        raise ParticleError(f"cannot read {path}: {error.strerror}") from None
    if not signature:
        raise ParticleError(f"{path} is empty")
    if signature.startswith(b"PK"):
        raise ParticleError(f"{path} is an archive, such as .npz, which cannot be read in shares; use numpy.save")
    return signature == np.lib.format.MAGIC_PREFIX
