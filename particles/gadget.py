"""Reads HDF5 snapshots in the layout of GADGET, which AREPO, GIZMO and SWIFT use too.

See https://wwwmpa.mpa-garching.mpg.de/gadget4/06_snapshotformat/
"""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from glwall.particles.source import ESTIMATE, Array, Block, ParticleError, Rows, Step, constant, is_real

_PIECE_OF_SNAPSHOT = re.compile(r"(.+)\.(\d+)(\.[^.]+)")  # snapshot_007.15.hdf5
_GROUP = re.compile(r"PartType(\d+)")


@dataclass(frozen=True)
class _Group:
    """The particles of one type in one file."""

    path: Path
    name: str
    count: int
    datasets: Collection[str]  # those with a number or a vector for each particle
    mass: float  # from the header's MassTable, where 0 means that each particle has its own

    def rows(self, dataset: str) -> Rows:
        def read(span: slice) -> Array:
            with _opened(self.path) as file:
                return np.asarray(file[self.name][dataset][span])

        return read

    def find(self, value: str) -> Rows | None:
        for dataset in self.datasets:
            if dataset.lower() == value.lower():
                return self.rows(dataset)
        return constant(self.mass) if value.lower() == "masses" and self.mass else None


def is_hdf5(path: Path) -> bool:
    return bool(h5py.is_hdf5(path))


def files_of_snapshot(path: Path) -> list[Path]:
    """All the files of the snapshot to which this one belongs."""
    with _opened(path) as file:
        count = int(max(_header(file, "NumFilesPerSnapshot"), default=1))
    if count <= 1:
        return [path]
    if not (name := _PIECE_OF_SNAPSHOT.fullmatch(path.name)):
        raise ParticleError(f"{path} is one of {count} files, but is not named like NAME.0.hdf5: the rest are missing")
    paths = []
    for index in range(count):
        paths.append(path.with_name(f"{name[1]}.{index}{name[3]}"))
        if not paths[-1].exists():
            raise ParticleError(f"{paths[-1]} is missing: the header of {path.name} says that there are {count} files")
    return paths


def read_step(paths: list[Path], value: str | None, types: Collection[int] | None) -> Step:
    groups = [group for path in paths for group in _groups(path, types)]
    with _opened(paths[0]) as file:
        box, time = _header(file, "BoxSize"), _header(file, "Time")
        note = None if "Header" in file else f"{paths[0]} has no Header, so it is taken to be a whole snapshot"

    if value is None:  # only gas has a density as a rule, and one legend cannot serve two kinds of value
        value = next((name for name in ("Density", "Densities") if all(g.find(name) for g in groups)), ESTIMATE)
    blocks = [Block(group.count, group.rows("Coordinates"), _values(group, value)) for group in groups]
    name = paths[0].name + "".join(f", time {moment:.4g}" for moment in time[:1])
    box_size = np.resize(box, 3).tolist() if len(box) in (1, 3) and min(box) > 0 else None
    return Step(name, paths, blocks, None if value == ESTIMATE else value, box_size, note)


def _values(group: _Group, value: str) -> Rows:
    if value == ESTIMATE:
        return group.find("Masses") or constant(1)
    if rows := group.find(value):
        return rows
    raise ParticleError(
        f"{group.path} has no {group.name}/{value} with a value for each particle; that group has "
        f"{', '.join(group.datasets)}. Choose another --value, or other --types"
    )


def _groups(path: Path, types: Collection[int] | None) -> Iterator[_Group]:
    with _opened(path) as file:
        promised, masses = dict(enumerate(_header(file, "NumPart_ThisFile"))), _header(file, "MassTable")
        present = {int(match[1]) for name in file if (match := _GROUP.fullmatch(name))}
        if not present and not promised:
            found = ", ".join(list(file)[:12]) or "nothing"
            raise ParticleError(f"{path} has no group PartType0 to PartType5 with Coordinates; it has {found}")

        for kind in sorted(present | promised.keys()):
            name = f"PartType{kind}"
            coordinates = file.get(f"{name}/Coordinates")
            if (types and kind not in types) or (coordinates is None and promised.get(kind) == 0):
                continue
            if not isinstance(coordinates, h5py.Dataset):
                raise ParticleError(f"{path} has no {name}/Coordinates")
            if coordinates.size == 0 and not promised.get(kind):
                continue
            if coordinates.ndim != 2 or coordinates.shape[1] != 3 or not is_real(coordinates.dtype):
                found = f"{coordinates.shape} of {coordinates.dtype.name}"
                raise ParticleError(f"{path}: {name}/Coordinates must be N x 3 numbers, and is {found}")
            count = len(coordinates)
            if count < promised.get(kind, 0):
                raise ParticleError(f"{path}: {name}/Coordinates has {count} of the header's {promised[kind]:.0f} rows")
            datasets = [key for key, item in file[name].items() if _describes_each(item, count)]
            yield _Group(path, name, count, datasets, masses[kind] if kind < len(masses) else 0)


def _describes_each(item: object, count: int) -> bool:
    return isinstance(item, h5py.Dataset) and item.ndim in (1, 2) and len(item) == count and is_real(item.dtype)


def _header(file: h5py.File, attribute: str) -> list[float]:
    """The attribute's numbers, or none if it is absent."""
    numbers = np.ravel(file["Header"].attrs.get(attribute, []) if "Header" in file else [])
    if not is_real(numbers.dtype) or not np.isfinite(numbers).all():
        raise ParticleError(f"{file.filename}: {attribute} in Header is not a number")
    return [float(number) for number in numbers]


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        # Many ranks read at once, often from a cluster's file system that has no locks.
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError, RuntimeError) as error:  # h5py raises all three for a damaged file
        raise ParticleError(f"cannot read {path}: {error}") from None
