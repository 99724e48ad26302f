"""On a node: one daemon's folder, with its key, wall file, log and the record of its process."""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from glwall.operations.asking import Target, ask
from glwall.operations.processes import Process
from glwall.operations.trouble import Trouble, last_lines
from glwall.operations.versions import own_version
from glwall.protocol.keys import KeyFileError, save_key

START_SECONDS = 60.0
_RECORD = "daemon.json"


def choose_display(wish: str | None) -> str:
    """An SSH session has no DISPLAY, and a node's screens are nearly always on its first X server."""
    return wish or os.environ.get("DISPLAY") or ":0"


class Berth:
    """The folder is named after the address, which no two nodes share even if they share a machine or a home."""

    def __init__(self, wall: str, name: str, host: str, port: int) -> None:
        """`wall` tells this wall from others, so that a node is recognised after its address has changed."""
        self._target = Target(name, host, port)
        self._identity = [wall, name]
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        self._folder = state / "glwall" / f"{host}-{port}"
        self._log = self._folder / "log"

    def start(self, key: str, wall_file: str, headless: bool, display: str | None) -> str:
        """Returns what it did, once the daemon answers. The key and the wall file come in hexadecimal."""
        secret, display = bytes.fromhex(key), choose_display(display)
        settings = [key, wall_file, self._identity, headless or display, own_version(), sys.executable]
        fingerprint = hashlib.sha256(json.dumps(settings).encode()).hexdigest()
        with self._locked():
            own = self._own_daemons()
            if self._answers(secret):
                if not own:
                    return "already running, but not started by `glwall up`"
                if [record["fingerprint"] for record in own.values()] == [fingerprint]:
                    return "already running"
            self._end(own)
            # The usual place may be the head node's own, in a shared home, so a key there is never replaced.
            with suppress(KeyFileError):
                save_key(secret)
            save_key(secret, self._folder / "key", overwrite=True)
            (self._folder / "wall.toml").write_bytes(bytes.fromhex(wall_file))
            self._launch(secret, headless, display, fingerprint)
        return "restarted" if own else "started"

    def stop(self) -> bool:
        """Whether there was anything to stop."""
        with self._locked():
            self._end(own := self._own_daemons())
        return bool(own)

    def look(self, key: str) -> dict[str, object]:
        return {"answers": self._answers(bytes.fromhex(key)), "log": self._read_log()}

    def _read_log(self, skip: int = 0) -> str:
        try:
            text = self._log.read_bytes()
        except FileNotFoundError:
            return ""
        return last_lines(text[skip if skip <= len(text) else 0 :].decode(errors="replace"))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self._folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _own_daemons(self) -> dict[Process, dict[str, Any]]:
        found = {}
        for path in self._folder.parent.glob(f"*/{_RECORD}"):
            with suppress(OSError, ValueError, KeyError, TypeError):  # a power cut may have left it half written
                record = json.loads(path.read_bytes())
                process = Process(*record["process"])
                if (path.parent == self._folder or record["identity"] == self._identity) and process.is_alive():
                    found[process] = record
        return found

    def _end(self, daemons: dict[Process, dict[str, Any]]) -> None:
        for process in daemons:
            if not process.end():
                raise Trouble(
                    f"its daemon (process {process.pid}) cannot be ended", "reboot the node", self._read_log()
                )

    def _answers(self, key: bytes) -> bool:
        try:
            ask(self._target, key)
        except Trouble:
            return False
        return True

    def _launch(self, key: bytes, headless: bool, display: str, fingerprint: str) -> None:
        older_log = self._log.stat().st_size if self._log.exists() else 0
        python = [sys.executable, "-P", "-m"]
        render = ["render", f"--wall={self._folder / 'wall.toml'}", f"--node={self._target.name}"]
        # Neither may hold on to the SSH session, or end with it.
        logbook = subprocess.Popen(
            [*python, "glwall.operations.logbook", self._log],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert logbook.stdin
        with logbook.stdin as pipe:
            daemon = subprocess.Popen(
                [*python, "glwall.cli", *render, *["--headless"] * headless],
                env={**os.environ, "GLWALL_KEY_FILE": str(self._folder / "key"), "DISPLAY": display},
                stdin=subprocess.DEVNULL,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        try:
            record = {"process": Process.find(daemon.pid), "identity": self._identity, "fingerprint": fingerprint}
            (self._folder / _RECORD).write_text(json.dumps(record))
            deadline = time.monotonic() + START_SECONDS
            while daemon.poll() is None and time.monotonic() < deadline:
                if self._answers(key):
                    return
                time.sleep(0.1)
        except BaseException:
            daemon.kill()
            raise
        cause = f"did not answer within {START_SECONDS:.0f} s" if daemon.poll() is None else "ended as it started"
        daemon.kill()
        with suppress(subprocess.TimeoutExpired):
            logbook.wait(5)
        raise Trouble(f"its daemon {cause}", f"its log is {self._log}", self._read_log(older_log))
