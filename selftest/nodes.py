"""The nodes under test, a wall's daemons or one on this machine, and the layout that each stage gives them."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from typing import NamedTuple

from glwall.operations.errors import Trouble, printable
from glwall.operations.health import newest_show
from glwall.operations.parallel import for_each
from glwall.operations.query import Answer, Silent, try_asking_same_build
from glwall.protocol.net.connect import connect_all
from glwall.protocol.stream.capabilities import Capabilities
from glwall.protocol.wire.blocks import StreamKey
from glwall.protocol.wire.endpoint import ConnectError, Endpoint, Network
from glwall.renderer.daemon.local import LocalNodes
from glwall.selftest.catalogue import Stage
from glwall.wall.layout.geometry import Fit, NodeLayout, Size, quarters
from glwall.wall.wall import Node, Wall

WINDOWS: dict[Stage, Size] = {Stage.OWN_SIZE: (320, 240), Stage.ENLARGED: (320, 240), Stage.WALL: (640, 480)}

_ENLARGED_CANVAS = (1280, 960)
_TEST_LAYOUTS = {
    Stage.OWN_SIZE: NodeLayout(),
    # A node would draw all four quarters as one tile, which has no seam.
    Stage.ENLARGED: NodeLayout(_ENLARGED_CANVAS, quarters(_ENLARGED_CANVAS)[1:]),
}
_LOCAL_NAME = "local"
_CONNECT_SECONDS = 10.0
_SETTLING_SECONDS = 2.0  # for a daemon to notice that its show has ended
_POLL_SECONDS = 0.25


class Links(NamedTuple):
    """What a show needs to reach its nodes."""

    endpoints: list[Endpoint]
    key: bytes
    network: Network


class Nodes(ABC):
    names: Sequence[str]
    stages: Sequence[Stage]

    @abstractmethod
    def layout(self, name: str, stage: Stage) -> NodeLayout: ...

    @abstractmethod
    def links(self, layouts: Mapping[str, NodeLayout]) -> AbstractContextManager[Links]:
        """For one show."""

    @abstractmethod
    def silent(self, names: Sequence[str], must_be_idle: bool = False) -> dict[str, str]:
        """Why those that cannot take a show cannot. Raises Trouble if they `must_be_idle` and have one."""

    @abstractmethod
    def close(self) -> None: ...

    def driver(self, name: str) -> Capabilities | str:
        """As a show finds it, on the GPU that the wall file names; or else why there is none."""
        with self.links({name: self.layout(name, Stage.OWN_SIZE)}) as links:
            try:
                (node,) = connect_all(links.endpoints, links.key, StreamKey.generate(), _CONNECT_SECONDS)
            except ConnectError as error:
                return printable(str(error))
            with closing(node.connection):
                return node.welcome.capabilities

    def drivers(self, names: Sequence[str]) -> list[Capabilities | str]:
        return [self.driver(name) for name in names]


class LocalNode(Nodes):
    """It is headless, so that no window covers the program's."""

    names = (_LOCAL_NAME,)
    stages = (Stage.OWN_SIZE, Stage.ENLARGED)

    def __init__(self) -> None:
        self._next = self._start()

    def layout(self, name: str, stage: Stage) -> NodeLayout:
        return _TEST_LAYOUTS[stage]

    @contextmanager
    def links(self, layouts: Mapping[str, NodeLayout]) -> Iterator[Links]:
        with self._next as nodes:
            self._next = self._start()  # it loads during this show
            endpoints = [endpoint._replace(layout=layouts[endpoint.name].to_json()) for endpoint in nodes.endpoints]
            yield Links(endpoints, nodes.key, Network())

    def silent(self, names: Sequence[str], must_be_idle: bool = False) -> dict[str, str]:
        return {}

    def close(self) -> None:
        self._next.close()

    @staticmethod
    def _start() -> LocalNodes:
        return LocalNodes({_LOCAL_NAME: NodeLayout().to_json()}, headless=True)


class Daemons(Nodes):
    stages = tuple(Stage)

    def __init__(self, wall: Wall, nodes: Sequence[Node], key: bytes) -> None:
        self.names = [node.name for node in nodes]
        self._wall = wall
        self._nodes = {node.name: node for node in nodes}
        self._key = key

    def layout(self, name: str, stage: Stage) -> NodeLayout:
        node = self._nodes[name]
        if stage is Stage.WALL:  # stretched, so that no screen is left black
            return replace(self._wall.layout(node, Fit.STRETCH), takes_input=False)
        return replace(_TEST_LAYOUTS[stage], device=node.device)

    @contextmanager
    def links(self, layouts: Mapping[str, NodeLayout]) -> Iterator[Links]:
        nodes = (self._nodes[name] for name in layouts)
        endpoints = [Endpoint(node.name, node.host, node.port, layouts[node.name].to_json()) for node in nodes]
        yield Links(endpoints, self._key, Network(self._wall.interface, *(self._wall.group or ())))

    def silent(self, names: Sequence[str], must_be_idle: bool = False) -> dict[str, str]:
        deadline = time.monotonic() + _SETTLING_SECONDS
        answers = dict(zip(names, for_each(names, self._ask), strict=True))
        while must_be_idle and (show := newest_show(answers.values())):
            if time.monotonic() >= deadline:
                raise Trouble(f"the wall is busy with a show from {show['head']}", "end that, and test again")
            time.sleep(_POLL_SECONDS)
            busy = [name for name, answer in answers.items() if newest_show([answer])]
            answers.update(zip(busy, for_each(busy, self._ask), strict=True))
        return {name: str(answer) for name, answer in answers.items() if isinstance(answer, Silent)}

    def drivers(self, names: Sequence[str]) -> list[Capabilities | str]:
        return for_each(names, self.driver)

    def close(self) -> None:
        """Daemons outlast the test."""

    def _ask(self, name: str) -> Answer | Silent:
        return try_asking_same_build(self._nodes[name], self._key)
