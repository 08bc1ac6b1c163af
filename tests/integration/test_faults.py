"""A few trials of the fault campaign. `make test-faults` runs two hundred."""

import pytest

from tests.faults import devlink
from tests.faults.power import FAULTS, PowerTrial
from tests.faults.trial import MISHAPS, Trial


@pytest.mark.parametrize("mishap", [("kill", "burn"), ("port-down", "activate")], ids=" at ".join)
def test_a_rollout_keeps_its_promises(tmp_path, mishap):
    Trial(MISHAPS.index(mishap)).run(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "mishap", [("kill", "burn"), ("drop", "stage"), ("burn-late-failure", "burn")], ids=" at ".join
)
def test_it_keeps_them_with_each_release_of_the_real_tools(tmp_path, mstflint, mishap):
    trial = Trial(MISHAPS.index(mishap))
    trial.family = "connectx5"  # only stand-ins answer for a ConnectX-3
    trial.run(tmp_path)


@pytest.mark.slow
def test_it_keeps_them_if_it_is_killed_while_a_host_is_off(tmp_path):
    PowerTrial(list(FAULTS).index("killed while off")).run(tmp_path)


@pytest.mark.slow
def test_what_a_flash_asked_for_outlasts_a_killed_run(tmp_path):
    trial = devlink.DevlinkTrial(devlink.MISHAPS.index(("kill", "burn")))
    trial.family, trial.activation = "intel-e810", "reboot"
    trial.run(tmp_path)
