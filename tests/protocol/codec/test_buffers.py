from math import inf
from time import monotonic

from glwall.protocol.codec.buffers import free_idle_leases, lease


def test_a_lease_is_used_again_until_it_has_long_been_idle():
    began, held = monotonic(), lease()
    held[0], lease()[0] = 1, 2
    free_idle_leases(began)
    assert lease()[0] == 2
    free_idle_leases(inf)
    assert (held[0], lease()[0]) == (1, 0)
