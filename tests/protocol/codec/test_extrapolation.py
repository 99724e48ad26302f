"""Predictions have the same bits whatever the compiler may fuse and the processor may flush."""

import platform
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
FIELD_TYPES = {"f4": 3, "f8": 4}
COLUMN_BYTES = 1024
RECKLESS = ["-O3", "-ffast-math", "-ffp-contract=fast", "-DFLUSH"]


def cases(dtype):
    """Values that move smoothly at each size, down to denormals and up to infinity, and any bits at all."""
    random, count = np.random.default_rng(1), COLUMN_BYTES // np.dtype(dtype).itemsize
    exponents = [*range(-150, 130, 2), -1070, -1030, 1020]
    for exponent, factor_exponent in zip(exponents * 3, np.repeat([0, -30, 19], len(exponents)), strict=True):
        factors = (random.uniform(1, 1.99, 2) * random.choice([-1, 1], 2) * 2.0**factor_exponent).astype(dtype)
        steps = random.normal(0, 1, (3, count)) * 2.0 ** -random.integers(0, 60, count)
        past = np.ldexp(random.uniform(-4, 4, count) + steps, exponent).astype(dtype)
        past[:, :16] = np.frombuffer(random.bytes(3 * 16 * past.itemsize), dtype).reshape(3, 16)
        past[:, 16:32] = random.choice([0, -0.0, np.inf, np.nan, 2.0**exponent], (3, 16))
        yield factors, past


def expected(factors, past, depth):
    """numpy rounds after each operation."""
    is_tame = (abs(past) >= 2.0**-48) & (abs(past) < 2.0**101)
    last, before, oldest = np.where(is_tame, past, past.dtype.type(0))
    step = (last - before) * factors[0]
    if depth == 3:
        step += np.where(before != oldest, (last - before) - (before - oldest), past.dtype.type(0)) * factors[1]
    return np.where(is_tame[0], last + step, past[0])


@pytest.mark.parametrize(
    ("compiler", "emulator"),
    [
        (["cc", "-O2"], []),
        (["cc", "-march=native", *RECKLESS], []),
        (["clang", "-w", *["-march=native"] * (platform.machine() == "x86_64"), *RECKLESS], []),
        *[pytest.param(["aarch64-linux-gnu-gcc", "-static", *RECKLESS], ["qemu-aarch64"], marks=pytest.mark.full)]
        * (platform.machine() != "aarch64"),
    ],
    ids=" ".join,
)
def test_predictions_are_exact(tmp_path, compiler, emulator):
    program, source = tmp_path / "predict", Path(__file__).with_name("predict.c")
    subprocess.run([*compiler, "-fno-strict-aliasing", "-I", ROOT, source, "-o", program], check=True)
    for dtype, field_type in FIELD_TYPES.items():
        for depth in 2, 3:
            with np.errstate(all="ignore"):
                inputs = list(cases(dtype))
                wanted = np.concatenate([expected(*case, depth) for case in inputs])
            data = b"".join(factors.astype("f8").tobytes() + past.tobytes() for factors, past in inputs)
            output = subprocess.check_output([*emulator, program, str(field_type), str(depth)], input=data)
            assert np.array_equal(np.frombuffer(output, "u4"), wanted.view("u4"))
