"""toolkit.py NAME: draws with PyOpenGL in a window of that toolkit, until it is stopped."""

import ctypes
import importlib
import itertools
import sys

from OpenGL import GL

WIDTH, HEIGHT = 320, 240
VERTEX = """#version 130
out vec3 tint;
uniform float turn;
void main() {
    float angle = turn + 2.1 * float(gl_VertexID);
    tint = vec3(equal(ivec3(gl_VertexID), ivec3(0, 1, 2)));
    gl_Position = vec4(0.9 * cos(angle), 0.9 * sin(angle), 0, 1);
}"""
FRAGMENT = "#version 130\nin vec3 tint; out vec4 colour; void main() { colour = vec4(tint, 1); }"

frames = itertools.count()
programs = []


def draw():
    if not programs:
        programs.append(GL.glCreateProgram())
        for kind, source in (GL.GL_VERTEX_SHADER, VERTEX), (GL.GL_FRAGMENT_SHADER, FRAGMENT):
            shader = GL.glCreateShader(kind)
            GL.glShaderSource(shader, source)
            GL.glCompileShader(shader)
            GL.glAttachShader(programs[0], shader)
        GL.glLinkProgram(programs[0])
        programs.append(GL.glGenVertexArrays(1))
    GL.glClearColor(0.1, 0.2, 0.3, 1)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT)
    GL.glUseProgram(programs[0])
    GL.glBindVertexArray(programs[1])
    GL.glUniform1f(GL.glGetUniformLocation(programs[0], "turn"), 0.1 * next(frames))
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)


def glut():
    from OpenGL import GLUT

    GLUT.glutInit()
    GLUT.glutInitDisplayMode(GLUT.GLUT_DOUBLE)
    GLUT.glutInitWindowSize(WIDTH, HEIGHT)
    GLUT.glutCreateWindow(b"GLUT")
    GLUT.glutDisplayFunc(lambda: (draw(), GLUT.glutSwapBuffers(), GLUT.glutPostRedisplay()))
    GLUT.glutMainLoop()


def glfw():
    import glfw

    glfw.init()
    window = glfw.create_window(WIDTH, HEIGHT, "GLFW", None, None)
    glfw.make_context_current(window)
    while True:
        glfw.poll_events()
        draw()
        glfw.swap_buffers(window)


def sdl2():
    import sdl2

    sdl2.SDL_Init(sdl2.SDL_INIT_VIDEO)
    window = sdl2.SDL_CreateWindow(b"SDL2", 0, 0, WIDTH, HEIGHT, sdl2.SDL_WINDOW_OPENGL)
    sdl2.SDL_GL_CreateContext(window)
    while True:
        sdl2.SDL_PollEvent(ctypes.byref(sdl2.SDL_Event()))
        draw()
        sdl2.SDL_GL_SwapWindow(window)


def qt(package, module):
    application = importlib.import_module(f"{package}.QtWidgets").QApplication([])

    class Widget(importlib.import_module(f"{package}.{module}").QOpenGLWidget):
        def paintGL(self):
            draw()
            self.update()

    widget = Widget()
    widget.resize(WIDTH, HEIGHT)
    widget.show()
    application.exec()


def gtk(version):
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import GLib, Gtk

    window, area = Gtk.Window(default_width=WIDTH, default_height=HEIGHT), Gtk.GLArea()
    area.connect("render", lambda *_: draw() or True)
    area.add_tick_callback(lambda *_: area.queue_render() or True)
    (window.add if version == "3.0" else window.set_child)(area)
    area.show()
    window.present()
    GLib.MainLoop().run()


{
    "glut": glut,
    "glfw": glfw,
    "sdl2": sdl2,
    "qt5": lambda: qt("PyQt5", "QtWidgets"),
    "qt6": lambda: qt("PyQt6", "QtOpenGLWidgets"),
    "gtk3": lambda: gtk("3.0"),
    "gtk4": lambda: gtk("4.0"),
}[sys.argv[1]]()
