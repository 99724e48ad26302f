"""One rank's share of a show: it runs the program into the rank's renderer, and starts and ends with the others."""

import signal
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from glwall.capture.launcher.options import ShowOptions
from glwall.capture.launcher.program_run import ProgramRun
from glwall.capture.process.program import Program
from glwall.capture.services.base import Service, ShowContext
from glwall.parts.api_server import ApiServer
from glwall.parts.coordinator import Coordinator
from glwall.parts.part import COUNT_VARIABLE, INDEX_VARIABLE, MODE_VARIABLE, SOCKET_VARIABLE
from glwall.parts.rank_client import RankClient
from glwall.parts.rank_messages import ProgramEnded, RankDone, RendererReady, UserQuit
from glwall.parts.rank_sink import RankSink
from glwall.parts.run_settings import RunSettings
from glwall.protocol.codec.packing import Codec, Packer
from glwall.protocol.net.head import Head
from glwall.protocol.wire.endpoint import Endpoint
from glwall.protocol.wire.messages import ROLE_CUE
from glwall.protocol.wire.sort_last_messages import FrameGrant
from glwall.wall.layout.geometry import Size

_SIGNAL_STATUS = 128  # and the signal's number, for a program that one has killed


class _FrameLock(Service):
    """Keeps the program on the same frame as the other ranks', and its window at the size of rank 0's."""

    def __init__(self, sink: RankSink, client: RankClient) -> None:
        self._sink = sink
        self._client = client
        self._asked_size: Size | None = None

    def start(self, context: ShowContext) -> None:
        self._window = context.window
        self._client.on_grant = self._on_grant
        self._client.on_redraw = self._window.expose

    def on_frame(self) -> None:
        self._sink.request_grant(self._window.size)

    def _on_grant(self, grant: FrameGrant) -> None:
        self._sink.pass_grant(grant)
        if grant.window not in (self._window.size, self._asked_size):
            self._asked_size = grant.window
            self._window.resize(grant.window)


class PartShow:
    def __init__(self, options: ShowOptions, client: RankClient, settings: RunSettings) -> None:
        """The layouts in `options` are the wall's on rank 0, and on other ranks the one in `settings`."""
        self._options = options
        self._client = client
        self._settings = settings

    def run(self, renderer: Endpoint, key: bytes) -> int:
        """Returns the status to exit with."""
        options, client = self._options, self._client
        with ExitStack() as stack:
            api_server = stack.enter_context(closing(ApiServer(client.ranks, self._settings)))
            client.on_addresses = api_server.introduce
            sink = stack.enter_context(closing(RankSink(renderer, key, client, api_server)))
            self._wait_for_start(sink)
            if client.status is not None:
                return client.status
            services = [_FrameLock(sink, client), *options.services]
            run = ProgramRun(stack, options, sink, sink.renderer, Packer(options.delta, Codec.OFF), services)
            api_socket = run.folder / "api"
            api_server.listen(api_socket, lambda: run.loop.has_unhandled_notices())
            variables = {
                INDEX_VARIABLE: str(client.ranks.rank),
                COUNT_VARIABLE: str(len(client.ranks.hosts)),
                MODE_VARIABLE: "blend" if self._settings.blends else "depth",
                SOCKET_VARIABLE: str(api_socket),
            }
            run.run(
                None,
                lambda: self._must_stop(run.program),
                variables=variables,
                # A program that has joined may load its data for minutes before it opens a window.
                may_draw_late=lambda: api_server.has_clients,
            )
            status = self._wind_down(sink, run)
            if client.coordinator and client.coordinator.wall and not client.status:
                status = self._conclude(client.coordinator, client.coordinator.wall, run) or status
            return status or run.failure_status

    def _wait_for_start(self, sink: RankSink) -> None:
        client, ranks = self._client, self._client.ranks
        sink.cue(ROLE_CUE, self._settings.role(ranks.rank, ranks.listening_host).pack())
        while sink.renderer_port is None and client.status is None:
            sink.pump(sink.timeout())
        client.tell(RendererReady(sink.renderer_port or 0))
        while not client.has_started and client.status is None:
            sink.pump(sink.timeout())

    def _must_stop(self, program: Program) -> bool:
        """Tells rank 0 of a failure as soon as it is known, even while frames are still queued."""
        client = self._client
        if client.status is None and program.status and not (program.told_to_end and client.coordinator):
            cause = f"exited with status {program.status}"
            with suppress(ValueError):
                cause += f" ({signal.Signals(program.status - _SIGNAL_STATUS).name})"
            client.fail(f"its program {cause}", program.status)
        return client.status is not None

    def _wind_down(self, sink: RankSink, run: ProgramRun) -> int:
        """The renderer stays until the wall has all of its pixels, or the run has failed."""
        client, own_status = self._client, 0
        if client.status is None:
            if run.program.told_to_end and client.coordinator:
                own_status = run.program.status or 0
                client.tell(UserQuit())
            else:
                client.tell(ProgramEnded())

        def wait_until(condition: Callable[[], object]) -> None:
            while not (condition() or client.status or run.loop.out_of_patience()):
                sink.pump(sink.timeout())

        wait_until(lambda: client.status is not None and sink.renderer.is_drained)
        run.relay.take_node_notices()
        counts = run.relay.counts()
        figures: dict[str, float] = {"calls": counts.calls, "raw_bytes": counts.raw_bytes}
        if sink.render_figures:
            figures |= sink.render_figures._asdict()
        client.tell(RankDone(figures, counts.unsupported))
        if coordinator := client.coordinator:
            wait_until(lambda: coordinator.is_done and coordinator.wall and coordinator.wall.is_drained)
        else:
            wait_until(lambda: client.is_dismissed)
        if client.status != 0:
            run.program.wait_or_kill(pause=sink.pump)
        return own_status if client.status == 0 else client.status or own_status or 1

    def _conclude(self, coordinator: Coordinator, wall: Head, run: ProgramRun) -> int:
        if not run.relay.frames and not run.explain_titles():
            run.explain_empty_wall()
        status, frame_limit = 0, self._options.frames
        if coordinator.frames == frame_limit and not wall.live_nodes:
            self._options.report(f"the wall was lost after {coordinator.frames_shown} of {frame_limit} frames")
            status = 1
        window = coordinator.window if coordinator.frames else None
        run.save_results(wall, coordinator.counts(), window, coordinator.stats())
        return run.failure_status or status
