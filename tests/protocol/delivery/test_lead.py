"""When the program may be more than two frames ahead of the wall."""

import pytest

from glwall.protocol.delivery.lead import LONG_LEAD, SHORT_LEAD, Lead


@pytest.mark.parametrize(
    ("fps", "idle_shares", "frames"),
    [
        pytest.param(60, (0, 0.5), SHORT_LEAD, id="a node waits for its monitor"),
        pytest.param(40, (0.8, 0.8), SHORT_LEAD, id="the link is the slower"),
        pytest.param(500, (0, 0.5), SHORT_LEAD, id="a quick node is still the slower"),
        pytest.param(500, (0.3, 0.5), LONG_LEAD, id="the wall is the faster"),
    ],
)
def test_only_a_quick_wall_with_time_to_spare_lengthens_the_lead(fps, idle_shares, frames):
    lead = Lead()
    for now in (1, 2):
        lead.review(fps * now, {f"n{index}": share * now for index, share in enumerate(idle_shares)}, now)
    assert lead.frames == frames
    lead.review(fps * 2 + 1, {"n0": idle_shares[0] * 2}, 2.1)
    assert lead.frames == SHORT_LEAD
