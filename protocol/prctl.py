"""Linux's settings of a process or thread that Python has no call for."""

import ctypes
import signal

_PR_SET_PDEATHSIG, _PR_SET_NAME, _PR_SET_CHILD_SUBREAPER = 1, 15, 36


def _prctl(option: int, value: ctypes.c_ulong | bytes) -> None:
    ctypes.CDLL(None).prctl(option, value, *map(ctypes.c_ulong, (0, 0, 0)))


def adopt_orphans() -> None:
    """Descendants whose parents end become this process's children."""
    _prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def name_thread(name: str) -> None:
    """`top -H` shows it."""
    _prctl(_PR_SET_NAME, name.encode())
