from typing import NamedTuple


class Picture(NamedTuple):
    rect: tuple[int, int, int, int]  # x, y, width, height, as Stage.pictures() gave it
    rgb: bytes
