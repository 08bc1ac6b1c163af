"""A few trials of the fault campaign. `make test-faults` runs two hundred."""

import pytest

from tests.faults.trial import MISHAPS, Trial


@pytest.mark.parametrize("mishap", [("kill", "burn"), ("port-down", "activate")], ids=" at ".join)
def test_a_rollout_keeps_its_promises(tmp_path, mishap):
    Trial(MISHAPS.index(mishap)).run(tmp_path)
