"""The rule on PCIe settings."""

from ...model.findings import Rule

PCIE_POLICY = Rule(
    "pcie-policy",
    "error",
    "host-settings",
    "fabric_pcie",
    "A card's read request size or ACS redirection differs from `fabric_pcie`.",
)
