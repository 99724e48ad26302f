"""`glwall doctor`: examines the head node, then all nodes at once, then the network between them."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from glwall.operations.errors import Trouble, printable
from glwall.operations.findings import Finding, Verdict, finding_of
from glwall.operations.hardware import judge_driver
from glwall.operations.health import DISPLAY_ADVICE, Show, entry_in, find_show, judge_in_show
from glwall.operations.host_probe import SURVEY_SECONDS, survey
from glwall.operations.monitors import Sight, judge_display, judge_monitors, judge_neighbours
from glwall.operations.network import examine_network
from glwall.operations.parallel import for_each
from glwall.operations.query import Answer, QueryTarget, Silent, ask, try_asking
from glwall.operations.ssh import Session
from glwall.operations.start_stop import cut_off, daemon_dir_of
from glwall.operations.versions import require_same_build
from glwall.protocol.crypto.keys import KeyFileError, key_path, load_key
from glwall.protocol.net.inquiry import ask_trial
from glwall.protocol.stream.version import stream_version
from glwall.protocol.wire.endpoint import ConnectError, Endpoint
from glwall.wall.layout.geometry import Fit
from glwall.wall.wall import Node, Wall

_ASKING_SECONDS = SURVEY_SECONDS + 10
_SETTLING_SECONDS = 2.0
_POLL_SECONDS = 0.25


def examine(wall: Wall, nodes: Sequence[Node], *, headless: bool, wants_multicast: bool) -> list[Finding]:
    """`headless` says what to expect of nodes whose daemon is not there to tell."""
    key, key_finding = _examine_key()
    patients = [_NodeCheck(wall, node, key, headless) for node in nodes]
    jobs = [_examine_head, *(patient.examine for patient in patients)]
    findings = [key_finding, *(finding for found in for_each(jobs, lambda job: list(job())) for finding in found)]
    findings += judge_neighbours(wall, [(patient.node, patient.sight) for patient in patients if patient.sight])
    if key:
        unlike = {found.node for found in findings if (found.check, found.verdict) == ("version", Verdict.FAULT)}
        answering = [patient.node for patient in patients if patient.answer and patient.node.name not in unlike]
        if show := _settled_show(answering, [node for node in wall.all_nodes if node not in nodes], key):
            findings += (finding for node in nodes for finding in judge_in_show(node, show))
            untested = "the test would disturb the show"
            findings += (Finding(node.name, "bandwidth", Verdict.UNTESTED, untested) for node in answering)
        else:
            faulty = {found.node for found in findings if found.verdict is Verdict.FAULT}
            sound = [node for node in answering if node.name not in faulty]
            findings += for_each(sound, lambda node: _examine_layout(wall, node, key))
            findings += examine_network(wall, answering, key, wants_multicast)
    order = {name: place for place, name in enumerate([None, *(node.name for node in nodes)])}
    return sorted(findings, key=lambda finding: order[finding.node])


def _settled_show(answering: list[Node], others: list[Node], key: bytes) -> Show | None:
    """A node that `up` has just started, or that an edit has just moved, is given a moment to join."""
    deadline = time.monotonic() + _SETTLING_SECONDS
    while show := find_show(for_each(answering, lambda node: try_asking(node, key)), others, key):
        states = {entry_in(show, node).get("state") for node in answering}
        if (show["figures"] and states.isdisjoint({"lost", "joining"})) or time.monotonic() > deadline:
            break
        time.sleep(_POLL_SECONDS)
    return show


def _examine_layout(wall: Wall, node: Node, key: bytes) -> Finding:
    try:
        objection = ask_trial(Endpoint(*QueryTarget.of(node), wall.layout(node, Fit.CONTAIN).to_json()), key)
    except ConnectError as error:
        return Finding(node.name, "layout", Verdict.FAULT, f"the test failed: {printable(str(error))}")
    if objection:
        detail = f"it cannot draw its share of the wall: {printable(objection)}"
        return Finding(node.name, "layout", Verdict.FAULT, detail, "mend the node, or correct the wall file")
    return Finding(node.name, "layout", Verdict.OK, "it can draw its share of the wall")


def _examine_key() -> tuple[bytes | None, Finding]:
    exposures: list[str] = []
    try:
        key = load_key(report=exposures.append)
    except KeyFileError as error:
        advice = "run `glwall keygen --force`, then `glwall up`" if key_path().exists() else "run `glwall up`"
        return None, Finding(None, "key", Verdict.FAULT, str(error).partition(": run ")[0], advice)
    if exposures:
        return key, Finding(None, "key", Verdict.FAULT, *exposures[0].split("; ", 1))
    return key, Finding(None, "key", Verdict.OK, str(key_path()))


def _examine_head() -> Iterator[Finding]:
    """These are only warnings, since the operator may run programs from another session than this one."""
    yield Finding(None, "version", Verdict.OK, f"glwall {stream_version()}")
    display = os.environ.get("DISPLAY")
    try:
        if not display or survey("monitors")["monitors"] is None:
            cause = f"cannot open the X display {display}" if display else "DISPLAY is not set"
            raise Trouble(f"{cause}, and a program needs one", "run programs from the desktop, or under `xvfb-run -a`")
        yield Finding(None, "display", Verdict.OK, display)
    except Trouble as trouble:
        yield finding_of(None, "display", trouble, Verdict.WARNING)
        yield Finding(None, "driver", Verdict.UNTESTED, "it is the display that decides which one a program gets")
        return
    try:
        yield judge_driver(None, survey("program driver", display))
    except Trouble as trouble:
        yield finding_of(None, "driver", trouble, Verdict.WARNING)


class _NodeCheck:
    """A daemon tells most of it. SSH tells the rest, and is the only witness when the daemon is not there."""

    def __init__(self, wall: Wall, node: Node, key: bytes | None, headless: bool) -> None:
        self.node = node
        self.answer: Answer | None = None
        self.sight: Sight | None = None  # of its monitors
        self._wall = wall
        self._key = key
        self._headless = headless or node.ssh.headless
        self._silence: Silent | None = None
        self._session: Session | None = None
        self._no_login: Trouble | None = None

    def examine(self) -> Iterator[Finding]:
        for_each([self._ask, self._log_in], lambda job: job())
        with self._session or nullcontext():
            if self._no_login:  # a daemon that systemd or Slurm has started needs no SSH
                yield finding_of(
                    self.node.name, "ssh", self._no_login, Verdict.WARNING if self.answer else Verdict.FAULT
                )
            else:
                yield self._passed("ssh", self.node.ssh.destination)
            versions = list(self._examine_version())
            yield from self._examine_daemon()
            yield from versions
            for check, examine in (("display", self._examine_display), ("driver", self._examine_driver)):
                try:
                    yield from examine()
                except Trouble as trouble:
                    yield finding_of(self.node.name, check, trouble)

    def _ask(self) -> None:
        try:
            self.answer = ask(QueryTarget.of(self.node), self._key) if self._key else None
        except Silent as silence:
            self._silence = silence

    def _log_in(self) -> None:
        try:
            self._session = Session(self.node.ssh)
        except Trouble as trouble:
            self._no_login = trouble

    def _passed(self, check: str, detail: str) -> Finding:
        return Finding(self.node.name, check, Verdict.OK, detail)

    def _examine_version(self) -> Iterator[Finding]:
        witnesses = [witness for witness in (self.answer, self._session and self._session.greeting) if witness]
        try:
            for witness in witnesses:
                require_same_build(witness["build"])
        except Trouble as trouble:
            self._session = None  # it might not understand our requests
            yield finding_of(self.node.name, "version", trouble)
        else:
            yield from [self._passed("version", "the same as the head node's")] * bool(witnesses)

    def _examine_daemon(self) -> Iterator[Finding]:
        if answer := self.answer:
            doing = f"showing for {answer['show']['head']}" if answer["show"] else answer["state"]
            yield self._passed("reach", f"{self.node.host}:{self.node.port}, {doing}")
            yield self._passed("key", "the same as the head node's")
            if answer["last_failure"]:
                yield Finding(self.node.name, "daemon", Verdict.WARNING, f"its last failure: {answer['last_failure']}")
        elif self._silence and self._key:
            yield self._explain(self._silence, self._key)
        else:
            yield Finding(self.node.name, "reach", Verdict.UNTESTED, "the head node has no key")

    def _explain(self, silence: Silent, key: bytes) -> Finding:
        finding = finding_of(self.node.name, silence.check, silence)
        if self._session is None or silence.check != "reach":
            return finding
        try:
            seen = self._session.ask(
                "look", _ASKING_SECONDS, daemon_dir=daemon_dir_of(self._wall, self.node), key=key.hex()
            )
        except Trouble:
            return finding
        if seen["answers"]:
            return finding_of(self.node.name, "reach", cut_off(self.node, silence))
        advice = "run `glwall up`, which also restarts a daemon that hangs" if silence.is_mute else finding.advice
        return finding._replace(advice=advice, log=seen["log"])

    def _examine_display(self) -> Iterator[Finding]:
        seen = self.answer
        if not (seen or self._session):
            return
        if not self.node.screens or (seen["headless"] if seen else self._headless):
            yield self._passed("display", "none: it is headless")
            return
        if seen and seen["display_fault"]:
            raise Trouble(seen["display_fault"], DISPLAY_ADVICE)
        if seen and seen["build"] != stream_version():
            return  # it tells of its monitors in its own way
        if self._session and not seen:  # only a daemon knows which monitors have gone
            where = {"display": self.node.ssh.display, "x_screen": self.node.x_screen}
            seen = self._session.ask("survey", _ASKING_SECONDS, part="monitors", **where)
        assert seen
        yield judge_display(self.node, seen)
        if seen["monitors"] is not None:
            self.sight = seen
            yield judge_monitors(self._wall, self.node, seen)

    def _examine_driver(self) -> Iterator[Finding]:
        if self.answer:
            yield judge_driver(self.node.name, self.answer["driver"])
        elif self._session:
            yield judge_driver(self.node.name, self._session.ask("survey", _ASKING_SECONDS, part="driver"))
