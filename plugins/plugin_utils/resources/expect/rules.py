"""The rules on the expected hardware."""

from ...model.findings import Rule

ADAPTER_COUNT = Rule(
    "adapter-count",
    "error",
    "hardware",
    "fabric_expect",
    "A host has more or fewer cards than expected.",
    rests_on=("pci",),
)
PORTS_NOT_COUNTED = Rule(
    "ports-not-counted",
    "error",
    "none-known",
    "fabric_expect",
    "A host lacks active ports, and has some on cards that are not judged. A waiver of port-down covers it.",
    rests_on=("pci", "rdma"),
)
PORT_SLOW = Rule("port-slow", "error", "hardware", "fabric_expect", "An active port is slower than expected.")
