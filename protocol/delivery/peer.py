"""What the head node knows of one display node."""

from dataclasses import dataclass, field

from glwall.protocol.crypto.channel import Channel
from glwall.protocol.delivery.backlog import Backlog
from glwall.protocol.wire.endpoint import PeerError
from glwall.protocol.wire.messages import RECT, Kind

_LONGEST_SIDE = 32768


@dataclass(eq=False)
class Peer:
    name: str
    channel: Channel
    listens: bool = False  # gets the stream by multicast, once it is in step
    hears_jumbo: bool = False
    layout: str = ""
    next_block: int = 0
    drawn: int = 0
    idle_seconds: float = 0.0  # in all, until `reported_at`
    starved_seconds: float = 0.0  # of those, with no message at hand
    link_seconds: float = 0.0  # of those, waiting for the rest of a message
    reported_at: float = 0.0
    busy_seconds: float = 0.0  # on one thing, at its last heartbeat
    announced: int = 0
    announce_at: float | None = None
    lossy_until: float = 0.0
    missed_checks: int = 0
    unheard: range = range(0)  # the latest blocks of which nothing arrived
    unheard_since: float = 0.0
    lapses: list[float] = field(default_factory=list)  # when multicast stopped reaching it, lately
    setbacks: list[float] = field(default_factory=list)  # when it fell back to TCP or could not join, lately
    invite_at: float = 0.0  # to listen again
    awaits_probe: bool = False
    pictures: list[tuple[tuple[int, int, int, int], list[memoryview]]] = field(default_factory=list)
    owes_pictures: bool = False
    owed_bytes: int = 0  # of the last of them
    backlog: Backlog | None = None  # while it is out of step
    restarts: int = 0
    snapshot_seconds: float = 0.0  # for which the program has paused on its account
    skipped: tuple[int, float] | None = None  # a frame that it could not show, and when it said so
    holds_back: str = ""  # "link" or "drawing", if the wall spends most of its time waiting for that
    has_gpu: bool = True  # then it can be at work while its CPU is not
    tolerance: float = 1.0  # grows each time that it is taken for stuck
    fault: str = ""  # why its picture is wrong
    fell_back: str = ""  # why it gets TCP in place of multicast
    is_quiet: bool = False  # it has failed so often that the user has heard enough
    lost_datagrams: int = 0
    datagrams_offered: int = 0  # multicast while it was in step

    @property
    def worked(self) -> float:
        """Seconds, from no particular start."""
        return self.reported_at - self.idle_seconds + self.busy_seconds

    @property
    def has_picture(self) -> bool:
        """Its screens show the wall's latest frame, once it has drawn what it was sent."""
        return self.backlog.shows_still if self.backlog else self.skipped is None

    def take_picture(self, kind: int, body: memoryview) -> None:
        if not self.owes_pictures:
            raise PeerError("it sent a picture that no one asked for")
        if kind == Kind.PIXELS and 0 < len(body) <= self.owed_bytes:
            self.pictures[-1][1].append(body)
            self.owed_bytes -= len(body)
        elif kind == Kind.PICTURE and not self.owed_bytes:
            rect = RECT.unpack(body)
            if not all(0 < side <= _LONGEST_SIDE for side in rect[2:]):
                raise PeerError("it sent a picture of an impossible size")
            self.pictures.append((rect, []))
            self.owed_bytes = 3 * rect[2] * rect[3]
        elif kind == Kind.PICTURES_END and not self.owed_bytes:
            self.owes_pictures = False
        else:
            raise PeerError("it sent a picture of the wrong size")
