"""The rules on firmware settings."""

from ...model.findings import Rule

NVCONFIG_POLICY = Rule(
    "nvconfig-policy",
    "error",
    "nvconfig",
    "fabric_nvconfig",
    "A current firmware setting differs from `fabric_nvconfig`.",
)
