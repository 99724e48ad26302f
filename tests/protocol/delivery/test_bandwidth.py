from unittest.mock import Mock

import pytest

from glwall.protocol.delivery.bandwidth import BandwidthEstimator


@pytest.mark.parametrize(
    ("is_full", "busiest_idle", "in_transit", "expected"),
    [
        (True, 0.75, 0.8, (1e6, 0.75)),
        (True, 0.0, 0.8, (None, 0.0)),
        (False, 0.75, 0.8, (None, 0.0)),
        (True, 0.75, 0.1, (None, 0.0)),
    ],
    ids=["the link binds", "a renderer binds", "the program binds", "the head node's CPU binds"],
)
def test_only_the_network_counts_as_waiting(is_full, busiest_idle, in_transit, expected):
    gauge = BandwidthEstimator(0.0)
    gauge.end_period({"a": 0.0, "b": 0.0}, {"a": 0.0, "b": 0.0}, 1.0)
    gauge.take_wait(1.0)
    gauge.set_full(is_full, 1.0)
    gauge.count(1_000_000)
    gauge.end_period({"a": 0.9, "b": busiest_idle}, {"a": in_transit, "b": 0.0}, 2.0)
    assert (gauge.bytes_per_second, gauge.take_wait(2.0)) == expected


@pytest.mark.parametrize(("is_full", "idle", "binds"), [(True, 0.75, True), (True, 0.0, False), (False, 0.75, False)])
def test_the_queue_is_looked_at_only_where_it_could_show_a_slow_link(is_full: bool, idle: float, binds: bool) -> None:
    gauge, finds_queue = BandwidthEstimator(0.0), Mock(return_value=True)
    gauge.end_period({"a": 0.0}, {}, 1.0)
    gauge.set_full(is_full, 1.0)
    for period in (1, 2):
        gauge.count_frame(finds_queue)
        gauge.count(1_000_000)
        gauge.end_period({"a": period * idle}, {}, 1.0 + period)
    assert (finds_queue.called, gauge.bytes_per_second) == (binds, 1e6 if binds else None)
