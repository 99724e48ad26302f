"""The two ends of the stream, each on a driver that draws nothing and lets one command be watched."""

import ctypes
import itertools
import os
import select
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from glapi.classify import Api
from glapi.registry import Command, Parameter
from glapi.rules.rule import Slot
from glwall.capture.ring.c_api import NOTICE_CHUNK, Notice
from glwall.capture.ring.reader import NOTICE_BYTES, RingListener


class Array(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("bytes", ctypes.c_int64), ("hints", ctypes.c_uint8 * 3))


TYPES = {
    name: kind
    for kind, names in {
        ctypes.c_int8: "GLbyte GLchar",
        ctypes.c_uint8: "GLubyte GLboolean void",
        ctypes.c_int16: "GLshort",
        ctypes.c_uint16: "GLushort GLhalfNV",
        ctypes.c_int32: "GLint GLsizei",
        ctypes.c_uint32: "GLuint GLenum GLbitfield GLhandleARB",
        ctypes.c_int64: "GLint64 GLint64EXT GLintptr GLintptrARB GLsizeiptr GLsizeiptrARB",
        ctypes.c_uint64: "GLuint64 GLuint64EXT GLsync",
        ctypes.c_float: "GLfloat GLclampf",
        ctypes.c_double: "GLdouble GLclampd",
        ctypes.c_uint8 * 16: "DrawableFormat Draw DrawRange",
        ctypes.c_uint8 * 40: "WindowPixels",
        Array: "Array",
    }.items()
    for name in names.split()
}
VERSION = ctypes.create_string_buffer(b"4.6")


def c_type(parameter: Parameter):
    return ctypes.c_void_p if parameter.is_pointer or "PROC" in parameter.type else TYPES[parameter.type]


def prototype(command: Command):
    result = None if command.result == "void" else ctypes.c_size_t
    return ctypes.CFUNCTYPE(result, *map(c_type, command.parameters))


class Driver:
    """Hands out names and answers the few questions that decide whether a call is supported."""

    def __init__(self, api: Api, library: ctypes.CDLL, next_name: Callable[[str], int]) -> None:
        self.watched: str | None = None
        self.observer: Callable[..., None] = print
        self.made: list[int] = []  # by the last call that made names
        self._next_name = next_name
        bindings = ("ARRAY_BUFFER_BINDING", "DRAW_INDIRECT_BUFFER_BINDING", "DRAW_FRAMEBUFFER_BINDING")
        self._enums = {name.removeprefix("GL_"): value for name, value in api.gl.enums.items()}
        self._integers = {self.enum(name): 1 for name in bindings} | {self.enum("UNPACK_ALIGNMENT"): 4}
        self._entries = {name: self._entry(spec.command) for name, spec in api.commands.items() if not spec.is_own}
        find = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
        library.spy_on_driver(find(lambda name: ctypes.cast(self._entries[name.decode()], ctypes.c_void_p).value))

    def enum(self, name: str) -> int:
        return int(self._enums[name], 0)

    @staticmethod
    def location(program: int, name: bytes) -> int:
        return -1 if name.startswith(b"glwall") else 3 * program

    def _entry(self, command: Command):
        def entry(*arguments):
            result = self._answer(command, arguments)
            if command.name == self.watched:
                self.observer(*arguments)
            return result or 0

        return prototype(command)(entry)

    def _answer(self, command: Command, arguments: tuple) -> int | None:
        match command.name:
            case "glGetString":
                return ctypes.addressof(VERSION)
            case "glGetIntegerv":
                ctypes.c_int32.from_address(arguments[1]).value = self._integers.get(arguments[0], 0)
            case "glGetProgramiv":
                ctypes.c_int32.from_address(arguments[2]).value = arguments[1] == self.enum("LINK_STATUS")
            case "glUseProgram":
                self._integers[self.enum("CURRENT_PROGRAM")] = arguments[0]
            case "glGetUniformLocation":
                return self.location(arguments[0], ctypes.string_at(arguments[1]))
            case "glCreateProgram" | "glCreateShader":
                self.made = [self._next_name("program")]
                return self.made[0]
            case name if makes_names(command):
                self.made = [self._next_name(name) for _ in range(arguments[-2])]
                (ctypes.c_uint32 * len(self.made)).from_address(arguments[-1])[:] = self.made
        return None


def makes_names(command: Command) -> bool:
    return command.name.startswith(("glGen", "glCreate")) and [p.type for p in command.parameters[-1:]] == ["GLuint *"]


class Ends:
    """The head node's names repeat from one kind of object to the next, so a name in the wrong table is noticed."""

    def __init__(self, api: Api, folder: Path) -> None:
        self._api = api
        self.shim = ctypes.CDLL(str(folder / "capture/libglwall_shim.so"))
        self.replay = ctypes.CDLL(str(folder / "renderer/libglwall_replay.so"))
        self.replay.glwall_open.restype = self.replay.glwall_replay.restype = ctypes.c_char_p
        self.replay.glwall_view.restype = self.replay.glwall_replayer.restype = ctypes.c_void_p
        assert self.replay.glwall_open(None, None, 0) is None
        view = self.replay.glwall_view(bytes(256))  # a host that is never called
        self._replayer = ctypes.c_void_p(self.replay.glwall_replayer(ctypes.c_void_p(view)))

        head_names, node_names = defaultdict(lambda: itertools.count(1)), itertools.count(1_000_000)
        self.shadow = Driver(api, self.shim, lambda maker: next(head_names[maker.replace("Create", "Gen")]))
        self.node = Driver(api, self.replay, lambda _: next(node_names))

        os.environ["GLWALL_SOCKET"] = str(folder / "link")
        listener = RingListener(folder / "link", b"cache=1\ngl.version=4 6\n")
        with ThreadPoolExecutor() as launcher:
            accepted = launcher.submit(listener.accept, spare_frames=1 << 30)
            self.shim.enter_context()
        self._link = accepted.result()
        self.call("glBindBuffer", self.node.enum("ARRAY_BUFFER"), 1 << 30)  # so that pointers are offsets
        self.call("glBindBuffer", self.node.enum("DRAW_INDIRECT_BUFFER"), 1 << 30)

    def call(self, name: str, *arguments):
        """Makes the call as a program would, and replays what the shim sends."""
        result = prototype(self._api.commands[name].command)((name, self.shim))(*arguments)
        self.shim.end_chunk()
        while select.select([self._link.fd], [], [], 0)[0]:
            notice = self._link.receive()
            head = Notice.from_buffer_copy(notice)
            kind, size = head.kind, head.bytes
            assert kind == NOTICE_CHUNK, notice[NOTICE_BYTES:]
            chunk = bytes(self._link.chunk(size))
            self._link.free()
            reason = self.replay.glwall_replay(self._replayer, chunk, ctypes.c_size_t(size), False)
            assert reason is None, reason
        return result

    def watch(self, name: str, on_shadow: Callable[..., None], on_node: Callable[..., None], *arguments) -> None:
        """Like `call`; the observers stand in for the command's last stop at each end."""
        spec = self._api.commands[name]
        is_diverted = spec.has_replay or spec.statements(Slot.REPLAY_INSTEAD)
        self.shadow.watched, self.shadow.observer = name, on_shadow
        self.node.watched, self.node.observer = None if is_diverted else name, on_node
        spy = prototype(spec.command)(on_node)
        diversion = ctypes.c_void_p.in_dll(self.replay, f"spy_{name}") if is_diverted else ctypes.c_void_p()
        diversion.value = ctypes.cast(spy, ctypes.c_void_p).value
        try:
            self.call(name, *arguments)
        finally:
            diversion.value = self.shadow.watched = self.node.watched = None
