"""The two ends of a pixel stream, as a baseline. usage: send CODEC HOST FILM | receive CODEC HOST

A film is an array of RGB frames in a .npy file. Each end prints its figures as JSON. They leave out the first frame,
which starts the codec and is H.264's only keyframe.
"""

import io
import json
import socket
import struct
import sys
import time
from collections.abc import Callable
from fractions import Fraction

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

PORT = 7600

_LENGTH = struct.Struct("<I")
_FILM_RATE = Fraction(60)
_JPEG_QUALITY = 95  # with full colour resolution, it is VirtualGL's default
_X264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23"}

Frame = NDArray[np.uint8]


def _encode_jpeg(frame: Frame) -> bytes:
    Image.fromarray(frame).save(packed := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY, subsampling="4:4:4")
    return packed.getvalue()


def _encoder(codec: str, width: int, height: int) -> Callable[[Frame], bytes]:
    if codec == "JPEG":
        return _encode_jpeg
    x264 = av.CodecContext.create("libx264", "w")
    x264.width, x264.height, x264.pix_fmt = width, height, "yuv420p"
    x264.framerate = _FILM_RATE
    x264.options = _X264
    return lambda frame: b"".join(map(bytes, x264.encode(av.VideoFrame.from_ndarray(frame, format="rgb24"))))


def _decoder(codec: str) -> Callable[[bytes], object]:
    if codec == "JPEG":
        return lambda packed: Image.open(io.BytesIO(packed)).load()
    h264 = av.CodecContext.create("h264", "r")
    return lambda packed: h264.decode(av.Packet(packed))


def send(codec: str, host: str, path: str) -> dict[str, float]:
    film = np.load(path)
    encode = _encoder(codec, film.shape[2], film.shape[1])
    with socket.create_connection((host, PORT)) as link:

        def put(frame: Frame) -> int:
            packed = encode(frame)
            link.sendall(_LENGTH.pack(len(packed)) + packed)
            return len(packed)

        put(film[0])
        began = time.process_time()
        sent = sum(map(put, film[1:]))
        return {"bytes": sent / (len(film) - 1), "encode_ms": 1000 * (time.process_time() - began) / (len(film) - 1)}


def receive(codec: str, host: str) -> dict[str, float]:
    decode, marks = _decoder(codec), []
    with socket.create_server((host, PORT)) as listener:
        print("listening", flush=True)
        with listener.accept()[0] as link, link.makefile("rb") as stream:
            while header := stream.read(_LENGTH.size):
                decode(stream.read(*_LENGTH.unpack(header)))
                marks.append((time.monotonic(), time.process_time()))
    seconds, cpu = ((last - first) / (len(marks) - 1) for first, last in zip(marks[0], marks[-1], strict=True))
    return {"fps": 1 / seconds, "decode_ms": 1000 * cpu}


if __name__ == "__main__":
    print(json.dumps(send(*sys.argv[2:]) if sys.argv[1] == "send" else receive(*sys.argv[2:])))
