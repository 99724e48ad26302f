"""Reads a pixmap of 32 bits a pixel: through shared memory where X allows, which python-xlib cannot do."""

import ctypes
import mmap
import os
import socket
from contextlib import suppress
from ctypes import POINTER, c_char_p, c_int, c_int16, c_uint8, c_uint16, c_uint32, c_void_p
from typing import Any

import numpy as np
from Xlib import X

from glwall.protocol.codec.layer_store import Image
from glwall.protocol.memory_files import memory_file
from glwall.wall.layout.geometry import Rect

_ALL_PLANES = 0xFFFFFFFF
_SHARED_PIXELS = 1 << 22
_SOCKET_PIXELS = 1 << 16  # python-xlib gathers a long reply slowly

# A cookie is a struct of one unsigned int, which is passed and returned as that int is.
_XCB = {
    "connect": (c_void_p, c_char_p, POINTER(c_int)),
    "disconnect": (None, c_void_p),
    "generate_id": (c_uint32, c_void_p),
    "shm_attach_fd": (c_uint32, c_void_p, c_uint32, c_int, c_uint8),
    "shm_get_image_unchecked": (
        *(c_uint32, c_void_p, c_uint32, c_int16, c_int16, c_uint16, c_uint16),
        *(c_uint32, c_uint8, c_uint32, c_uint32),
    ),
    "shm_get_image_reply": (c_void_p, c_void_p, c_uint32, c_void_p),
}


class _SharedMemory:
    """MIT-SHM, on a connection of its own. Raises OSError if the library is missing."""

    def __init__(self) -> None:
        self._xcb = ctypes.CDLL("libxcb-shm.so.0")
        for name, (result, *arguments) in _XCB.items():
            function = getattr(self._xcb, f"xcb_{name}")
            function.restype, function.argtypes = result, arguments
        self._free = ctypes.CDLL(None).free
        self._free.argtypes, self._free.restype = [c_void_p], None
        file = memory_file("glwall-pixels")
        os.ftruncate(file, 4 * _SHARED_PIXELS)
        self._pixels = np.frombuffer(mmap.mmap(file, 0), np.uint32)
        self._connection = self._xcb.xcb_connect(None, c_int())
        self._segment = self._xcb.xcb_generate_id(self._connection)
        self._xcb.xcb_shm_attach_fd(self._connection, self._segment, file, False)  # which closes the file

    def read(self, pixmap: int, rect: Rect) -> Image | None:
        xcb, connection = self._xcb, self._connection
        cookie = xcb.xcb_shm_get_image_unchecked(connection, pixmap, *rect, _ALL_PLANES, X.ZPixmap, self._segment, 0)
        if not (reply := xcb.xcb_shm_get_image_reply(connection, cookie, None)):
            return None
        self._free(reply)
        return self._pixels[: rect.area].reshape(rect.height, rect.width)

    def close(self) -> None:
        self._xcb.xcb_disconnect(self._connection)


class ImageReader:
    def __init__(self, display: Any) -> None:
        self._shared: _SharedMemory | None = None
        if display.display.socket.family == socket.AF_UNIX and display.query_extension("MIT-SHM"):
            with suppress(OSError, AttributeError):
                self._shared = _SharedMemory()

    def read(self, pixmap: Any, rect: Rect, set_bits: int, out: Image) -> None:
        """X must have carried out all earlier requests about the pixmap. Raises XError."""
        y = 0
        while y < rect.height:
            rows = max(1, (_SHARED_PIXELS if self._shared else _SOCKET_PIXELS) // rect.width)
            band = Rect(rect.x, rect.y + y, rect.width, min(rows, rect.height - y))
            if self._shared is None:
                data = pixmap.get_image(*band, X.ZPixmap, _ALL_PLANES).data
                pixels = np.frombuffer(data, np.uint32).reshape(band.height, band.width)
            elif (shared := self._shared.read(pixmap.id, band)) is None:
                self.close()
                continue
            else:
                pixels = shared
            np.bitwise_or(pixels, np.uint32(set_bits), out=out[y : y + band.height])
            y += band.height

    def close(self) -> None:
        if self._shared:
            self._shared.close()
        self._shared = None
