"""The launcher, between programs that speak ring.h and a wall that records."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
from PIL import Image

from glwall.wall.layout.geometry import Fit, NodeLayout, Rect

HERE = Path(__file__).parent
TWO_NODES = {
    name: NodeLayout((50, 20), (Rect(x, 0, 20, 20),), fit=Fit.NATIVE).to_json() for name, x in (("a", 0), ("b", 30))
}
ENDLESS = "p = Producer(); p.frame(0); p.sync(); print(os.getpid(), flush=True)\nwhile True: p.frame(1); sleep(0.01)"


def python(code):
    return [sys.executable, "-c", f"import os, signal\nfrom time import sleep\nfrom producer import *\n{code}"]


def wrapped(script, code):
    return ["sh", "-c", script, "wrapper", *python(code)]


def is_running(pid):
    return Path(f"/proc/{pid}").exists()


@pytest.fixture(scope="module")
def empty_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "libempty.so"
    subprocess.run(["cc", "-shared", "-x", "c", "-o", path, "-"], input=b"int glwall_test_mark;", check=True)
    return path


class Launcher:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    def finish(self, text=None):
        self.out, self.err = self.process.communicate(text)
        self.status = self.process.returncode
        assert "Traceback" not in self.err
        self.log = json.loads((self.folder / "log.json").read_text())
        self.shown = [mark for _, mark, show in self.log if show]
        return self

    @property
    def stats(self):
        return json.loads((self.folder / "stats.json").read_text())


@pytest.fixture
def launch(spawn, tmp_path, empty_library):
    def launch(command, environment=None, prefix=(), stdin=PIPE, **options):
        options = {"layouts": {"local": NodeLayout().to_json()}, "shim": str(empty_library), **options}
        process = spawn(
            [*prefix, sys.executable, HERE / "recorded_show.py", json.dumps(options), *command],
            env={**os.environ, "PYTHONPATH": str(HERE), **(environment or {})},
            cwd=tmp_path,
            stdin=stdin,
            stdout=PIPE,
            stderr=PIPE,
            text=True,
        )
        return Launcher(process, tmp_path)

    return launch


@pytest.mark.parametrize("slow", [False, True])
def test_every_chunk_arrives_in_order_though_the_program_is_killed(launch, slow):
    code = "p = Producer(); p.frame(0, kind=CHUNK)\nfor n in range(1, 101): p.frame(n)\nos.kill(os.getpid(), 9)"
    show = launch(python(code), slow=slow).finish()
    assert show.log == [[0, 0, False], *([0, n, True] for n in range(1, 101)), [0, "end", False]]
    assert (show.status, show.err) == (128 + 9, "")
    assert {name: show.stats[name] for name in ("frames", "calls", "raw_bytes", "unsupported")} == {
        "frames": 100,
        "calls": 101,
        "raw_bytes": 101 * 16,
        "unsupported": {},
    }
    assert show.stats["fps"] == pytest.approx(99 / show.stats["seconds"], rel=0.01)


@pytest.mark.parametrize(("slow", "frames"), [(False, None), (True, 7)])
def test_large_chunks_keep_their_place_among_other_notices_and_processes(launch, slow, frames):
    code = """
p, q = Producer(), Producer()
for n in range(1, 11):
    for part in range(4):
        p.frame(100 * n + part, kind=CHUNK, size=SLOT_BYTES)
        q.frame(part, kind=CHUNK, size=SLOT_BYTES >> part)
        if part == n % 4: p.notice(UNSUPPORTED, calls=1, text="thing")
    p.frame(n)
os.kill(os.getpid(), 9)
"""
    show = launch(python(code), slow=slow, frames=frames).finish()
    expected = [mark for n in range(1, 1 + (frames or 10)) for mark in (*range(100 * n, 100 * n + 4), n)]
    assert [mark for source, mark, _ in show.log if source == 0] == expected + ["end"] * (not frames)
    assert show.stats["unsupported"] == {"thing": frames or 10}
    if not frames:
        assert [mark for source, mark, _ in show.log if source == 1] == [0, 1, 2, 3] * 10 + ["end"]


def test_input_output_and_status_pass_through(launch):
    show = launch(["sh", "-c", "tr a-z A-Z; echo oops >&2; exit 7"]).finish("hello\n")
    assert (show.status, show.out) == (7, "HELLO\n")
    own, message = show.err.splitlines()
    assert own == "oops"
    assert all(word in message for word in ("sh never drew", "no X window", "already running"))


def test_program_starts_with_no_blocked_signal_or_stray_descriptor(launch):
    assert launch(["ls", "/proc/self/fd"]).finish().out.split() == ["0", "1", "2", "3"]
    masks = ["grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"]
    blocked, ignored = (int(mask, 16) for mask in launch(masks).finish().out.split()[1::2])
    assert blocked == 0
    assert not ignored & 1 << (signal.SIGPIPE - 1)


@pytest.mark.parametrize(
    ("name", "content", "mode", "status", "message"),
    [
        ("no-such-program", "", 0o755, 127, "command not found"),
        ("", "", 0o755, 127, "its name is empty"),
        ("script", "#!/bin/sh\n", 0o755, 127, "did you mean ./script?"),
        ("./script", "#!/bin/sh\r\n", 0o755, 127, "CRLF"),
        ("./script", "#!/bin/sh\n", 0o644, 126, "Permission denied"),
        ("./script", "true\n", 0o755, 126, "needs a #! line"),
    ],
)
def test_program_that_cannot_start(launch, tmp_path, name, content, mode, status, message):
    (tmp_path / "script").write_text(content)
    (tmp_path / "script").chmod(mode)
    show = launch([name], {"PATH": str(tmp_path / "nowhere")}).finish()
    assert show.status == status
    assert message in show.err


def test_awkward_install_and_temporary_paths_and_the_users_own_preload(launch, tmp_path, empty_library):
    awkward = tmp_path / "my $LIB: things"
    awkward.mkdir()
    shim = shutil.copy(empty_library, awkward / "libshim.so")
    code = "Producer().frame(1); print(open('/proc/self/maps').read())"
    show = launch(python(code), {"TMPDIR": str(awkward), "LD_PRELOAD": str(empty_library)}, shim=str(shim)).finish()
    assert str(shim) in show.out
    assert str(empty_library) in show.out
    assert (show.shown, show.err) == ([1], "")


def test_settings(launch):
    code = "import json; print(json.dumps(Producer().settings))"
    common = {"gl.version": "2 1", "gl.extensions": "GL_A GL_B", "limits": "3379:4096", "alignments": "35380:16"}
    show = launch(python(code), layouts={"local": NodeLayout(fit=Fit.NATIVE).to_json()}).finish()
    assert json.loads(show.out) == {**common, "cache": "1"}
    assert "used OpenGL but never drew" in show.err
    show = launch(python(code), layouts=TWO_NODES, delta="repeat").finish()
    assert json.loads(show.out) == {**common, "resize": "50 20"}
    show = launch(python(code), delta="off", preview=False, title="a").finish()
    assert json.loads(show.out) == {**common, "preview": "off", "titles": "1"}


def test_a_title_chooses_the_window_for_as_long_as_it_fits(launch):
    code = """
p = Producer()
p.frame(1, window=1, shape=(900, 900), title="Editor")
p.frame(2, window=2, shape=(90, 90), title="3D View")
p.frame(3, window=3, title="Preview")
p.frame(4, window=2, shape=(90, 90), title="Log")
p.frame(5, window=3, title="Preview")
"""
    show = launch(python(code), title="VIEW").finish()
    assert (show.shown, show.err) == ([2, 5], "")
    show = launch(python(code), title="map").finish()
    assert show.shown == []
    assert show.err.endswith("no window's title contains that; seen: 'Editor', 'Log', 'Preview'\n")


def test_a_warning_is_said_once_and_is_not_unsupported(launch):
    show = launch(python("p = Producer(); p.frame(1)\nfor _ in 'ab': p.notice(WARNING, text='mind the gap')")).finish()
    assert (show.err, show.stats["unsupported"]) == ("glwall: warning: mind the gap\n", {})


def test_the_first_process_keeps_the_wall_while_its_window_is_there(launch):
    code = """
a, b = Producer(), Producer()
a.frame(1, window=9, shape=(32, 32), visible=False); a.frame(2); a.sync()
b.frame(3, shape=(80, 60)); b.sync()
a.frame(4); a.sync()
a.notice(WINDOW_GONE, window=1); a.frame(5, kind=CHUNK); a.sync()
b.frame(6, shape=(80, 60)); b.sync()
"""
    show = launch(python(code)).finish()
    assert show.log[:6] == [[0, 1, False], [0, 2, True], [1, 3, False], [0, 4, True], [0, 5, False], [1, 6, True]]
    assert show.stats["frames"] == 3


def test_programs_of_a_script_take_turns(launch):
    code = "import sys; n = int(sys.argv[1]); Producer().frame(n, shape=(900 // n, 100))"
    assert launch(wrapped('"$@" 1; "$@" 2; "$@" 3', code)).finish().shown == [1, 2, 3]


def test_show_outlasts_a_wrapper_that_exits_first(launch):
    code = "sleep(0.3); p = Producer()\nfor n in range(5): p.frame(n); sleep(0.1)"
    show = launch(wrapped('"$@" & exit 4', code)).finish()
    assert (show.status, show.shown) == (4, [0, 1, 2, 3, 4])


def test_unsupported_things_are_said_once_and_counted(launch):
    code = "p = Producer(); p.frame(1)\nfor calls in (2, 5): p.notice(UNSUPPORTED, calls=calls, text='glOdd')"
    show = launch(python(code), notices=["big lines"]).finish()
    assert show.stats["unsupported"] == {"glOdd": 7, "big lines": 1}
    assert sorted(line.rpartition(": ")[2] for line in show.err.splitlines()) == ["big lines", "glOdd"]


@pytest.mark.parametrize("notice", ["p.notice(FRAME, 4 << 20)", "p.notice(77)", "p.socket.send(b'x')"])
def test_confused_process_goes_on_without_the_wall(launch, notice):
    show = launch(python(f"p = Producer(); p.frame(1); p.sync(); {notice}; print(p.socket.recv(1))")).finish()
    assert (show.status, show.out, show.shown) == (0, "b''\n", [1])
    assert "goes on without the wall" in show.err


@pytest.mark.parametrize("setup", ["", "signal.signal(signal.SIGTERM, signal.SIG_IGN)"])
def test_frame_limit_is_exact_and_stops_the_whole_family(launch, setup):
    show = launch(wrapped('sleep 600 & echo $!; "$@"; exit 9', f"{setup}\n{ENDLESS}"), frames=7).finish()
    assert (show.status, len(show.shown), show.stats["frames"]) == (0, 7, 7)
    assert [is_running(pid) for pid in show.out.split()] == [False, False]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ending_signal_leaves_nothing_behind(launch, number):
    code = f"signal.signal(signal.SIGINT, signal.SIG_DFL)\n{ENDLESS}"
    script = 'echo "$GLWALL_SOCKET"; sleep 600 & echo $!; "$@"; sleep 600'
    show = launch(wrapped(script, code), prefix=["env", "--default-signal"])
    socket, *pids = (show.process.stdout.readline().strip() for _ in range(3))
    assert Path(socket).parent.stat().st_mode & 0o077 == 0
    show.process.send_signal(number)
    assert show.finish().status == 128 + number
    assert not any(map(is_running, pids))
    assert not Path(socket).parent.exists()
    assert show.stats["frames"] == len(show.shown) > 0


def test_ctrl_c_reaches_the_program_once_and_it_may_carry_on(launch, cleanup):
    code = """
signal.pthread_sigmask(signal.SIG_BLOCK, [2, 10]); p = Producer(); print(flush=True)
for _ in range(2): got = signal.sigwaitinfo([2, 10]); p.frame(got.si_signo); print(got.si_pid, flush=True)
"""
    keyboard, terminal = pty.openpty()
    cleanup.callback(os.close, keyboard)
    cleanup.callback(os.close, terminal)
    take_terminal = (
        "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY); os.execv(sys.argv[1], sys.argv[1:])"
    )
    show = launch(python(code), prefix=[sys.executable, "-c", take_terminal], stdin=terminal)
    show.process.stdout.readline()
    # Held up, the launcher cannot pass on a second SIGINT so early that it merges with the first.
    show.process.send_signal(signal.SIGSTOP)
    os.write(keyboard, b"\x03")
    assert show.process.stdout.readline() == "0\n"
    show.process.send_signal(signal.SIGUSR1)
    show.process.send_signal(signal.SIGCONT)
    assert (show.finish().status, show.shown) == (0, [signal.SIGINT, signal.SIGUSR1])


@pytest.mark.parametrize(
    "how", ["", pytest.param("kind=CHUNK if n else FRAME, size=SLOT_BYTES", marks=pytest.mark.full)]
)
def test_stalled_wall_does_not_hold_up_a_program_told_to_end(launch, how):
    code = f"""
signal.signal(signal.SIGTERM, lambda *_: None); p = Producer()
for n in range(4): p.frame(n, {how})
sleep(0.3); print(flush=True)
while p.frame(9): pass
"""
    show = launch(python(code), stall_after=1)
    show.process.stdout.readline()
    show.process.terminate()
    assert (show.finish().status, show.shown) == (0, [0])
    assert "not keeping up" in show.err


def test_program_goes_on_when_the_wall_is_lost(launch):
    code = "p = Producer(); print(all([p.frame(n) for n in range(20)])); exit(5)"
    show = launch(python(code), lost_after=3).finish()
    assert (show.status, show.out, show.stats["frames"]) == (5, "True\n", 3)
    show = launch(python(ENDLESS), lost_after=3, frames=10).finish()
    assert show.status == 1
    assert "lost after 3 of 10 frames" in show.err


def test_screenshot_is_black_between_screens(launch, tmp_path):
    assert launch(python("Producer().frame(200)"), layouts=TWO_NODES, screenshot=True).finish().status == 0
    with Image.open(tmp_path / "shot.png") as shot:
        assert shot.size == (50, 20)
        assert [shot.getpixel((x, 19))[0] for x in (0, 19, 20, 29, 30, 49)] == [200, 200, 0, 0, 200, 200]


def test_default_walls_screenshot_has_the_last_frames_size(launch, tmp_path):
    launch(python("p = Producer(); p.frame(1, shape=(99, 99)); p.frame(2)"), screenshot=True).finish()
    with Image.open(tmp_path / "shot.png") as shot:
        assert sorted(shot.getcolors()) == [(300, (2, screen, 0)) for screen in (1, 2, 3, 4)]


def test_incomplete_or_absent_screenshot_is_never_silent(launch, tmp_path):
    show = launch(["true"], screenshot=True).finish()
    assert show.status == 0
    assert "no screenshot is saved" in show.err
    assert not (tmp_path / "shot.png").exists()
    show = launch(python("Producer().frame(1)"), layouts=TWO_NODES, screenshot=True, silent=["b"]).finish()
    assert show.status == 1
    assert "black where the screens of b are" in show.err
