"""Simulations whose arrays move, and the ways in which programs send those. Each yields a list of arrays a frame."""

import itertools

import numpy as np

from tests.support.records import KIND_ATTRIBUTE, KIND_BUFFER, KIND_COLOUR, KIND_POSITION, MAX_PIECE_BYTES, array, call


def interleave(*fields):
    return np.hstack([np.ascontiguousarray(field).view("u1").reshape(len(field), -1) for field in fields])


def _steps(random):
    """Frames differ a little in length."""
    while True:
        yield np.float32(random.uniform(0.95, 1.05) / 60)


def _flights(count, random, keep, dtype="f4"):
    """`keep` takes the rows that live on and those that are born, and gives the next frame's."""

    def born(number):
        rows = random.uniform(-1, 1, (number, 8)).astype(dtype)
        rows[:, 3:6] /= 3
        rows[:, 7] = random.integers(0, 12, number)
        return rows

    rows = born(count)
    for step in _steps(random):
        rows[:, :3] += rows[:, 3:6] * step
        rows = keep(rows, born)
        yield rows[:, :3], (rows[:, 7].astype("u4") * 0x151D0B + 0xFF4080C0).astype("u4")


def swarm(count, random, deaths=0.01, dtype="f4"):
    """Points end at random, the rest move up, and new ones are added at the end."""

    def keep(rows, born):
        alive = rows[random.random(len(rows)) > deaths]
        return np.vstack([alive, born(count - len(alive))])

    return ([interleave(*fields)] for fields in _flights(count, random, keep, dtype))


def short_lived_swarm(count, random):
    return swarm(count, random, deaths=0.1)


def swarm_of_doubles(count, random):
    """Its rows have 28 bytes, so every other double is misaligned."""
    return swarm(count, random, dtype="f8")


def swarm_in_two_arrays(count, random):
    return ([rows[:, :12], rows[:, 12:]] for (rows,) in swarm(count, random))


def swarm_in_four_arrays(count, random):
    return (np.hsplit(rows, 4) for (rows,) in swarm(count, random))


def billboards(count, random):
    """Each particle of a swarm is four vertices, with their own corners."""
    corners = np.tile(np.array([[0, 0], [1, 0], [1, 1], [0, 1]], "f4"), (count // 4, 1))
    return ([interleave(np.repeat(rows, 4, axis=0), corners)] for (rows,) in swarm(count // 4, random))


def pool(count, random):
    """The last point takes the place of one that ends."""

    def keep(rows, born):
        ended = random.choice(count - count // 100, count // 100, replace=False)
        rows[ended] = rows[-len(ended) :]
        rows[-len(ended) :] = born(len(ended))
        return rows

    return ([interleave(*fields)] for fields in _flights(count, random, keep))


def domains(count, random):
    """Atoms leave one rank's part of the array and join the end of another's, and their number changes."""

    def keep(rows, born):
        parts = [part[random.random(len(part)) > 0.01] for part in np.array_split(rows, 16)]
        return np.vstack([each for part in parts for each in (part, born(random.poisson(len(part) / 99)))])

    return ([interleave(*fields)] for fields in _flights(count, random, keep))


def fountain(count, random, newest_first=False):
    """Drops fall under gravity and fade, and the oldest end."""
    batch = count // 60
    rows = np.zeros((0, 7), "f4")
    for frame, step in enumerate(_steps(random)):
        rows[:, 4] -= np.float32(9.8) * step
        rows[:, :3] += rows[:, 3:6] * step
        rows[:, 6] += 4
        born = np.hstack([np.zeros((batch, 3)), random.normal([0, 6, 0], 1, (batch, 3)), np.zeros((batch, 1))])
        rows = np.vstack([rows, born.astype("f4")])[-60 * batch :]
        shown = rows[::-1] if newest_first else rows
        if frame >= 60:
            yield [interleave(shown[:, :3], (255 - shown[:, 6]).astype("u4") << 24 | 0xFFC080)]


def reversed_fountain(count, random):
    return fountain(count, random, newest_first=True)


def liquid(count, random, dtype="f4"):
    """Langevin dynamics in a periodic box: each frame keeps nine tenths of a velocity, and adds thermal noise."""
    positions, velocities = random.uniform(0, 50, (count, 3)), random.normal(0, 0.05, (count, 3))
    while True:
        velocities = 0.9 * velocities + random.normal(0, 0.05 * 0.19**0.5, (count, 3))
        positions = (positions + velocities) % 50
        yield [interleave(positions.astype(dtype))]


def liquid_of_doubles(count, random):
    return liquid(count, random, "f8")


def gas(count, random):
    """Atoms fly through a periodic box, and a few collide in each frame. Rows also hold a radius and a number."""
    positions, velocities = random.uniform(0, 50, (count, 3)), random.normal(0, 0.2, (count, 3))
    radii, numbers = random.choice([1.2, 1.5, 1.7], count).astype("f4"), np.arange(count, dtype="u4")
    while True:
        collided = random.random(count) < 0.02
        velocities[collided] = random.normal(0, 0.2, (collided.sum(), 3))
        positions = (positions + velocities) % 50
        yield [interleave(positions.astype("f4"), radii, numbers)]


def crystal(count, random):
    """Atoms in the order of a lattice, with noise that no frame passes on to the next."""
    sites = np.stack(np.unravel_index(np.arange(count), (count, 40, 40)), axis=1) * 3.6 + 2
    while True:
        yield [interleave(random.normal(sites, 0.05).astype("f4"))]


def galaxy(count, random):
    """Stars orbit, each at its own rate. Rows hold a position and a velocity."""
    radii, phases = random.uniform(1, 10, count), random.uniform(0, 7, count)
    for time in itertools.accumulate(map(float, _steps(random))):
        angles = phases + time * 2 / radii
        x, y, z = np.cos(angles), np.sin(angles), 0.1 * np.sin(angles + 5 * phases)
        yield [interleave(np.stack([radii * x, radii * y, radii * z, -y, x, z], axis=1).astype("f4"))]


def quantised(count, random):
    """Positions in four 16-bit integers."""
    positions, velocities = random.uniform(0, 65536, (count, 4)), random.normal(0, 300, (count, 4))
    while True:
        positions = (positions + velocities) % 65536
        yield [interleave(positions.astype("u2"))]


def waves(count, random):
    """A surface, whose rows are more like their neighbours than like their own past."""
    x, y = (axis.ravel() for axis in np.meshgrid(np.arange(count // 200) / 20, np.arange(200) / 20))
    for time in itertools.accumulate(map(float, _steps(random))):
        height = np.sin(x + 9 * time) + 0.3 * np.sin(2 * y - x - 5 * time)
        yield [interleave(np.stack([x, y, 3 + height], axis=1).astype("f4"))]


def shuffled(count, random):
    """Nothing can follow this one."""
    return ([random.permutation(rows)] for (rows,) in swarm(count, random))


ALL = [
    *(swarm, short_lived_swarm, swarm_of_doubles, swarm_in_two_arrays, swarm_in_four_arrays, billboards, pool, domains),
    *(fountain, reversed_fountain, liquid, liquid_of_doubles, gas, crystal, galaxy, quantised, waves, shuffled),
]


def as_buffers(arrays, frame=0):
    """glBufferData, or glBufferSubData for all of it, whichever buffer object that goes to."""
    return [array(rows.tobytes(), KIND_BUFFER, rows.shape[1]) + call(20, frame % 3) for rows in arrays]


def as_plain_bytes(arrays, frame=0):
    """A storage buffer, of which no draw tells the stride."""
    return [array(rows.tobytes(), KIND_BUFFER) + call(20) for rows in arrays]


def as_client_arrays(arrays, frame=0):
    hints = {4: (KIND_COLOUR, 4, 1), 12: (KIND_POSITION, 12, 4)} if len(arrays) < 3 else {}
    return [array(rows.tobytes(), *hints.get(rows.shape[1], (KIND_ATTRIBUTE, rows.shape[1], 4))) for rows in arrays]


def as_mapped(arrays, frame=0):
    """In the shim's blocks, which a ring of three parts cuts elsewhere in each frame, after an array of uniforms."""
    records = [array(bytes(range(frame % 100, frame % 100 + 64 + frame % 2 * 4)))]
    for rows in arrays:
        data = rows.tobytes()
        cuts = [0, *range((64 << 10) - frame % 3 * 1028, len(data), 64 << 10), len(data)]
        records += [array(data[a:b], KIND_BUFFER, rows.shape[1]) + call(21, a) for a, b in itertools.pairwise(cuts)]
    return records


def chunks(records, most_bytes=10 * (MAX_PIECE_BYTES + 12)):
    """Cuts a frame between records."""
    frame, start, at = b"".join(records), 0, 0
    while at < len(frame):
        length = 4 * int.from_bytes(frame[at + 2 : at + 4], "little")
        if at + length - start > most_bytes:
            yield frame[start:at]
            start = at
        at += length
    yield frame[start:]
