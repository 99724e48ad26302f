"""Real daemons and workers. The head node is this process, on loopback and with TCP alone."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import Image

from glwall.protocol.codec.packing import Codec, Delta, Packer
from glwall.protocol.crypto.keys import generate_key, save_key
from glwall.protocol.net.head import Head
from glwall.protocol.net.inquiry import MAX_BALLAST_BYTES, inquire
from glwall.protocol.wire.endpoint import MAX_LAYOUT_BYTES, ConnectError, Endpoint, Multicast, WrongKey
from glwall.renderer.daemon.local import LocalNodes
from glwall.wall.layout.geometry import NodeLayout, Rect
from tests.support.network import isolated
from tests.support.xserver import open_xserver

GLWALL = Path(sys.executable).with_name("glwall")
KEY = generate_key()
LAYOUT = NodeLayout((320, 240), (Rect(0, 0, 320, 240),), (None,)).to_json()
TOO_WIDE = NodeLayout((32768, 240), (Rect(0, 0, 32768, 240),), (None,)).to_json()
WALL = """
[grid]
columns = 1
rows = 1
resolution = [320, 240]

[[node]]
name = "solo"
address = "127.0.0.1:{port}"
cells = [[0, 0]]
"""


class Daemon(NamedTuple):
    process: subprocess.Popen
    endpoint: Endpoint
    wall: Path

    def await_line(self, words):
        assert any(words in line for line in self.process.stderr), f"the daemon ended without saying {words!r}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def end_within(pidfds, seconds=20):
    ended = [bool(select.select([fd], [], [], seconds)[0]) for fd in pidfds]
    for fd in pidfds:
        os.close(fd)
    return bool(ended) and all(ended)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


def connect(*endpoints, key=KEY, report=print, patience=10):
    return closing(Head(endpoints, key, multicast=Multicast.OFF, report=report, patience=patience))


@pytest.fixture
def start_daemon(tmp_path, spawn):
    def start(environment=None, wait=True):
        port, wall = free_port(), tmp_path / "wall.toml"
        wall.write_text(WALL.format(port=port))
        key = save_key(KEY, tmp_path / "key", overwrite=True)
        process = spawn(
            [GLWALL, "render", "--wall", wall, "--node", "solo", *([] if environment else ["--headless"])],
            env={**(environment or os.environ), "GLWALL_KEY_FILE": str(key)},
            stderr=subprocess.PIPE,
            text=True,
        )
        daemon = Daemon(process, Endpoint("solo", "127.0.0.1", port, LAYOUT), wall)
        if wait:
            daemon.await_line("is ready")
        return daemon

    return start


def test_shows_follow_one_another_and_leave_nothing(start_daemon):
    daemon, reports = start_daemon(), []
    descriptors = Path(f"/proc/{daemon.process.pid}/fd")
    for _ in range(4):
        with connect(daemon.endpoint, report=reports.append) as head:
            assert head.capabilities.versions["gl"] >= (2, 1)
            assert head.pictures() == {"solo": []}
    assert reports == []
    assert eventually(lambda: len(children(daemon.process.pid)) == 1)
    assert eventually(lambda: len(list(descriptors.iterdir())) <= 6)


def test_the_spare_is_a_copy_that_loads_nothing_and_holds_nothing_of_a_show(start_daemon):
    def spare_beside(workers):
        return len(now := children(daemon.process.pid)) == workers + 1 and Path(f"/proc/{now[-1]}")

    daemon = start_daemon()
    for _ in range(2):
        assert eventually(lambda: spare_beside(0))
        with connect(daemon.endpoint):
            spare = eventually(lambda: spare_beside(1))
            assert eventually(lambda spare=spare: len(list((spare / "fd").iterdir())) == 4)  # with its control socket
            assert (spare / "io").read_text().startswith("rchar: 0\n")


@pytest.mark.full
def test_a_spare_that_is_given_up_before_its_birth_leaves_no_zombie():
    script = """
import os, socket, time
from glwall.renderer.daemon.worker_process import Orphans, Worker, WorkerTask

first = Worker(True)
second = Worker(True, first)
second.close()
first.assign(WorkerTask.LOCAL, socket.create_server(("127.0.0.1", 0)), name="solo", key="00" * 32)
assert os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT).si_pid != first.pid
orphans = Orphans()
for now in range(3):
    orphans.reap([first], now)
assert open(f"/proc/self/task/{os.getpid()}/children").read().split() == [str(first.pid)]
first.kill()
os.waitid(os.P_PID, first.pid, os.WEXITED | os.WNOWAIT)
for now in range(3, 6):
    orphans.reap([first], now)
assert "signal 9" in first.cause_of_death()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


def test_a_show_starts_although_the_spare_has_died(start_daemon):
    daemon = start_daemon()
    assert eventually(lambda: len(children(daemon.process.pid)) == 1)
    os.kill(children(daemon.process.pid)[0], signal.SIGKILL)
    assert eventually(lambda: not children(daemon.process.pid))
    with connect(daemon.endpoint) as head:
        assert head.live_nodes == ["solo"]
        assert eventually(lambda: len(children(daemon.process.pid)) == 2)


STOPS_BEFORE_A_FORK = """
import os, signal

def stop_once():
    if os.path.exists({marker!r}):
        os.unlink({marker!r})
        os.kill(os.getpid(), signal.SIGSTOP)

os.register_at_fork(before=stop_once)
"""


def test_a_show_starts_although_a_worker_hangs_before_it_has_forked_the_spare(start_daemon, xvfb, tmp_path):
    marker = tmp_path / "stop"
    (tmp_path / "sitecustomize.py").write_text(STOPS_BEFORE_A_FORK.format(marker=str(marker)))
    daemon = start_daemon(xvfb(320, 240).environment(PYTHONPATH=str(tmp_path)))
    with connect(daemon.endpoint) as head:
        head.stop_calling()
        marker.touch()
        head.send(0, b"\xff" * 99, show=True)
        head.drain()
    assert eventually(lambda: not marker.exists())  # the worker for the idle screen has stopped
    with connect(daemon.endpoint) as head:
        assert head.live_nodes == ["solo"]


def test_refusals_say_why_and_do_no_harm(start_daemon):
    daemon = start_daemon()
    with pytest.raises(ConnectError, match=r"node solo at 127\.0\.0\.1:\d+: it has a different key"):
        connect(daemon.endpoint, key=generate_key())
    daemon.await_line("different key")
    with pytest.raises(ConnectError, match="runs as node solo, not other"):
        connect(daemon.endpoint._replace(name="other"))
    with pytest.raises(ConnectError, match="malformed layout"):
        connect(daemon.endpoint._replace(layout="{}"))
    with connect(daemon.endpoint) as head:
        with pytest.raises(ConnectError, match=f"busy with a show from {socket.gethostname()}"):
            connect(daemon.endpoint)
        assert head.pictures() == {"solo": []}


def test_idle_and_mistaken_callers_keep_no_one_out(start_daemon, cleanup):
    daemon = start_daemon()
    callers = [cleanup.enter_context(socket.create_connection(daemon.endpoint[1:3])) for _ in range(150)]
    callers[-1].sendall(b"GET / HTTP/1.1\r\n\r\n")
    daemon.await_line("not a glwall head node")
    with connect(daemon.endpoint) as head:
        assert head.live_nodes == ["solo"]


def test_every_missing_node_is_named_with_its_cause():
    with socket.create_server(("127.0.0.1", 0)) as mute, socket.create_server(("127.0.0.1", 0)) as talker:

        def talk():
            with talker.accept()[0] as connection:
                connection.sendall(b"220 mail ready\r\n")
                connection.recv(100)

        threading.Thread(target=talk, daemon=True).start()
        ports = {"absent": free_port(), "mute": mute.getsockname()[1], "talker": talker.getsockname()[1]}
        with pytest.raises(ConnectError) as refusal:
            connect(*(Endpoint(name, "127.0.0.1", port, LAYOUT) for name, port in ports.items()))
    absent, silent, stranger = str(refusal.value).splitlines()
    assert absent.startswith("node absent") and "is `glwall render` running" in absent
    assert silent.startswith("node mute") and "does not answer as a glwall renderer" in silent
    assert stranger.startswith("node talker") and "220 mail ready" in stranger


def test_a_wall_file_that_disagrees_is_reported_at_both_ends(start_daemon):
    daemon, reports = start_daemon(), []
    other = NodeLayout((100, 50), (Rect(0, 0, 100, 50),), (None,))
    with connect(daemon.endpoint._replace(layout=other.to_json()), report=reports.append):
        daemon.await_line("screens of 320x240, but the head node's 100x50")
    assert len(reports) == 1
    assert reports[0].startswith("node solo: its own wall file")


def test_a_crash_takes_only_the_worker(start_daemon):
    daemon, reports = start_daemon(), []
    with connect(daemon.endpoint, report=reports.append) as head:
        for worker in children(daemon.process.pid):
            os.kill(worker, signal.SIGKILL)
        assert head.pictures() == {}
    assert "lost node solo: its renderer was killed by signal 9" in reports[0]
    with connect(daemon.endpoint) as head:
        assert head.pictures() == {"solo": []}


def test_an_inquiry_is_answered_whether_idle_or_showing(start_daemon):
    daemon = start_daemon()
    facts = inquire(daemon.endpoint._replace(name="anyone"), KEY, patience=30, ballast=MAX_BALLAST_BYTES)
    assert (facts["name"], facts["state"], facts["show"], facts["pid"]) == ("solo", "idle", None, daemon.process.pid)
    with pytest.raises(ConnectError) as refusal:
        inquire(daemon.endpoint, generate_key(), patience=30)
    assert isinstance(refusal.value.__cause__, WrongKey)
    with connect(daemon.endpoint) as head, ThreadPoolExecutor() as pool:
        assert facts["driver"] == head.capabilities.driver
        head.send(0, Packer(Delta.OFF, Codec.OFF).pack(b"", True), show=True)
        asking = pool.submit(eventually, lambda: inquire(daemon.endpoint, KEY, patience=30)["show"]["figures"])
        while not asking.done():
            head.pump(0.01)
        assert (asking.result()["frames"], asking.result()["nodes"]["solo"]["state"]) == (1, "showing")


def test_a_layout_may_be_long(start_daemon):
    daemon = start_daemon()
    with connect(daemon.endpoint._replace(layout=LAYOUT + " " * (20 << 20))) as head:
        assert head.pictures() == {"solo": []}
    with pytest.raises(ConnectError, match="more than 64 MiB"):
        connect(daemon.endpoint._replace(layout=" " * (MAX_LAYOUT_BYTES + 1)))


@pytest.mark.full
def test_a_node_that_fails_at_every_join_is_called_less_often_and_not_reported_for_ever(start_daemon):
    daemon, reports, joined_at = start_daemon(), [], []
    with connect(daemon.endpoint, report=reports.append) as head:
        head.send(0, b"\xff", show=True)
        while len(joined_at) < 6:
            head.pump(head.timeout())
            if head.take_snapshot_wish():
                joined_at.append(time.monotonic())
                head.send(0, b"\xff", show=True, is_keyframe=True)
    assert [line.split(":")[0].split(";")[0] for line in reports] == ["lost node solo"] * 4 + [
        "node solo keeps failing"
    ]
    assert joined_at[-1] - joined_at[-2] > 7


def test_a_corrupt_payload_ends_the_show_with_its_cause(start_daemon):
    daemon, reports = start_daemon(), []
    with connect(daemon.endpoint, report=reports.append) as head:
        head.send(0, b"\xff" * 99, show=True)
        head.drain()
        assert head.live_nodes == []
    assert reports[0].startswith("lost node solo: ")
    assert "connection" not in reports[0]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_daemon(start_daemon, stop):
    daemon = start_daemon()
    with connect(daemon.endpoint):
        assert eventually(lambda: len(children(daemon.process.pid)) == 2)
        workers = [os.pidfd_open(pid) for pid in children(daemon.process.pid)]
        daemon.process.send_signal(stop)
        assert daemon.process.wait() == (-stop if stop == signal.SIGKILL else 0)
        assert end_within(workers)


def test_a_head_node_that_is_calling_gets_the_first_worker(start_daemon):
    def is_served_by_the_first_worker():
        daemon = start_daemon(wait=False)
        first = eventually(lambda: children(daemon.process.pid))[0]
        with connect(daemon.endpoint, patience=60):
            return first in children(daemon.process.pid)

    assert eventually(is_served_by_the_first_worker)  # a head node that is kept from its CPU calls too late


def test_a_first_show_that_fails_does_not_end_the_daemon(start_daemon):
    daemon = start_daemon(wait=False)
    with pytest.raises(ConnectError, match="longer than"):
        connect(daemon.endpoint._replace(layout=TOO_WIDE), patience=60)
    daemon.await_line("is ready")
    with connect(daemon.endpoint) as head:
        assert head.live_nodes == ["solo"]


def test_a_daemon_with_no_display_says_so(start_daemon):
    daemon = start_daemon({name: value for name, value in os.environ.items() if name != "DISPLAY"}, wait=False)
    daemon.await_line("DISPLAY is not set")
    assert daemon.process.wait() != 0


def test_a_worker_that_does_not_notice_the_end_of_its_x_server_is_ended(start_daemon, cleanup):
    screen = (server := cleanup.enter_context(ExitStack())).enter_context(open_xserver(320, 240))
    daemon = start_daemon(screen.environment())
    with connect(daemon.endpoint):
        inquire(daemon.endpoint, KEY, patience=30)  # by its answer, the daemon is not halfway through starting a worker
        for worker in children(daemon.process.pid):
            os.kill(worker, signal.SIGSTOP)  # as if it were caught in its driver
        server.close()
        daemon.await_line("failed: its X server has ended")


def test_the_last_frame_stays_until_the_next_show(start_daemon, xvfb, desktop, tmp_path):
    screen = xvfb(320, 240)
    daemon = start_daemon(screen.environment())
    assert screen.screenshot().getbbox() is not None  # the idle screen
    subprocess.run(
        [
            GLWALL,
            "run",
            "--wall",
            daemon.wall,
            "--frames",
            "3",
            "--screenshot",
            tmp_path / "last.png",
            "--",
            "glxgears",
        ],
        env=desktop.environment(GLWALL_KEY_FILE=str(tmp_path / "key")),
        check=True,
    )
    daemon.await_line("is over")
    last = Image.open(tmp_path / "last.png").convert("RGB")
    assert last.getbbox() is not None
    assert eventually(lambda: screen.screenshot().tobytes() == last.tobytes())
    with connect(daemon.endpoint):
        assert eventually(lambda: screen.screenshot().getbbox() is None)


def test_local_nodes_serve_a_show_and_end_with_it():
    before = set(children(os.getpid()))
    with LocalNodes({"a": LAYOUT, "b": LAYOUT}, headless=True) as local:
        workers = [os.pidfd_open(pid) for pid in set(children(os.getpid())) - before]
        with connect(*local.endpoints, key=local.key) as head:
            assert head.pictures() == {"a": [], "b": []}
    assert end_within(workers)


@pytest.mark.parametrize("connects", [False, True])
def test_local_nodes_die_with_a_killed_launcher(spawn, connects):
    script = f"""
from glwall.protocol.net.head import Head
from glwall.renderer.daemon.local import LocalNodes
local = LocalNodes({{"a": {LAYOUT!r}}}, headless=True)
head = {connects} and Head(local.endpoints, local.key, report=print)
print("started", flush=True)
input()
"""
    launcher = spawn([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert launcher.stdout.readline() == b"started\n"
    (worker,) = children(launcher.pid)
    assert os.getpgid(worker) != os.getpgid(launcher.pid)  # out of reach of the terminal's Ctrl-C
    pidfd = os.pidfd_open(worker)
    launcher.kill()
    assert end_within([pidfd])


def test_local_nodes_multicast_on_loopback_and_pass_the_barrier():
    script = f"""
import json
from glwall.protocol.wire.endpoint import Multicast
from glwall.protocol.net.head import Head
from glwall.protocol.codec.packing import Codec, Delta, Packer
from glwall.renderer.daemon.local import LocalNodes
with LocalNodes(dict.fromkeys("abc", {LAYOUT!r}), headless=True) as local:
    head = Head(local.endpoints, local.key, multicast=Multicast.ON, report=print)
    packer = Packer(Delta.FULL, Codec.AUTO)
    for _ in range(20):
        head.send(0, packer.pack(b"", True), show=True)
    head.end_source(0)
    head.drain()
    print(json.dumps(head.live_nodes))
"""
    assert json.loads(subprocess.check_output(isolated(sys.executable, "-c", script))) == ["a", "b", "c"]
