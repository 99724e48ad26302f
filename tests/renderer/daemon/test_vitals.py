"""What a worker's heartbeat says of a process that does not compute."""

import subprocess
import sys

from glwall.renderer.daemon import proc_stat

# The C library holds a thread in the state of a disk wait until its child has opened the pipe and run its program.
WAITS = """
import ctypes, os, sys, threading, time
from glwall.renderer.daemon import proc_stat

def wait_as_for_a_disk():
    libc, actions = ctypes.CDLL(None), ctypes.create_string_buffer(256)
    libc.posix_spawn_file_actions_init(actions)
    libc.posix_spawn_file_actions_addopen(actions, 0, pipe.encode(), os.O_RDONLY, 0)
    arguments = (ctypes.c_char_p * 2)(b"true")
    libc.posix_spawnp(ctypes.byref(ctypes.c_int()), b"true", actions, None, arguments, None)

def beats(count):
    return [time.sleep(0.1) or vitals.is_at_work() for _ in range(count)]

pipe, vitals = sys.argv[1], proc_stat.Vitals()
os.mkfifo(pipe)
print(beats(3)[-1])
threading.Thread(target=wait_as_for_a_disk).start()
proc_stat._MOST_DISK_SECONDS = 1000
print(all(beats(6)[1:]))
proc_stat._MOST_DISK_SECONDS = 0
print(all(beats(6)))
open(pipe, "w").close()
"""


def test_a_wait_for_the_disk_counts_as_work_for_a_while(tmp_path):
    ran = subprocess.run([sys.executable, "-c", WAITS, tmp_path / "pipe"], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["False", "True", "False"]


def test_a_killed_process_is_known_before_it_is_reaped(spawn):
    process = spawn(["sleep", "60"])
    assert not proc_stat.is_being_killed(process.pid)
    process.kill()
    assert proc_stat.is_being_killed(process.pid)
