"""Real programs from Debian 12, and how to run each for a few seconds."""

import shlex
from dataclasses import dataclass
from pathlib import Path

INPUTS = Path(__file__).with_name("inputs")


@dataclass(frozen=True)
class Program:
    name: str
    line: str
    frames: int
    in_ci: bool = False
    is_blurred: bool = False  # so its picture may have no edges

    def __str__(self):
        return self.name

    @property
    def command(self):
        return [word.format(inputs=INPUTS) for word in shlex.split(self.line)]


OPENARENA = (
    "/usr/games/openarena +set net_enabled 0 +set s_initsound 0 +set r_mode -1 +set r_customwidth 640"
    " +set r_customheight 480 +set r_fullscreen 0 +set com_introplayed 1 +set timedemo 1 +set nextdemo quit"
    " +demo demo088-test1 +set com_hunkmegs 256 +set cl_renderer"
)
SUPERTUXKART = (
    "/usr/games/supertuxkart --windowed --screensize=640x480 --no-sound --track=lighthouse --numkarts=2"
    " --profile-time=20 --disable-dynamic-lights --anisotropic=0"  # llvmpipe's anisotropic filter can take minutes
)
GLMARK_SCENES = (
    "build:use-vbo=false",
    "texture",
    "bump",
    "desktop",
    "buffer:update-method=map",
    "ideas",
    "shadow",
    "refract",
)
GLMARK = " -s 640x480" + "".join(f" -b {scene}:nframes=4" for scene in GLMARK_SCENES)
MPV = "mpv --no-config --vo=gpu --gpu-sw=yes --gpu-api=opengl --no-audio av://lavfi:testsrc2=size=1280x720"

PROGRAMS = [
    Program("glxgears", "glxgears", 20, in_ci=True),
    Program("es2gears", "es2gears_x11", 20, in_ci=True),
    Program("openarena", f"{OPENARENA} opengl1", 200),
    Program("openarena-shaders", f"{OPENARENA} opengl2", 120),
    Program("neverball", "/usr/games/neverball -r /usr/share/games/neverball/gui/demo1.nbr", 40, in_ci=True),
    Program("extremetuxracer", "sh {inputs}/race.sh", 80),
    Program("gource", "gource -640x480 --log-format custom {inputs}/history.log", 90, in_ci=True),
    Program("pymol", "/usr/bin/python3 -m pymol -x -i -q -W 640 -H 480 {inputs}/peptide.pml", 20),
    Program("osgviewer", "osgviewer --window 0 0 640 480 {inputs}/octahedron.obj", 20),
    Program("glmark2", f"glmark2{GLMARK}", 4 * len(GLMARK_SCENES) - 1, in_ci=True),
    Program("glmark2-es2", f"glmark2-es2{GLMARK}", 4 * len(GLMARK_SCENES) - 1),
    Program("molecule", "/usr/libexec/xscreensaver/molecule -geometry 640x480", 60),
    Program("glblur", "/usr/libexec/xscreensaver/glblur -geometry 640x480 -no-spin -no-wander", 15, is_blurred=True),
    Program("vtk-contour", "/usr/bin/python3 {inputs}/vtk_scene.py contour 640 480", 3),
    Program("vtk-volume", "/usr/bin/python3 {inputs}/vtk_scene.py volume 320 240", 3),
    Program("stellarium", "stellarium --full-screen no", 15),
    Program("supertuxkart", SUPERTUXKART, 40),
    Program("mpv", MPV, 15),
    *(
        Program(toolkit, f"/usr/bin/python3 {{inputs}}/toolkit.py {toolkit}", 10, in_ci=True)
        for toolkit in ("sdl2", "glfw", "glut", "qt5", "qt6", "gtk3", "gtk4")
    ),
]
