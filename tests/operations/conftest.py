import pytest

from tests.operations.site import Site


@pytest.fixture
def make_site(lan, cleanup):
    return lambda nodes, rate="0", **options: Site(lan(nodes, rate), cleanup, **options)


@pytest.fixture
def site(make_site):
    """One node, called left, with no SSH server yet."""
    site = make_site(1)
    site.write_wall({"left": site.lan.address(1)})
    return site
