"""What the head node and a display node say to each other over TCP."""

from collections.abc import Iterable
from enum import IntEnum
from struct import Struct
from typing import NamedTuple

from glwall.protocol.wire.datagrams import DatagramLayout, Layouts


class Kind(IntEnum):
    # From the head node.
    HELLO = 1  # from Hello.to_greeting, or the last of that
    JOIN = 2  # Group, as JSON: listen there, and tell of the first probe
    LEAVE = 3  # the stream goes on over TCP alone, until the next JOIN
    PROGRESS = 4  # PROGRESS
    RETRANSMISSION = 5  # HOLE, then the pieces that it lacks
    ASK_PICTURES = 6
    HELLO_PART = 7  # the start of a long greeting
    RESTART = 8  # RESTART: the node is out of step, and starts again from the backlog that follows
    SYNCED = 9  # SYNCED: the backlog ends, and blocks follow
    FIGURES = 10  # JSON
    GOODBYE = 11  # the show has ended as it should
    HELPERS = 12  # JSON: the names of this node's helpers that are in step
    BACKLOG = 13  # BACKLOG, then a message's payload or the last of it
    BACKLOG_PART = 14  # the start of a long payload
    # From a display node.
    WELCOME = 16  # Welcome, as JSON
    PROBE_OK = 17  # the plain probe arrived, and no jumbo one
    MULTICAST_FAILED = 18  # text: why the group cannot be joined
    STATUS = 19  # STATUS
    NACK = 20  # one HOLE for each damaged block
    HEARTBEAT = 21  # PULSE
    NOTICE = 22  # text
    PICTURE = 23  # RECT, then RGB rows that PIXELS continue
    PIXELS = 24
    PICTURES_END = 25
    FAILED = 26  # text: why the node gives up
    COMPARED = 27  # COMPARED
    MISMATCH = 28  # MISMATCH; EVIDENCE follows with both pictures
    EVIDENCE = 29
    INPUT = 30  # opaque
    FLIPPED = 31  # FLIPPED
    ASK_FIGURES = 33
    ANSWER = 34  # JSON, from a daemon to an inquiry
    ASSIGNMENT = 35  # opaque: how its helpers share the work, to be passed on as a cue
    SHARES = 36  # JSON: what they have done
    REMARK = 37  # text, for the user
    ASK_RESTART = 38
    FAULT = 39  # text: why its picture is wrong, although it goes on
    SKIPPED = 40  # SKIPPED
    REPORT = 41  # a RendererReport
    SOFT = 42  # SOFT, then the cause as text
    CHECK_FAILED = 43  # PASS_KEY
    END = 44  # text: why the head node is to end its show
    VIEW_MARGINS = 45  # opaque: where the 3D view lies in the window
    JUMBO_PROBE_OK = 46
    # Between the ranks of --parts.
    RANK = 48  # a message from one launcher to another
    RANK_PART = 49  # the start of a long one
    # Between renderers, or between the ranks' programs.
    LINK_LABEL = 50  # which message follows, and its length
    LINK_DATA = 51
    # Frames that the connection's own sequence does not cover.
    BLOCK = 32  # BLOCK_NUMBER, then an encrypted block


PROGRESS = Struct("<QQ")  # the first block not yet multicast; messages that all nodes have drawn
# The first block not yet received; messages drawn; seconds spent idle in this show, those of them with no message
# at hand, and those in mid-message; restarts; asides drawn since then.
STATUS = Struct("<QQdddII")
HOLE = Struct("<QIQ")  # block; its encrypted length, or 0 to ask for all of it; bit mask of missing pieces
RECT = Struct("<4i")
COMPARED = Struct("<Q")  # the message in which pixels were compared
MISMATCH = Struct("<QQQII")  # message; frame; wrong pixels; width; height
BLOCK_NUMBER = Struct("<Q")
RESTART = Struct("<Q")  # the number of the backlog's first message of the shared sequence
BACKLOG = Struct("<HI")  # flags; source
SYNCED = Struct("<QQ")  # the node's first block; messages that all nodes have drawn
SKIPPED = Struct("<Q")  # a message whose frame the node could not show
PULSE = Struct("<dff")  # the node's clock; seconds spent on one thing; how many of them with an idle CPU
FLIPPED = Struct("<dQd")  # the node's clock; a TIMED message; when its frame was flipped
SOFT = Struct("<Qii")  # a message whose frame showed an image soft; the image's width and height
PASS_KEY = Struct("<Q")  # names a pass alike on all nodes

SOFTEN_CUE = "soften"  # the PASS_KEY of each pass that has failed a self-check
ASSIGNMENT_CUE = "assignment of "  # and the owner's name
ROLE_CUE = "role"  # under --parts: a Role
BUSY = "it is busy with a show from"  # and the name of that show's head node
ENDED = "the show ends, as"  # and why; a node that says or refuses with this means the whole show
NEW_WINDOWS = "its screens need other windows"  # a node that gives up with this is called again, and is not at fault

# The masks of holes that ask for a whole block.
NOTHING_ARRIVED = 0
SPOILED = 1

# Multicast has lapsed when nothing of so many blocks in a row has arrived, for so long. Chance loss is briefer.
LAPSE_BLOCKS = 3
LAPSE_SECONDS = 0.1
LAPSE_MEMORY_SECONDS = 600.0  # for which the head node counts lapses and fall-backs


class Picture(NamedTuple):
    rect: tuple[int, int, int, int]  # x, y, width, height
    rgb: bytes


class Group(NamedTuple):
    """Where and how a show multicasts."""

    address: str
    port: int
    source: str
    source_port: int
    datagram_bytes: int
    window: int  # in the units of DatagramLayout.cost
    jumbo_bytes: int = 0  # of a datagram, if the head node's link has jumbo frames

    def layouts(self) -> Layouts:
        """Raises ValueError."""
        plain = DatagramLayout(self.datagram_bytes)
        jumbo = DatagramLayout(self.jumbo_bytes, self.window) if self.jumbo_bytes else None
        if plain.is_jumbo or (jumbo and not jumbo.is_jumbo):
            raise ValueError("the sizes of datagrams are out of range")
        return Layouts(plain, jumbo)


def pack_pass_keys(keys: Iterable[int]) -> bytes:
    return b"".join(map(PASS_KEY.pack, keys))


def unpack_pass_keys(data: bytes) -> list[int]:
    whole = len(data) - len(data) % PASS_KEY.size
    return [key for (key,) in PASS_KEY.iter_unpack(data[:whole])]


def read_text(body: bytes | memoryview) -> str:
    return str(body, "utf-8", "replace")
