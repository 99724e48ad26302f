"""Runs a real HeadShow against a wall that only writes down what it gets: `recorded_show.py OPTIONS PROGRAM...`.

It is a process of its own because a show takes over signals and children.
"""

import json
import os
import sys
import time
from pathlib import Path

from glwall.capture.errors import LaunchError
from glwall.capture.launcher.options import ShowOptions
from glwall.capture.launcher.show import HeadShow
from glwall.capture.services.sink import Sink
from glwall.cli.messages import report
from glwall.protocol.codec.packing import Delta, Unpacker, available_codecs
from glwall.protocol.delivery.soft_passes import SoftPasses
from glwall.protocol.delivery.verify_results import Verdicts
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.wire.control_messages import Cues
from glwall.protocol.wire.messages import Picture
from glwall.wall.layout.geometry import NodeLayout


class RecordingHead:
    """Its pictures have the last shown mark as their red, and the screen's number as their green."""

    capabilities = Capabilities({"gl": (2, 1)}, {"gl": frozenset({"GL_B", "GL_A"})}, {3379: 4096}, {35380: 16}, "none")
    wire_bytes = round_trips = 0
    keeps_messages = False
    spare_frames = 2
    end_reason = None

    def __init__(self, layouts, slow=False, stall_after=None, lost_after=None, silent=(), notices=()):
        self.codecs = available_codecs()
        self.live_nodes = list(layouts)
        self.log = []
        self.verdicts = Verdicts()
        self.soft_passes = SoftPasses(Cues(), self.log.append)
        self._layouts, self._silent, self._notices = layouts, silent, list(notices)
        self._slow, self._stall_after, self._lost_after = slow, stall_after, lost_after
        self._busy = False
        self._unpacker = Unpacker()
        self._never_readable = os.eventfd(0)

    def fileno(self):
        return self._never_readable

    def timeout(self):
        return 0.002 if self._busy else 1.0

    def pump(self, wait=0.0):
        time.sleep(wait)
        self._busy = False

    def can_send(self):
        return not self._busy and len(self.log) != self._stall_after

    def send(self, source, payload, show, is_keyframe=False, mid_frame=False):
        assert self.can_send()
        if is_keyframe:
            self._unpacker = Unpacker()
        self._busy = self._slow
        self.wire_bytes += len(payload)
        self.log.append([source, self._unpacker.unpack(payload).cast("I")[1], show])
        if len(self.log) == self._lost_after:
            self.live_nodes = []

    def end_source(self, source):
        self.log.append([source, "end", False])

    def cue(self, name, payload):
        self.log.append([name, "cue", False])

    def take_inputs(self):
        return []

    def change_wall(self, endpoints, helpers):
        self.live_nodes = [endpoint.name for endpoint in endpoints]

    def take_snapshot_wish(self):
        return False

    def require_codecs(self, names):
        pass

    def stop_calling(self):
        pass

    def replay_journal(self):
        return []

    def figures(self, is_final):
        return dict.fromkeys(("skew_ms", "loss", "slowest_node", "drops", "joins", "nodes"))

    def take_link_report(self):
        return None, 0.0

    def take_notices(self):
        notices, self._notices = self._notices, []
        return notices

    def drain(self, give_up):
        while self._stall_after is not None and not give_up():
            time.sleep(0.05)

    def pictures(self, give_up):
        mark = [mark for _, mark, show in self.log if show][-1]
        return {
            name: [
                Picture(screen, bytes((mark, number, 0)) * screen.area)
                for number, screen in enumerate(self._layouts[name].arrange((40, 30)).screens, 1)
            ]
            for name in self.live_nodes
            if name not in self._silent
        }


def main():
    options = json.loads(sys.argv[1])
    layouts = {name: NodeLayout.from_json(text) for name, text in options.pop("layouts").items()}
    show_options = ShowOptions(
        sys.argv[2:],
        layouts,
        report,
        is_quiet=True,
        delta=Delta(options.pop("delta", "full")),
        preview=options.pop("preview", True),
        title=options.pop("title", None),
        frames=options.pop("frames", None),
        screenshot=Path("shot.png") if options.pop("screenshot", False) else None,
        stats=Path("stats.json"),
        shim=Path(options.pop("shim")),
    )
    head = RecordingHead(layouts, **options)
    assert isinstance(head, Sink)
    try:
        return HeadShow(show_options, head).run()
    except LaunchError as error:
        report(str(error))
        return error.status
    finally:
        Path("log.json").write_text(json.dumps(head.log))


sys.exit(main())
