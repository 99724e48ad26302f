"""Rank 0's further job: it is the head of the wall, keeps the ranks on one frame, and decides how the run ends."""

import select
import socket
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from itertools import accumulate
from math import inf
from time import monotonic
from typing import NamedTuple

from glwall.capture.launcher.stats import StreamCounts
from glwall.parts.control_links import LOOPBACK, Ranks
from glwall.parts.rank_messages import (
    Dismiss,
    FrameDrawn,
    Notice,
    ProgramAddresses,
    ProgramEnded,
    ProgramListening,
    RankDone,
    RankFailed,
    RankMessage,
    Redraw,
    RendererReady,
    Start,
    Stop,
    ToRank,
    UserQuit,
)
from glwall.parts.run_settings import RunSettings
from glwall.protocol.net.head import Head
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import ROLE_CUE
from glwall.protocol.wire.sort_last_messages import (
    RENDERER_REPORTS,
    DepthlessDraws,
    FailedCheck,
    FrameGrant,
    Listening,
    MergeTime,
    PixelDestination,
    SoftPart,
    Unreachable,
)
from glwall.wall.layout.geometry import NodeLayout, Size

_SECONDS_TO_WAKE = 0.25  # before a rank that owes a frame is asked to redraw
_SECONDS_TO_COMPLAIN = 15.0
_SECONDS_TO_LOSE_NODE = 12.0  # a node that a rank cannot reach may simply have died
_UNEVEN_OVERLAYS = (
    "unsupported on the wall: --parts depth with draws that leave no depth and that only some ranks make, "
    "which other parts may hide; let every rank make them, or clear depth and draw them with the depth test on"
)


@dataclass
class _Rank:
    renderer_port: int | None = None
    program_port: int | None = None
    has_frame: bool = False  # for the next grant
    has_ended: bool = False
    depthless: DepthlessDraws | None = None  # the latest count
    done: RankDone | None = None  # once it has stopped


class _FailedLink(NamedTuple):
    since: float
    rank: int
    cause: str


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(socket.gethostbyname(host)).is_loopback
    except (OSError, UnicodeError):
        return False


class Coordinator:
    def __init__(self, ranks: Ranks, report: Callable[[str], None]) -> None:
        self.frames = self.frames_shown = 0
        self.rank_count = len(ranks.hosts)
        self.window: Size = (0, 0)
        self.wall: Head | None = None
        self.pose: bytes | None = None
        self._ranks = ranks
        self._report = report
        self._states = [_Rank() for _ in ranks.hosts]
        self._links = dict(enumerate(ranks.links))  # those that are still open
        self._poller = select.epoll()
        for link in ranks.links:
            self._poller.register(link, select.EPOLLIN)
        self._order: list[int] = []
        self._frame_limit: int | None = None
        self._is_chain = self._is_stopping = self._has_failed = False
        self._nodes: dict[str, PixelDestination] = {}
        self._hosts: Mapping[str, str] = {}
        self._ports: dict[str, int] = {}
        self._merge_ms: dict[str, float] = {}
        self._failed_links: dict[tuple[str, int], _FailedLink] = {}  # by node and port
        self._said: set[str] = set()
        self._first_frame_at = self._last_frame_at = 0.0
        self._waiting_since = self._wake_at = inf
        self._wants_frame = False

    def begin(
        self, settings: RunSettings, wall: Head, layouts: Mapping[str, NodeLayout], hosts: Mapping[str, str]
    ) -> None:
        """`hosts` has where each node is, by name."""
        self.wall = wall
        self._hosts = hosts
        self._frame_limit = settings.frames
        self._is_chain = settings.is_chain
        self._poller.register(wall, select.EPOLLIN)
        firsts = accumulate((layout.screen_count for layout in layouts.values()), initial=0)
        for (name, layout), first in zip(layouts.items(), firsts, strict=False):
            self._nodes[name] = PixelDestination(name, "", 0, first, layout.screen_count)
        is_spread = self._ranks.is_spread or not all(_is_loopback(hosts[name]) for name in layouts)
        wall.cue(ROLE_CUE, settings.role(None, "" if is_spread else LOOPBACK).pack())
        self._tell_all(settings)

    @property
    def is_done(self) -> bool:
        return all(self._states[rank].done is not None for rank in self._links)

    def fileno(self) -> int:
        return self._poller.fileno()

    def pump(self) -> None:
        readable = {fd for fd, _ in self._poller.poll(0)}
        for rank, link in list(self._links.items()):
            try:
                while link.fileno() in readable and (message := link.receive()) is not None:
                    self._handle(rank, message)
            except PeerError as error:
                self._poller.unregister(self._links.pop(rank))
                self._fail(rank, f"its launcher is gone: {error}")
        if self.wall:
            self._pump_wall(self.wall)
            if not self._is_stopping and (reason := self.wall.end_reason):
                self._report(reason)
                self._stop(0)
            if not self._is_stopping:
                self._advance(self.wall, monotonic())

    def say(self, text: str, rank: int = 0) -> None:
        """Once, whichever ranks have it to say."""
        if text not in self._said:
            self._said.add(text)
            self._report(f"{self._ranks.name(rank)}: {text}" if rank else text)

    def dismiss(self) -> None:
        self._tell_all(Dismiss())

    def counts(self) -> StreamCounts:
        """Of all ranks together."""
        results = [state.done for state in self._states if state.done]

        def total(name: str) -> int:
            return sum(int(result.figures.get(name, 0)) for result in results)

        return StreamCounts(
            frames_shown=self.frames_shown,
            frames_timed=self.frames,
            seconds=self._last_frame_at - self._first_frame_at,
            calls=total("calls"),
            raw_bytes=total("raw_bytes"),
            unsupported=sum((Counter(result.unsupported) for result in results), Counter[str]()),
            pixel_bytes=total("pixel_bytes"),
        )

    def stats(self) -> dict[str, object]:
        """The keys that only --parts has."""
        ranks = [
            {"rank": rank, "host": host, **(state.done.figures if state.done else {})}
            for rank, (host, state) in enumerate(zip(self._ranks.hosts, self._states, strict=True))
        ]
        return {"ranks": ranks, "merge_ms": self._merge_ms}

    def _handle(self, rank: int, message: RankMessage) -> None:
        state = self._states[rank]
        match message:
            case FrameDrawn((width, height), order):
                state.has_frame = True
                if rank == 0:
                    self.window = width, height
                    self._order = order
            case RendererReady(port):
                state.renderer_port = port
                if all(each.renderer_port is not None for each in self._states):
                    self._tell_all(Start())
            case ProgramListening(port):
                state.program_port = port
                self._introduce_programs()
            case ProgramEnded():
                state.has_ended = True
            case UserQuit() if not self._is_stopping:
                self._stop(0)
            case RankFailed(cause, status):
                self._fail(rank, cause, status)
            case Notice(text):
                self.say(text, rank)
            case Unreachable(node, port, cause):
                self._failed_links.setdefault((node, port), _FailedLink(monotonic(), rank, cause))
            case DepthlessDraws(frame):
                state.depthless = message
                counts = {each.depthless for each in self._states if each.depthless and each.depthless.frame == frame}
                if len(counts) > 1:
                    self.say(_UNEVEN_OVERLAYS)
            case SoftPart() if self.wall:
                self.wall.soft_passes.count(*message)
            case FailedCheck(key) if self.wall:
                self.wall.soft_passes.soften(key)
            case RankDone():
                state.done = message

    def _introduce_programs(self) -> None:
        ports = [state.program_port for state in self._states if state.program_port]
        if len(ports) == self.rank_count:
            hosts = (link.host for link in self._ranks.links)
            self._tell_all(ProgramAddresses(list(zip(hosts, ports, strict=True))))

    def _pump_wall(self, wall: Head) -> None:
        wall.pump()
        for node, body in wall.take_reports():
            with suppress(PeerError):  # one node's malformed report must not end the show
                match RENDERER_REPORTS.unpack(body):
                    case MergeTime(merge_ms):
                        self._merge_ms[node] = merge_ms
                    case Listening(port):
                        self._locate(node, port)
        self._ports = {node: self._ports[node] for node in wall.live_nodes if node in self._ports}
        for text in wall.take_notices():
            self.say(f"unsupported on the wall: {text}")

    def _locate(self, node: str, port: int) -> None:
        """A node's name is looked up only once it is in the show, as a machine that is off may have no address."""
        try:
            address = socket.gethostbyname(self._hosts[node])
        except OSError as error:
            self._fail(0, f"it cannot look up {self._hosts[node]}, the host of node {node}: {error.strerror}")
            return
        self._nodes[node] = self._nodes[node]._replace(host=address)
        self._ports[node] = port
        self._wants_frame = self.frames > 0

    def _advance(self, wall: Head, now: float) -> None:
        states = self._states
        ended = [rank for rank, state in enumerate(states) if state.has_ended]
        is_missed = any(states[rank].program_port is None for rank in ended)  # by those that have joined
        goes_on = any(state.has_frame or (is_missed and state.program_port) for state in states)
        if len(ended) == len(states):
            self._stop(0)
        elif ended and goes_on:
            if ended[0]:
                self._fail(ended[0], f"its program ended after {self.frames} frames, while others go on")
            else:  # it has the input, so this is how a user quits
                self._report(f"{self._ranks.name(0)} ended after {self.frames} frames, so the other ranks are stopped")
                self._stop(0)
        elif all(state.has_frame for state in states):
            self._waiting_since = self._wake_at = inf
            if wall.is_drained and len(self._ports) == len(wall.live_nodes):
                self._first_frame_at = self._first_frame_at or now
                self._last_frame_at = now
                self._grant_frame(wall)
        elif goes_on or ended or self._wants_frame:
            self._wake_late_ranks(now)
        for (node, port), (since, rank, cause) in list(self._failed_links.items()):
            if self._ports.get(node) != port:
                del self._failed_links[node, port]
            elif now > since + _SECONDS_TO_LOSE_NODE:
                self._fail(rank, f"it cannot send pixels to node {node} at {cause}")

    def _grant_frame(self, wall: Head) -> None:
        self.frames += 1
        self.frames_shown += bool(self._ports)
        self._wants_frame = False
        grant = FrameGrant(self.frames, self.window, self._order, [])
        wall.send_grant(grant.pack(), present=True)
        destinations = [self._nodes[node]._replace(port=port) for node, port in self._ports.items()]
        pose = self.pose.hex() if self.pose else None
        grant = grant._replace(destinations=destinations, pose=pose, softened=tuple(wall.soft_passes.keys))
        links = self._ranks.links
        for place, rank in enumerate(self._order):
            self._states[rank].has_frame = False
            downstream = None
            if self._is_chain and place:
                behind = self._order[place - 1]
                downstream = links[behind].host, self._states[behind].renderer_port or 0
            links[rank].send(grant._replace(downstream=downstream))
        if self.frames == self._frame_limit:
            self._stop(0)

    def _wake_late_ranks(self, now: float) -> None:
        """A program that draws on demand knows nothing of what made the others draw."""
        if self._waiting_since == inf:
            self._waiting_since = now
            self._wake_at = now + _SECONDS_TO_WAKE
        waited = now - self._waiting_since
        if now >= self._wake_at:
            self._wake_at = now + waited
            late = [rank for rank, state in enumerate(self._states) if not (state.has_frame or state.has_ended)]
            for rank in late:
                self._ranks.links[rank].send(Redraw())
            if waited > _SECONDS_TO_COMPLAIN:
                self.say(f"waiting for {', '.join(map(self._ranks.name, late))} to draw a frame or end")

    def _fail(self, rank: int, cause: str, status: int = 1) -> None:
        if not self._has_failed:
            self._has_failed = True
            self._report(f"{self._ranks.name(rank)} failed: {cause}")
            self._stop(status)

    def _stop(self, status: int) -> None:
        self._is_stopping = True
        self._tell_all(Stop(status))

    def _tell_all(self, message: ToRank) -> None:
        for link in self._links.values():
            link.send(message)
