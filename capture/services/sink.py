"""Where the launcher sends the program's frames: the wall's `Head`, or under --parts a `RankSink`."""

from typing import Protocol, runtime_checkable

from glwall.protocol.stream.capabilities import Capabilities


@runtime_checkable
class Sink(Protocol):
    """No method blocks. Watch `fileno()` for reading, and call `pump()` when it is readable or `timeout()` is over."""

    @property
    def capabilities(self) -> Capabilities:
        """The GL that the program may use."""

    @property
    def live_nodes(self) -> list[str]:
        """While there are none, nothing that is sent is drawn."""

    @property
    def spare_frames(self) -> int:
        """How many more the program may swap without waiting for the wall. Below zero, its last swap waits."""

    def fileno(self) -> int: ...

    def timeout(self) -> float: ...

    def pump(self, wait: float = 0.0) -> None: ...

    def can_send(self) -> bool:
        """If false, the next chunk stays in its ring, which holds the program back."""

    def send(
        self,
        source: int,
        payload: bytes | memoryview,
        present: bool,
        is_keyframe: bool = False,
        mid_frame: bool = False,
        /,
    ) -> None:
        """One packed chunk of a client process. With `present`, the frame that it ends goes on the wall."""

    def end_source(self, source: int) -> None: ...

    def cue(self, name: str, payload: bytes) -> None:
        """A small value that all renderers take up between the same two frames."""

    def take_inputs(self) -> list[tuple[str, bytes]]:
        """Input events, each after the name of its node."""

    def take_notices(self) -> list[str]:
        """What the renderers could not do."""

    def take_link_report(self) -> tuple[float | None, float]:
        """For choosing a codec: bytes a second, if known, and the seconds lost to the network since the last call."""
