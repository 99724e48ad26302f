"""`scene_host.py LOG LIBRARY,... SCENE ARGUMENT...` runs a built-in scene. It uses the standard library alone.

A scene is a shared object that names no GL or X library, so it builds without them and suits any distribution. Those
are loaded here, and its calls then bind as a linked program's do: to the shim first, if there is one.
"""

import ctypes
import os
import resource
import signal
import sys

CANNOT_LOAD = 127


def main(log: str, libraries: str, scene: str, *arguments: str) -> None:
    try:
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    except FileNotFoundError:  # the self-test was interrupted as it started this process, and has tidied up
        sys.exit(1)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output, stream.fileno())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a driver's crash is a result, and must leave no file
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for the scene to end
    try:
        for library in libraries.split(","):
            ctypes.CDLL(library, os.RTLD_GLOBAL)
        run = ctypes.CDLL(scene).main
    except OSError as error:
        print(error, file=sys.stderr)
        sys.exit(CANNOT_LOAD)
    words = [os.fsencode(word) for word in (scene, *arguments)]
    sys.exit(run(len(words), (ctypes.c_char_p * (len(words) + 1))(*words)))


if __name__ == "__main__":
    main(*sys.argv[1:])
