"""Reads NumPy's .npy files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tokenize import TokenError

import numpy as np

from glwall.particles.source import ESTIMATE, Array, Block, ParticleError, Rows, Step, constant, is_real

Pick = Callable[[Array], Array]  # from some of a file's rows, the numbers that are wanted

_POSITION_FIELDS = ("position", "positions", "pos", "coordinates", "coords", "xyz")
_DENSITY_FIELDS = ("density", "rho", "value")
_MASS_FIELDS = ("mass", "masses")


def read_steps(path: Path, value: str | None) -> list[Step]:
    array = _mapped(path)
    step_axes = array.ndim - (1 if array.dtype.names else 2)
    if step_axes not in (0, 1):
        expected = "N or T x N records" if array.dtype.names else "N x 3, N x 4, T x N x 3 or T x N x 4 numbers"
        raise ParticleError(f"{path} has an array of shape {array.shape}; particles are {expected}")
    positions, values, value_name = (_fields if array.dtype.names else _columns)(path, array, value)

    def step(name: str, *index: int) -> Step:
        def rows(pick: Pick) -> Rows:
            # Mapped anew each time, so that the pages that were read do not stay in this process's memory.
            return lambda span: pick(_mapped(path)[index][span])

        block = Block(array.shape[step_axes], rows(positions), rows(values) if values else constant(1))
        return Step(name, [path], [block], value_name)

    return [step(path.name, index) for index in range(len(array))] if step_axes else [step(path.name)]


def _mapped(path: Path) -> Array:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError, TokenError) as error:
        if "Python objects" in str(error):
            raise ParticleError(f"{path} holds pickled Python objects, which are never read; save numbers") from None
        if "greater than file size" in str(error):
            raise ParticleError(f"{path} is cut short: the end of its array is missing") from None
        raise ParticleError(f"{path} has a damaged .npy header: {error}") from None
    except OSError as error:
        raise ParticleError(f"cannot read {path}: {error.strerror}") from None


def _columns(path: Path, array: Array, value: str | None) -> tuple[Pick, Pick | None, str | None]:
    columns = array.shape[-1]
    if not is_real(array.dtype):
        raise ParticleError(f"{path} holds {array.dtype.name}, and coordinates must be real numbers")
    if columns < 3:
        missing = " and ".join("xyz"[columns:])
        raise ParticleError(f"{path} has shape {array.shape}: there is no column for {missing}")
    if columns > 4 and (value is None or array.shape[-2] in (3, 4)):
        raise ParticleError(
            f"{path} has shape {array.shape}, and a particle is a row of x, y, z and perhaps a value. Transpose the "
            f"array if its particles are columns; or else give --value a column's number, or {ESTIMATE}"
        )
    if value == ESTIMATE or (value is None and columns == 3):
        return lambda rows: rows[:, :3], None, None
    if value is not None and not (value.isdecimal() and int(value) < columns):
        raise ParticleError(f"{path} has no column {value!r}: its columns are 0 to {columns - 1}")
    column = int(value or 3)
    return lambda rows: rows[:, :3], lambda rows: rows[:, column], f"column {column}" if value else "value"


def _fields(path: Path, array: Array, value: str | None) -> tuple[Pick, Pick | None, str | None]:
    names = array.dtype.names or ()
    listing = f"its fields are {', '.join(names)}"

    def find(wanted: Sequence[str], shapes: Sequence[tuple[int, ...]] = ((), (1,), (2,), (3,))) -> str | None:
        usable = [name for name in names if is_real(array.dtype[name].base) and array.dtype[name].shape in shapes]
        exact = (name for name in wanted if name in usable)
        return next(exact, None) or next((name for name in usable if name.lower() in map(str.lower, wanted)), None)

    vector, axes = find(_POSITION_FIELDS, [(3,)]), [find([axis], [()]) for axis in "xyz"]
    if not vector and None in axes:
        missing = ", ".join(axis for axis, name in zip("xyz", axes, strict=True) if not name)
        raise ParticleError(f"{path} has no numeric field {missing}, nor one of three numbers named pos; {listing}")
    coordinates = [vector] if vector else [name for name in axes if name]

    value_name = None if value == ESTIMATE else find([value] if value else _DENSITY_FIELDS)
    if value not in (None, ESTIMATE) and not value_name:
        raise ParticleError(f"{path} has no numeric field {value}; {listing}")
    field = value_name or find(_MASS_FIELDS)
    return (
        lambda rows: np.column_stack([rows[name] for name in coordinates]),
        (lambda rows: rows[field]) if field else None,
        value_name,
    )
