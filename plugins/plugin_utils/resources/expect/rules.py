"""The rules on the expected hardware."""

from ...model.findings import Rule

ADAPTER_COUNT = Rule(
    "adapter-count",
    "error",
    "hardware",
    "fabric_expect",
    "A host has more or fewer cards than `fabric_expect` says.",
    rests_on=("pci",),
)
PORTS_NOT_COUNTED = Rule(
    "ports-not-counted",
    "error",
    "none-known",
    "fabric_expect",
    "A host has too few active ports, and has more on cards that are not judged. A waiver of `port-down` covers this "
    "too.",
    rests_on=("pci", "rdma"),
)
PORT_SLOW = Rule(
    "port-slow", "error", "hardware", "fabric_expect", "An active port is slower than `fabric_expect` says."
)
