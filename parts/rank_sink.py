"""Where a rank's frames go: to its own renderer, and no faster than the other ranks draw theirs."""

import select

from glwall.parts.api_server import ApiServer
from glwall.parts.rank_client import RankClient
from glwall.parts.rank_messages import FrameDrawn
from glwall.protocol.net.head import Head
from glwall.protocol.wire.endpoint import Endpoint, Multicast
from glwall.protocol.wire.sort_last_messages import (
    RENDERER_REPORTS,
    DepthlessDraws,
    FailedCheck,
    FrameGrant,
    Listening,
    RenderFigures,
    SoftPart,
    Unreachable,
)
from glwall.wall.layout.geometry import Size

RENDERER = "part"  # its name as a node

_SECONDS_TO_START = 60.0  # the renderers of all ranks on a machine start at once


class RankSink:
    """A `Sink` that takes nothing more after a frame until the coordinator grants that frame.

    On rank 0 it also brings the wall's input to the launcher's services, and their cues to where they are needed.
    """

    def __init__(self, renderer: Endpoint, key: bytes, client: RankClient, api_server: ApiServer) -> None:
        self.renderer = Head(
            [renderer], key, multicast=Multicast.OFF, report=lambda _: None, patience=_SECONDS_TO_START
        )
        self.renderer.stop_calling()  # the program's state goes with its renderer
        self.capabilities = self.renderer.capabilities
        self.renderer_port: int | None = None  # once it has taken up its role
        self.render_figures: RenderFigures | None = None
        self._client = client
        self._coordinator = client.coordinator
        self._wall = client.coordinator.wall if client.coordinator else None
        self._api_server = api_server
        self._awaits_grant = False
        self._has_lost_renderer = False
        self._poller = select.epoll()
        for each in (self.renderer, client, api_server):
            self._poller.register(each.fileno(), select.EPOLLIN)

    @property
    def live_nodes(self) -> list[str]:
        return self.renderer.live_nodes + (self._wall.live_nodes if self._wall else [])

    @property
    def spare_frames(self) -> int:
        return self.renderer.spare_frames

    def fileno(self) -> int:
        return self._poller.fileno()

    def timeout(self) -> float:
        return 0.0 if self._api_server.can_apply_order() else min(self.renderer.timeout(), self._client.timeout())

    def pump(self, wait: float = 0.0) -> None:
        if wait:
            self._poller.poll(wait)
        self._pump_renderer()
        self._client.pump()
        self._api_server.pump()

    def can_send(self) -> bool:
        return not self._awaits_grant and self._client.status is None and self.renderer.can_send()

    def send(
        self,
        source: int,
        payload: bytes | memoryview,
        present: bool,
        is_keyframe: bool = False,
        mid_frame: bool = False,
    ) -> None:
        self.renderer.send(source, payload, present, is_keyframe, mid_frame)

    def end_source(self, source: int) -> None:
        self.renderer.end_source(source)

    def cue(self, name: str, payload: bytes) -> None:
        if name == "pose" and self._coordinator:
            self._coordinator.pose = payload  # every rank gets it with the next grant
        elif name == "pointer" and self._wall:
            self._wall.cue(name, payload)
        else:
            self.renderer.cue(name, payload)

    def take_inputs(self) -> list[tuple[str, bytes]]:
        return self._wall.take_inputs() if self._wall else []

    def take_notices(self) -> list[str]:
        return self.renderer.take_notices()

    def take_link_report(self) -> tuple[float | None, float]:
        return self.renderer.take_link_report()

    def request_grant(self, window: Size) -> None:
        """A frame of such a window has just been sent."""
        self._awaits_grant = True
        self._client.tell(FrameDrawn(window, self._api_server.order))

    def pass_grant(self, grant: FrameGrant) -> None:
        """To the renderer, with the addresses as this machine sees them."""
        route, downstream = self._client.ranks.route, grant.downstream
        grant = grant._replace(
            destinations=[node._replace(host=route(node.host)) for node in grant.destinations],
            downstream=downstream and (route(downstream[0]), downstream[1]),
        )
        self._awaits_grant = False
        self.renderer.send_grant(grant.pack(), present=False)

    def close(self) -> None:
        self.renderer.close()
        self._poller.close()

    def _pump_renderer(self) -> None:
        renderer = self.renderer
        renderer.pump()
        if renderer.lost_nodes and not self._has_lost_renderer:
            self._has_lost_renderer = True
            self._client.fail(f"it lost its renderer: {renderer.figures()['nodes'][RENDERER]['trouble']}")
        for _, body in renderer.take_reports():
            match report := RENDERER_REPORTS.unpack(body):
                case RenderFigures():
                    self.render_figures = report
                case Listening(port):
                    self.renderer_port = port
                case Unreachable() | DepthlessDraws() | SoftPart() | FailedCheck():
                    self._client.tell(report)
