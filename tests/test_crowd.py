"""The short form of `python -m benchmarks.crowd`: 4 turns for each client instead of 40."""

import pytest

from benchmarks import crowd


@pytest.mark.browser
def test_tabs_proxy_clients_and_a_notebook_share_one_store():
    counts, faults = crowd.run(turns=4)
    assert faults == []
    assert (counts["turns"], counts["summaries"] >= 9) == (38, True)
