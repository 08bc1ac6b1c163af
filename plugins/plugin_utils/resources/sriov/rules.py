"""The rules on VFs."""

from ...model.findings import Rule

SRIOV_POLICY = Rule(
    "sriov-policy",
    "error",
    "vf-identity",
    "fabric_sriov",
    "A PF's VFs differ from `fabric_sriov`.",
    rests_on=("pci", "network", "vfs"),
)
