"""The classified commands, which the generator's tests share."""

import pytest

from glapi.classify import Api, classify
from tests.glapi.spied_build import ROOT


@pytest.fixture(scope="session")
def api() -> Api:
    return classify(ROOT)
