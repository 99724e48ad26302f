"""Gives every run the same price for new memory.

Mesa's null driver leaks about half a megabyte a frame. A virtual machine that has handed its free memory back to the
host takes several times as long to supply a page. Whether it has depends on what ran before, and how long ago.
"""

import mmap
import os

_MOST_BYTES = 3 << 30  # what OpenArena leaks on both sides


def warm_memory() -> None:
    """Touches free memory and frees it again."""
    size = min(_MOST_BYTES, os.sysconf("SC_AVPHYS_PAGES") * mmap.PAGESIZE // 2)
    with mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for page in range(0, size, mmap.PAGESIZE):
            memory[page] = 1
