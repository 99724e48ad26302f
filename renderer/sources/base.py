"""The interface between a node's loop and whatever fills its views with pixels."""

from glwall.protocol.codec.codecs import StreamError
from glwall.protocol.wire.blocks import Message


class FrameSource:
    """Leaves each frame in the views of a NodeGl. The loop then waits at the barrier and presents it.

    To add one, override what it needs, and let renderer/worker/source_choice.py choose it.
    """

    has_screens = True  # else the node waits at no barrier, and has no pictures to give
    has_role = False  # the head node chose it for the whole show, so a new layout does not replace it
    has_torn_frame = False  # the last frame lacks a part, and is not to be shown
    reports_at_once = False  # the head node must hear of each message as soon as it is drawn
    watches_messages = False  # `note` and `poll` are called, which other sources need not pay for

    def replay(self, source: int, records: memoryview, present: bool) -> None:
        """A chunk of one client process's GL stream. With `present`, the frame that ends it is to be shown."""
        raise StreamError("it was sent GL calls, which it does not draw")

    def take(self, message: Message) -> None:
        """A message whose payload is neither records nor control. If it has PRESENT, a frame must be there after."""
        raise StreamError(f"it was sent a {message.payload_type.name.lower()}, for which it has no use")

    def cue(self, name: str, value: bytes) -> None:
        """A value from the head node, between frames."""

    def note(self, message: Message) -> None:
        """Every message but those of layers, before anything is done with it."""

    def poll(self) -> None:
        """Between messages."""

    def leave_layout(self) -> None:
        """A new layout has come, and the views are about to go."""

    def succeed(self, earlier: "FrameSource") -> None:
        """This one takes the place of another in the same show."""

    def close(self) -> None:
        """The show has ended. The process ends soon too, so only what others wait for need be let go."""
