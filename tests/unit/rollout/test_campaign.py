"""The first trials of the fault campaign on fake hosts, and proof that it notices a guard that is gone."""

import re

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.power import cycle
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import (
    dpus,
    fleet,
    node_faults,
    returning,
    stored,
    verification,
)
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout import admission, draining
from tests.faults.fake.dpus import DPU_TROUBLES, FakeDpuTrial
from tests.faults.fake.power import POWER_STRIKES, FakePowerTrial
from tests.faults.fake.strikes import STRIKES
from tests.faults.fake.trial import FakeTrial

SEEDS = range(200)


def campaign(folder, seeds=SEEDS, strikes=(), kind=FakeTrial):
    for trial in (kind(seed, strikes) for seed in seeds):
        try:
            trial.run(folder / str(trial.seed))
        except AssertionError as error:
            raise AssertionError(f"{trial}: {error}") from error
        yield from trial.struck


def test_rollouts_keep_their_promises_under_every_strike(tmp_path):
    runs = list(campaign(tmp_path))
    assert {strike for strikes in runs for strike in strikes} == set(STRIKES)
    assert sum(len(strikes) > 1 for strikes in runs) > len(SEEDS) / 3


def power_campaign(folder):
    for trial in map(FakePowerTrial, range(50)):
        trial.run(folder / str(trial.seed))
        yield from (strike for strikes in trial.struck for strike in strikes)


def test_power_cycles_keep_them_too(tmp_path):
    assert set(power_campaign(tmp_path)) >= set(POWER_STRIKES)


def test_the_campaign_fails_without_the_proof_of_a_bmc(tmp_path, monkeypatch):
    monkeypatch.setattr(cycle, "is_same", lambda *_identities: True)
    with pytest.raises(AssertionError, match="without proof"):
        list(power_campaign(tmp_path))


def test_dpus_keep_them_too(tmp_path):
    assert {strike for strikes in campaign(tmp_path, range(40), kind=FakeDpuTrial) for strike in strikes} >= {
        *DPU_TROUBLES
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "guard", "answer", "promise"),
    [
        (dpus, "_has_consent", True, "without consent"),
        (verification, "_stopped_dpus", [], "in service, and broken"),
    ],
)
def test_the_campaign_fails_without_a_guard_of_a_dpu(tmp_path, monkeypatch, module, guard, answer, promise):
    monkeypatch.setattr(module, guard, lambda *_arguments: answer)
    with pytest.raises(AssertionError, match=promise):
        list(campaign(tmp_path, SEEDS, kind=FakeDpuTrial))


def test_a_canary_that_is_only_staged_leaves_the_second_its_place(tmp_path):
    assert list(campaign(tmp_path, [1522]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "guard", "answer", "promise"),
    [
        (stored, "differences", [], "was activated with|returned with"),
        (returning, "blocker", None, "in service, and broken|stays drained|unverified"),
        (verification, "shortfalls", [], "in service, and broken"),
        (admission, "too_many_failures", None, "was begun after"),
        (node_faults, "since", [], "its scheduler refuses it"),
        (draining, "must_hold", False, "its mark does not say so"),
    ],
    ids=["last look", "record", "verification", "budget", "scheduler's word", "hold"],
)
def test_the_campaign_fails_without_a_guard(tmp_path, monkeypatch, module, guard, answer, promise):
    monkeypatch.setattr(module, guard, lambda *_arguments: answer)
    with pytest.raises(AssertionError, match=promise):
        list(campaign(tmp_path, range(2000)))


@pytest.mark.parametrize(
    ("module", "guard", "answer", "strikes", "promise"),
    [
        (returning, "_other_scheduler", None, ["no scheduler", "kill"], "is reported as back, and stays drained"),
        (fleet, "unprovable_burns", [], ["no activation", "kill"], "no canary could allow"),
        (fleet, "burns_that_keep_their_canary_out", [], [], "was not finished"),
    ],
    ids=["other scheduler", "unprovable burns", "canary's place"],
)
def test_the_campaign_fails_without_a_guard_that_few_trials_need(
    tmp_path, monkeypatch, module, guard, answer, strikes, promise
):
    monkeypatch.setattr(module, guard, lambda *_arguments: answer)
    with pytest.raises(AssertionError, match=promise) as broken:
        list(campaign(tmp_path / "without", SEEDS if strikes else [4095], strikes))
    monkeypatch.undo()
    FakeTrial(int(re.match(r"fake seed (\d+)", str(broken.value))[1]), strikes).run(tmp_path / "with")
