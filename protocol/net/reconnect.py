"""Keeps calling the nodes that a show lacks, from threads, and decides when to try again and what to say."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from time import monotonic, sleep

from glwall.protocol.delivery.liveness import STUCK
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.net.connect import ConnectAttempt, Connection
from glwall.protocol.net.inquiry import inquire
from glwall.protocol.wire.blocks import StreamKey
from glwall.protocol.wire.endpoint import ConnectError, Endpoint
from glwall.protocol.wire.messages import NEW_WINDOWS

_CALL_SECONDS = 20.0
_RETRY_SECONDS = 0.2
_GATHER_SECONDS = 0.5  # how long a node that is ready waits for others that have answered, to share their snapshot
_PROVEN_SECONDS = 10.0  # a node that stays this long has its earlier failures forgiven
_SHORT_STAY = 1 / 3  # of a strike: it had its picture, so the cause may lie outside it
_STRIKES_TO_SILENCE = 3
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 600.0
_PAUSE_FOR_SNAPSHOT = 4  # times what it cost the program, in place of the first pause
_PROOF_FOR_SNAPSHOT = 60  # the same, in place of the time that proves a node
_WATCH_SECONDS = 1.0
_LONGEST_PAUSE_AFTER_REFUSAL = 3.0  # a refusal costs the show nothing, as it takes no snapshot
_MOST_TOLERANCE = 64

_log = logging.getLogger(__name__)


@dataclass
class ReconnectState:
    """One node's record of comings and goings."""

    endpoint: Endpoint
    drops: int = 0
    joins: int = 0
    trouble: str = ""  # the latest
    strikes: float = 0.0
    refusals: int = 0  # in a row
    tolerance: float = 1.0
    is_expected: bool = False  # it left by arrangement, so its return is no news
    is_reported: bool = False  # as missing at the start
    in_step_at: float = -inf  # inf while it is not
    attempt_at: float = inf
    attempt: ConnectAttempt | None = None
    snapshot_seconds: float = 0.0  # for which the program paused at its last return

    def is_proven(self, now: float) -> bool:
        return now - self.in_step_at >= max(_PROVEN_SECONDS, _PROOF_FOR_SNAPSHOT * self.snapshot_seconds)


def _pause(failures: float, first: float = _FIRST_PAUSE_SECONDS) -> float:
    return min(_LONGEST_PAUSE_SECONDS, first * (2 ** min(failures, 16) - 1))


class Reconnector:
    """`fileno` is readable when `take_connected` may have some. Of its arguments, only `vet` runs in other threads."""

    def __init__(
        self,
        endpoints: Sequence[Endpoint],
        key: bytes,
        stream: StreamKey,
        *,
        vet: Callable[[Connection], Connection],
        revive: Callable[[Endpoint], Endpoint] | None,
        report: Callable[[str], None],
    ) -> None:
        """`vet` may block, and raises PeerError to turn a node away."""
        self.states = {endpoint.name: ReconnectState(endpoint) for endpoint in endpoints}
        self.due_at = inf
        self._key = key
        self._stream = stream
        self._vet = vet
        self._revive = revive
        self._report = report
        self._finished: list[ConnectAttempt] = []
        self._restarted: list[ReconnectState] = []
        self._ready: list[ConnectAttempt] = []
        self._admit_at = inf
        self._bell = os.eventfd(0, os.EFD_CLOEXEC | os.EFD_NONBLOCK)
        self._ringing = threading.Lock()

    def fileno(self) -> int:
        return self._bell

    def add(self, endpoint: Endpoint, is_reported: bool = False) -> None:
        self.states[endpoint.name] = ReconnectState(endpoint, in_step_at=inf, attempt_at=0.0, is_reported=is_reported)
        self.due_at = 0.0

    def remove(self, name: str) -> None:
        if (attempt := self.states.pop(name).attempt) is not None:
            attempt.abandon()

    def note_loss(self, peer: Peer, reason: str, now: float) -> None:
        state = self.states[peer.name]
        state.is_expected = reason == NEW_WINDOWS
        if not state.is_expected:
            state.drops += 1
            state.trouble = reason
            if reason.startswith(STUCK):
                state.tolerance = min(_MOST_TOLERANCE, 2 * state.tolerance)  # in case it was only slow
            if not state.is_proven(now):
                self._strike(state, 1 if state.in_step_at == inf else _SHORT_STAY)
        state.in_step_at = inf
        first_pause = max(_FIRST_PAUSE_SECONDS, _PAUSE_FOR_SNAPSHOT * peer.snapshot_seconds)
        pause = 0.0 if state.is_expected else _pause(state.strikes, first_pause)
        _log.info("node %s is called again in %.2f s", peer.name, pause)
        state.attempt_at = now + pause
        if pause > 3 * _WATCH_SECONDS and self._revive is None:
            threading.Thread(target=self._watch, args=(state, state.attempt_at), name="watch", daemon=True).start()
        self.due_at = min(self.due_at, state.attempt_at)

    def note_in_step(self, peer: Peer, now: float) -> None:
        state = self.states[peer.name]
        if state.in_step_at == inf:
            state.in_step_at, state.snapshot_seconds = now, peer.snapshot_seconds
            state.joins += not state.is_expected
            if not (peer.is_quiet or state.is_expected):
                self._announce(state)

    def forgive(self, peers: Sequence[Peer], now: float) -> None:
        for peer in peers:
            state = self.states[peer.name]
            if state.strikes and state.is_proven(now):
                if peer.is_quiet:
                    self._announce(state)
                state.strikes, peer.is_quiet = 0.0, False

    def new_peer(self, node: Connection) -> Peer:
        state = self.states[node.name]
        return node.as_peer(tolerance=state.tolerance, is_quiet=state.strikes >= _STRIKES_TO_SILENCE)

    def take_connected(self, now: float) -> list[Connection]:
        """Starts the calls that are due. Returns the nodes that may enter now."""
        with self._ringing:
            finished, self._finished = self._finished, []
            restarted, self._restarted = self._restarted, []
            if finished or restarted:
                os.eventfd_read(self._bell)
        for state in restarted:
            if state.attempt_at < inf:
                state.attempt_at = now
        for attempt in finished:
            self._conclude(attempt, now)
        for state in self.states.values():
            if state.attempt_at <= now:
                self._start_attempt(state)
        attempts = [state.attempt for state in self.states.values() if state.attempt]
        nodes = []
        if now >= self._admit_at or all(attempt in self._ready or not attempt.has_answered for attempt in attempts):
            for attempt in self._ready:
                if attempt in attempts and attempt.result is not None:
                    self.states[attempt.result.name].attempt = None
                    nodes.append(attempt.result)
            self._ready, self._admit_at = [], inf
        self.due_at = min([self._admit_at, *(state.attempt_at for state in self.states.values())])
        return nodes

    def close(self) -> None:
        for state in self.states.values():
            if state.attempt is not None:
                state.attempt.abandon()
        with self._ringing:
            os.close(self._bell)
            self._bell = -1

    def _announce(self, state: ReconnectState) -> None:
        self._report(f"node {state.endpoint.name} {'is back' if state.drops else 'has joined'}")

    def _strike(self, state: ReconnectState, weight: float) -> None:
        if state.strikes < _STRIKES_TO_SILENCE <= state.strikes + weight:
            name = state.endpoint.name
            self._report(f"node {name} keeps failing; it is called less often now, and not reported until it stays")
        state.strikes += weight

    def _start_attempt(self, state: ReconnectState) -> None:
        if self._revive is not None:
            state.endpoint = self._revive(state.endpoint)
        state.attempt_at = inf
        state.attempt = attempt = ConnectAttempt(
            state.endpoint, self._key, self._stream, monotonic() + _CALL_SECONDS, retry=_RETRY_SECONDS, joins=True
        )
        threading.Thread(target=attempt.run, args=(self._finish, self._vet), name="reconnect", daemon=True).start()

    def _watch(self, state: ReconnectState, attempt_at: float) -> None:
        """A thread: a daemon that someone restarts may have been mended, and need not sit out a long pause."""
        first_pid = None
        while state.attempt_at == attempt_at and self._bell >= 0:
            sleep(_WATCH_SECONDS)
            try:
                pid = inquire(state.endpoint, self._key).get("pid")
            except ConnectError:
                continue
            # A daemon that was restarted before the first inquiry does not count: it may have died of the show.
            first_pid = first_pid or pid
            if pid != first_pid:
                with self._ringing:
                    if self._bell >= 0:
                        self._restarted.append(state)
                        os.eventfd_write(self._bell, 1)
                return

    def _finish(self, attempt: ConnectAttempt) -> None:
        with self._ringing:
            if self._bell >= 0:
                self._finished.append(attempt)
                os.eventfd_write(self._bell, 1)

    def _conclude(self, attempt: ConnectAttempt, now: float) -> None:
        state = self.states.get(attempt.endpoint.name)
        if state is None or state.attempt is not attempt:
            return
        if attempt.result is not None:
            state.refusals = 0
            self._ready.append(attempt)
            self._admit_at = min(self._admit_at, now + _GATHER_SECONDS)
            return
        state.attempt = None
        # That a lost node does not answer is no news.
        if attempt.trouble != state.trouble and (attempt.was_refused or not state.drops):
            state.trouble = attempt.trouble
            if state.strikes < _STRIKES_TO_SILENCE and not state.is_reported:
                self._report(f"{attempt.describe()}; it is called again until it can join")
        state.refusals += attempt.was_refused or attempt.has_answered
        state.attempt_at = now + min(_LONGEST_PAUSE_AFTER_REFUSAL, _pause(state.refusals) + _RETRY_SECONDS)
