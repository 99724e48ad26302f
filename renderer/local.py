"""Nodes on this machine, for `glwall run --local`: one worker each, with no daemon."""

import socket
from collections.abc import Mapping
from typing import Self

from glwall.protocol.endpoint import Endpoint
from glwall.protocol.keys import generate_key
from glwall.renderer.workers import Task, Worker


class LocalNodes:
    """They listen on loopback, take a throw-away key, serve one show and die with the thread that started them."""

    def __init__(self, layouts: Mapping[str, str], *, headless: bool) -> None:
        """`layouts` has NodeLayout.to_json() by node name. The workers go on starting after this returns."""
        self.key = generate_key()
        self.endpoints: list[Endpoint] = []
        self._workers: list[Worker] = []
        try:
            for name, layout in layouts.items():
                self._workers.append(worker := Worker(headless))
                with socket.create_server(("127.0.0.1", 0)) as listener:
                    worker.assign(Task.LOCAL, listener, name=name, key=self.key.hex())
                    self.endpoints.append(Endpoint(name, "127.0.0.1", listener.getsockname()[1], layout))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        while self._workers:
            self._workers.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
