"""Kernel arguments through compliance.yml, on one simulated fleet."""

import pytest

from tests.integration.clusters import outcomes
from tests.sim import Card, Fleet, Host

pytestmark = pytest.mark.slow
POLICY = {
    "fabric_iommu": "passthrough",
    "fabric_kernel_args": {"present": ["pci=realloc"]},
    "fabric_activate": "reboot",
    "fabric_serial": ["100%"],
    "fabric_max_failures": 5,
    "fabric_settle_time": 0,
    "fabric_fail_on": "never",
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    hosts = [
        Host("rhel", [Card()], bootloader="grubby", cpu="amd"),
        Host("bios", [Card()], bootloader="grub", iommu_in_bios=False),
        Host("diskless", [Card()], stateless=True),
        # Its boot files are in order, and something else boots it.
        Host("deaf", [Card()], bootloader="grub", files={"/proc/cmdline": "root=/dev/sda2 ro\n"}, cpu="amd"),
    ]
    with Fleet(tmp_path_factory.mktemp("fleet"), *hosts, variables=POLICY) as fleet:
        yield fleet, fleet.play("playbooks/compliance.yml"), fleet.play("playbooks/compliance.yml")


def rules(result, name):
    return {found["rule"] for found in result.report["hosts"][name]["findings"]}


def test_one_reboot_brings_the_mode_and_a_second_run_changes_nothing(runs):
    fleet, first, second = runs
    assert (fleet["rhel"].state.iommu, fleet["rhel"].boots) == ("passthrough", 1), first.output
    assert not rules(first, "rhel") & {"iommu-policy", "kernel-args-policy", "lost-at-reboot"}
    assert second.report["hosts"]["rhel"]["plan"] == []


def test_a_host_whose_iommu_is_off_in_the_bios_gets_the_other_arguments(runs):
    fleet, first, second = runs
    assert fleet["bios"].state.cmdline.split()[-2:] == ["pci=realloc", "quiet"] and fleet["bios"].boots == 1
    assert outcomes(first)["bios"] == outcomes(first)["rhel"] != "failed"
    assert "off in the BIOS" in second.report["hosts"]["bios"]["plan"][0]["blocked"]


def test_a_stateless_host_is_told_what_its_image_needs(runs):
    fleet, first, _second = runs
    assert "intel_iommu=on iommu=pt pci=realloc" in first.report["hosts"]["diskless"]["plan"][0]["blocked"]
    assert fleet["diskless"].boots == 0 and fleet["diskless"].changes() == []


def test_arguments_that_are_still_absent_after_a_reboot_get_no_second_one(runs):
    fleet, first, second = runs
    assert outcomes(first)["deaf"] == "failed" and "activation-failed" in rules(second, "deaf")
    assert fleet["deaf"].boots == 1
