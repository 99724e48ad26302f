"""A conversation with glwall on a node, through the system's OpenSSH client. operations/agent.py is the other end."""

import json
import os
import random
import re
import select
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from glwall.operations.errors import Trouble, last_lines
from glwall.wall.problems import quote
from glwall.wall.wall import Ssh

AGENT_OPTION = "--as-agent"
ANSWER_MARK = "glwall-answer:"  # start-up files may print anything before it

_CONNECT_SECONDS = 5
_GREETING_SECONDS = 30.0
_NOT_FOUND, _SSH_FAILED = 127, 255
_ATTEMPTS = 8  # sshd turns callers away while more than ten are logging in, as with many nodes on one machine
_TURNED_AWAY = "its SSH server hangs up at once"
_DESTINATION = re.compile(r"(\w[\w.@+-]*@)?\w[\w.:+-]*")  # a ProxyCommand puts the host and the user into a shell line
_OPTIONS = {
    "BatchMode": "yes",  # also refuses an unknown host key, unless the user's configuration accepts it
    "ConnectTimeout": _CONNECT_SECONDS,
    "ServerAliveInterval": 5,
    "ClearAllForwardings": "yes",
    "ControlMaster": "no",
    "RemoteCommand": "none",
}
# The remote command never varies, and every login shell reads it alike. Paths arrive on standard input.
_FIND_GLWALL = "; ".join(
    [
        "IFS= read -r chosen",
        "IFS= read -r heads",
        f'try() {{ if [ -f "$1" ] && [ -x "$1" ]; then exec "$1" up {AGENT_OPTION}; fi; }}',
        'case $chosen in "") ;; "~/"*) try "$HOME/${chosen#??}"; exit 127;; '
        '*/*) try "$chosen"; exit 127;; *) try "$(command -v -- "$chosen")"; exit 127;; esac',
        'try "$heads"',
        'try "$(command -v glwall)"',
        'try "$HOME/.local/bin/glwall"',
        'try "$("$SHELL" -lc "command -v glwall" </dev/null 2>/dev/null | tail -n 1)"',
        "exit 127",
    ]
)
# What ssh says, what that means, and what to do. {login} is the command to log in by hand.
_COMPLAINTS = [
    (
        "IDENTIFICATION HAS CHANGED",
        "its SSH host key has changed",
        "if the machine was reinstalled, run `{login}` and remove the old key as that says",
    ),
    (
        "Host key verification failed",
        "its SSH host key is not known here",
        "run `{login}` once, and accept the fingerprint if it is the node's",
    ),
    (
        "Permission denied (",
        "SSH does not let you in without a password",
        "give the node your public key with `ssh-copy-id`, load it with `ssh-add`, and try `{login}`",
    ),
    ("Could not resolve hostname", "SSH does not know that host name", "check its spelling in the wall file"),
    ("Connection refused", "no SSH server answers there", "start sshd on the node, or set `port` under [ssh]"),
    ("timed out", "SSH gets no answer", "check the node's power, cable and address"),
    ("No route to host", "SSH gets no answer", "check the node's power, cable and address"),
    ("Network is unreachable", "SSH finds no way there", "check the address, and this machine's network"),
    ("kex_exchange_identification", _TURNED_AWAY, "try `{login}`, and read the server's log"),
]


class Session:
    """Raises Trouble, here and in `ask`. The far end leaves when this process does."""

    def __init__(self, ssh: Ssh) -> None:
        if not _DESTINATION.fullmatch(ssh.destination):
            raise Trouble(f"SSH cannot log in to {quote(ssh.destination)}", "write host or user@host in the wall file")
        self._ssh = ssh
        self._flags = ["-p", str(ssh.port)] if ssh.port else []
        self._chosen = "" if ssh.command == "glwall" else ssh.command
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                self._log_in()
                return
            except Trouble as trouble:
                if trouble.cause != _TURNED_AWAY or not attempts_left:
                    raise
            time.sleep(random.random())

    def ask(self, verb: str, seconds: float, **details: object) -> Any:
        self._say(json.dumps({"verb": verb, **details}))
        return self._listen(seconds)

    def close(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(OSError), self._errors, self._process:
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _log_in(self) -> None:
        options = [f"-o{name}={value}" for name, value in _OPTIONS.items()] + self._flags
        self._heard = b""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            # With no terminal and no password dialogue, not even the ssh of a jump host can prompt.
            self._process = subprocess.Popen(
                ["ssh", "-T", "-x", "-a", *options, "--", self._ssh.destination, f"exec sh -c '{_FIND_GLWALL}'"],
                env={**os.environ, "SSH_ASKPASS_REQUIRE": "never"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,
            )
        except OSError as error:
            self._errors.close()
            raise Trouble(f"cannot run ssh: {error.strerror}", "install OpenSSH's client on the head node") from None
        try:
            self._say(f"{self._chosen}\n{_own_path()}")
            self.greeting: dict[str, str] = self._listen(_GREETING_SECONDS)
        except BaseException:
            self.close()
            raise

    def _say(self, line: str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `_listen` finds out why
            self._process.stdin.write(os.fsencode(line) + b"\n")
            self._process.stdin.flush()

    def _listen(self, seconds: float) -> Any:
        assert self._process.stdout
        deadline, poller = time.monotonic() + seconds, select.poll()
        poller.register(self._process.stdout, select.POLLIN)
        while not (match := re.search(ANSWER_MARK.encode() + rb"(.*)\n", self._heard)):
            left = deadline - time.monotonic()
            if left <= 0 or not poller.poll(1000 * left):
                advice = f"see whether `{self._login()} true` returns at once"
                raise Trouble(f"it said nothing over SSH for {seconds:.0f} s", advice, self._error_text())
            if not (data := os.read(self._process.stdout.fileno(), 1 << 16)):
                raise self._explain_end()
            self._heard = self._heard[self._heard.rfind(b"\n") + 1 :] + data
        self._heard = self._heard[match.end() :]
        answer = json.loads(match[1])
        if "trouble" in answer:
            raise Trouble(*answer["trouble"])
        return answer["result"]

    def _login(self) -> str:
        return " ".join(["ssh", *self._flags, self._ssh.destination])

    def _error_text(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")

    def _explain_end(self) -> Trouble:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_CONNECT_SECONDS)
        said = self._error_text()
        for sign, cause, advice in _COMPLAINTS:
            if sign in said and self._process.returncode == _SSH_FAILED:
                return Trouble(cause, advice.format(login=self._login()), last_lines(said, 1))
        if self._process.returncode == _NOT_FOUND:
            places = self._chosen or f"{_own_path()}, on its PATH or in ~/.local/bin"
            advice = "install it there, or give its path as `command` under [ssh] in the wall file"
            return Trouble(f"it has no glwall at {places}", advice, said)
        return Trouble(f"SSH ended with status {self._process.returncode}", f"try `{self._login()}`", said)


def _own_path() -> str:
    started_as = Path(sys.argv[0]).absolute()
    return str(started_as if started_as.name == "glwall" else Path(sysconfig.get_path("scripts"), "glwall"))
