"""Brings nodes into a running show without holding up the rest. docs/protocol.md tells the story of one."""

from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import NamedTuple

from glwall.protocol.delivery.backlog import Backlog, Origin
from glwall.protocol.delivery.peer import Peer
from glwall.protocol.delivery.spool import Entry, History, Spool, SpoolFull
from glwall.protocol.wire.blocks import ASIDE, KEYFRAME, PRESENT, Message
from glwall.protocol.wire.control_messages import layout_messages
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import RESTART, Kind

JOURNAL_BYTES = 128 << 20
JOURNAL_SECONDS = 10.0  # of the wall's work, which is what replaying the journal costs a joiner
LONGEST_HOLD_SECONDS = 0.4  # for which the wall stands still so that a joiner may gain on it


class _Journal(NamedTuple):
    """A reader that never moves on, so that a joiner can be sent back to it."""

    origin: Origin
    after: Entry
    number: int
    ends_at: float  # in seconds of the wall's work


class Joiners:
    def __init__(self, founders: Iterable[Peer], drop: Callable[[Peer, str], None], spool: Spool) -> None:
        self.backlogs: dict[Peer, Backlog] = {}
        self.restarts: dict[int, int] = {}  # by source: how many it has had
        self._drop = drop
        self._spool = spool
        origin = Origin()
        self._origins = dict.fromkeys(founders, origin)
        self._journal: _Journal | None = _Journal(origin, spool.newest, 0, JOURNAL_SECONDS)
        self._parts: dict[int, tuple[frozenset[Origin], float]] = {}  # by source: for whom, and its latest news
        self._worked = 0.0
        self._hold_ends_at = inf

    @property
    def keeps_messages(self) -> bool:
        return bool(self.backlogs or self._journal)

    @property
    def can_send(self) -> bool:
        return any(backlog.can_send and not peer.channel.outbox for peer, backlog in self.backlogs.items())

    def lacking_frame(self) -> list[Peer]:
        """Those for which the spool has nothing to show yet."""
        return [peer for peer, backlog in self.backlogs.items() if backlog.origin.first_frame is None]

    def begin(self, peer: Peer, number: int, now: float, *, with_layout: bool) -> None:
        """The node drops all that it has, and starts from the next keyframes. `number` is the next message's."""
        origin = Origin()
        self._restart(peer, Backlog(origin, self._spool.newest, number, now), number, with_layout)
        if self._journal is None:
            self._journal = _Journal(origin, self._spool.newest, number, self._worked + JOURNAL_SECONDS)

    def rewind(self, peer: Peer, now: float) -> bool:
        """Sends the node through the journal instead, if that leads to the picture that is on the wall."""
        journal = self._journal
        if journal is None or not journal.origin.has_latest_frame:
            return False
        self._restart(peer, Backlog(journal.origin, journal.after, journal.number, now), journal.number, True)
        return True

    def forget(self, peer: Peer) -> None:
        self._origins.pop(peer, None)
        self._leave_spool(peer)

    def note_work(self, seconds: float) -> None:
        self._worked += seconds

    def take_shared(self, message: Message, number: int) -> None:
        if message.flags & (KEYFRAME | PRESENT):
            for origin in self._live_origins() if message.flags & KEYFRAME else self._reading_origins():
                if message.flags & KEYFRAME:
                    origin.restarts.setdefault(message.source, self.restarts.get(message.source, 0))
                if message.flags & PRESENT:
                    origin.note_frame(message.source, number)
        self._append(message, None)

    def begin_part(self, source: int, owed_since: int, now: float) -> bool:
        """Whether that part of a snapshot goes aside. Otherwise a node that is in step needs it too."""
        in_step = (origin for peer, origin in self._origins.items() if peer not in self.backlogs)
        if any(origin.needs_part(source, owed_since) for origin in in_step):
            return False
        self._parts[source] = frozenset(o for o in self._reading_origins() if o.needs_part(source, owed_since)), now
        return True

    def wants_part(self, source: int) -> bool:
        return not self._parts[source][0].isdisjoint(self._reading_origins())

    def take_part(self, source: int, payload: bytes | memoryview, now: float) -> None:
        audience, since = self._parts[source]
        self._parts[source] = audience, now
        for peer, backlog in self.backlogs.items():
            if backlog.origin in audience:
                peer.snapshot_seconds += now - since
        self._append(Message(source, ASIDE, payload), audience)

    def end_part(self, source: int) -> None:
        self._parts.pop(source, None)

    def take_history(self, source: int, history: History, shows: bool) -> bool:
        """A source's whole past, in place of a snapshot. With `shows` it has the wall's frame. Is it of any use?"""
        audience = frozenset(origin for origin in self._reading_origins() if source not in origin.restarts)
        for origin in audience:
            origin.restarts[source] = 0
            if shows:
                origin.note_frame(source, -1)  # the history has the frame
        if audience:
            self._append(history, audience)
        return bool(audience)

    def holds_back(self, sent: int, displays: Sequence[Peer]) -> bool:
        """Whether the program should wait for a joiner. `displays` are the nodes with screens."""
        if self._parts:
            return False
        if all(peer.backlog for peer in displays):  # no one would see another frame
            return bool(displays) and set(displays).isdisjoint(self.lacking_frame())
        # One that has been named for holding the wall back would otherwise never get in.
        return any(
            sent - peer.drawn >= backlog.allowance and (self._hold_ends_at > -inf or peer.holds_back)
            for peer, backlog in self.backlogs.items()
        )

    def time_hold(self, wall_is_idle: bool, now: float) -> float:
        """Lets a frame through once the wall has been idle for long. Returns when that will be."""
        if not wall_is_idle:
            self._hold_ends_at = inf
        elif now >= self._hold_ends_at:
            self._hold_ends_at = -inf
        else:
            self._hold_ends_at = min(self._hold_ends_at, now + LONGEST_HOLD_SECONDS)
        return abs(self._hold_ends_at)

    def send_backlogs(self) -> None:
        for peer, backlog in list(self.backlogs.items()):
            if not peer.channel.outbox:
                try:
                    backlog.send_some(peer.channel)
                except PeerError as error:
                    self._drop(peer, str(error))

    def take_caught_up(self, drawn: int) -> list[Peer]:
        """Those that have a picture and have `drawn` as much as the rest. They leave the spool."""
        unfinished = {origin for audience, _ in self._parts.values() for origin in audience}
        caught_up = [
            peer
            for peer, backlog in self.backlogs.items()
            if backlog.has_picture and backlog.has_only_shared_left and peer.drawn >= drawn
            if backlog.origin not in unfinished
        ]
        for peer in caught_up:
            self._leave_spool(peer)
        return caught_up

    def _restart(self, peer: Peer, backlog: Backlog, number: int, with_layout: bool) -> None:
        peer.backlog = self.backlogs[peer] = backlog
        self._origins[peer] = backlog.origin
        peer.drawn = number
        peer.restarts += 1
        peer.channel.send(Kind.RESTART, RESTART.pack(number))
        if with_layout:
            backlog.put_first(layout_messages(peer.layout))

    def _leave_spool(self, peer: Peer) -> None:
        self.backlogs.pop(peer, None)
        peer.backlog = None
        if not self.keeps_messages:
            self._spool.release()

    def _reading_origins(self) -> set[Origin]:
        origins = {backlog.origin for backlog in self.backlogs.values()}
        return origins | {self._journal.origin} if self._journal else origins

    def _live_origins(self) -> set[Origin]:
        return self._reading_origins().union(self._origins.values())

    def _append(self, content: Message | History, audience: frozenset[Origin] | None) -> None:
        spool, journal = self._spool, self._journal
        size = len(content.payload) if isinstance(content, Message) else 0
        if journal and (self._worked > journal.ends_at or spool.newest.end - journal.after.end + size > JOURNAL_BYTES):
            self._journal = journal = None
        while self.backlogs or journal:
            last = min(self.backlogs, key=lambda peer: self.backlogs[peer].position.end) if self.backlogs else None
            oldest = self.backlogs[last].position if last else spool.newest
            try:
                spool.append(
                    content, audience, journal.after if journal and journal.after.end <= oldest.end else oldest
                )
                return
            except SpoolFull as error:
                if journal:
                    self._journal = journal = None
                elif last:
                    self._drop(last, f"it has fallen too far behind in joining, and {error}")
        spool.release()
