"""For pvpython: two iso-surfaces sweep through the wavelet while the camera circles. usage: FRAMES WIDTH HEIGHT"""

import os
import sys
import time

from paraview import simple  # type: ignore[import-not-found]

FIRST_FRAMES = 3  # in which shaders are compiled
SWEEP_FRAMES = 100

frames, width, height = map(int, sys.argv[1:])
view = simple.CreateRenderView(ViewSize=[width, height])
wavelet = simple.Wavelet(WholeExtent=[-25, 25] * 3)
contour = simple.Contour(Input=wavelet, ContourBy=["POINTS", "RTData"], Isosurfaces=[120, 180], ComputeScalars=1)
simple.Show(contour, view).SetScalarBarVisibility(view, True)
view.ResetCamera()
for frame in range(-FIRST_FRAMES, frames):
    if frame == 0:
        os.write(1, b"begin\n")  # pvpython holds back what is printed
        began = time.monotonic()
    rise = 40 * (frame % SWEEP_FRAMES) / SWEEP_FRAMES
    contour.Isosurfaces = [120 + rise, 180 + rise]
    view.GetActiveCamera().Azimuth(0.5)
    simple.Render(view)
os.write(1, f"{frames} frames {frames / (time.monotonic() - began):.2f} fps\n".encode())
