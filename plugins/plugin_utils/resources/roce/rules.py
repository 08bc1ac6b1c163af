"""The rule on RoCE settings."""

from ...model.findings import Rule

ROCE_POLICY = Rule(
    "roce-policy",
    "error",
    "host-settings",
    "fabric_roce",
    "A port's PFC, DSCP map or ToS differs from `fabric_roce`.",
)
