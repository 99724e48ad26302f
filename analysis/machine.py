"""The machine that predictions are made for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Machine:
    """Rates are per second. The bus and the fill rate, at 35 instructions a pixel, are from model.py's paper."""

    bus_bandwidth: float = 6e9  # bytes
    copy_setup: float = 10e-6  # seconds
    fill_rate: float = 1.4e9
    vertex_rate: float = 500e6
    draw_rate: float = 5e6
    overdraw: float = 3.0  # the most times that a pass shades each pixel of its viewport

    def effective_bandwidth(self, gpus: int) -> float:
        """What each transfer gets when all GPUs send to all others. Two have the whole bus, one way each."""
        return self.bus_bandwidth / max(1.0, (gpus * (gpus - 1) - gpus) / 2)
