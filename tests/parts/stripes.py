"""Uses all of the API. Each part fills the window with its own colour, so the picture tells which was in front."""

import ctypes
import json
import os
import sys
from pathlib import Path

import glfw
import numpy as np

from glwall.parts import join

part = join()
seen = {"compositing": part.compositing, "shared": []}
if "mpi" in sys.argv:
    from mpi4py import MPI

    seen["mpi"] = MPI.COMM_WORLD.allgather(part.index)

seen["gathered"] = part.gather(f"part {part.index}")
lengths = [0, 5, 1 << 20]  # the last takes several parcels
arrays = part.exchange([np.full(lengths[to % 3], 10 * part.index + to, np.float64) for to in range(part.count)])
seen["exchanged"] = [[len(array), sorted(set(array.tolist()))] for array in arrays]

glfw.init()
window = glfw.create_window(64, 64, "stripes", None, None)
glfw.make_context_current(window)
gl = ctypes.CDLL("libGL.so.1")
for frame in range(int(sys.argv[1])):
    value = part.share({"frame": frame, "eye": (0.1 * frame, 1e-300), 7: os.getpid()})
    seen["shared"].append([frame, repr(value)])
    Path(f"seen{part.index}.json").write_text(json.dumps(seen))
    part.set_blend_order((index + frame) % part.count for index in range(part.count))
    if "bulk" in sys.argv:  # the frame takes two chunks
        gl.glTexImage2D(0x0DE1, 0, 0x1908, 800, 800, 0, 0x1908, 0x1401, os.urandom(800 * 800 * 4))
    gl.glClear(0x4000)
    gl.glColor3ub(50 + 30 * part.index, 10 * value["frame"], 0)
    gl.glRecti(-1, -1, 1, 0)
    glfw.swap_buffers(window)
