"""The rules on whether a host is ready for work. docs/health.md has their thresholds and sources."""

from ...model.findings import Rule

RDMA_UNUSABLE = Rule(
    "rdma-unusable",
    "error",
    "driver",
    "facts",
    "No program can open a card, because its verbs device or its provider library is missing.",
)
RDMA_INCOMPLETE = Rule(
    "rdma-incomplete", "warning", "driver", "facts", "The MAD device of an InfiniBand port, or `rdma_cm`, is missing."
)
MEMLOCK_LOW = Rule(
    "memlock-low",
    "warning",
    "host-settings",
    "facts",
    "The scheduler's daemon has too low a limit on locked memory, which jobs inherit.",
)
VF_PORT_DOWN = Rule(
    "vf-port-down",
    "warning",
    "none-known",
    "facts",
    "An InfiniBand VF's port is not active, although its PF's port is.",
)
PORT_FLAPPING = Rule(
    "port-flapping", "warning", "hardware", "facts", "A link has gone down too often: by default, twice in 24 hours."
)
PORT_ERRORS = Rule(
    "port-errors", "warning", "hardware", "facts", "An error counter of a port has risen faster than its threshold."
)
COUNTER_SATURATED = Rule(
    "counter-saturated",
    "info",
    "hardware",
    "facts",
    "An error counter is at its maximum, so it cannot show new errors.",
)
PCIE_ERRORS = Rule(
    "pcie-errors",
    "warning",
    "hardware",
    "facts",
    "A card or a bridge above it has had PCIe errors. An error if the card was lost from the bus.",
)
HEALTH_REPORTER = Rule(
    "health-reporter",
    "warning",
    "none-known",
    "facts",
    "A devlink health reporter is in error. Info if it has recovered.",
)
ADAPTER_HOT = Rule(
    "adapter-hot", "warning", "hardware", "facts", "A sensor of a card has reached its critical temperature."
)
ARP_FLUX = Rule(
    "arp-flux",
    "warning",
    "host-settings",
    "facts",
    "RDMA interfaces share a subnet, and can answer ARP for each other.",
)
