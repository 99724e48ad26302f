from collections.abc import Iterator
from contextlib import closing

import pytest

from tests.renderer.remote_stage import RemoteStage


@pytest.fixture(scope="module")
def remote_stage() -> Iterator[RemoteStage]:
    with closing(RemoteStage()) as stage:
        yield stage
