"""The rules that belong to no resource. Known faults are data, in knowledge/data/advisories.yml."""

from ..model.findings import Rule

# The fleet, and what several resources raise
FIRMWARE_SKEW = Rule(
    "firmware-skew",
    "warning",
    "none-known",
    "fleet",
    "A card runs older firmware than most cards of its PSID or board. Info where it runs newer.",
)
PEER_OUTLIER = Rule(
    "peer-outlier",
    "warning",
    "none-known",
    "fleet",
    "A value differs from that of most like hosts. Info for a value that seldom matters.",
)
LOST_AT_REBOOT = Rule(
    "lost-at-reboot",
    "warning",
    "boot-args",
    "policy",
    "VFs, kernel arguments, or RoCE or PCIe settings are right now, and will not be after a reboot.",
    rests_on=("boot",),
)

# Cards, links and ports
ADAPTER_IN_RECOVERY = Rule(
    "adapter-in-recovery", "error", "hardware", "facts", "A card has no firmware that it can boot."
)
ADAPTER_WITHOUT_DRIVER = Rule(
    "adapter-without-driver", "error", "driver", "facts", "No driver has taken a card.", rests_on=("bindings",)
)
ADAPTER_PASSED_THROUGH = Rule(
    "adapter-passed-through", "info", "none-known", "facts", "A card belongs to a guest, and is judged there."
)
ADAPTER_NOT_COVERED = Rule(
    "adapter-not-covered",
    "info",
    "none-known",
    "facts",
    "An RDMA device is not judged: fabric_vendors leaves its vendor out, or the card is not supported.",
)
RDMA_DEVICE_MISSING = Rule(
    "rdma-device-missing",
    "warning",
    "driver",
    "facts",
    "A card has a driver and no RDMA device. Info for a Broadcom or Intel card where only other families do RDMA.",
    rests_on=("rdma",),
)
PCIE_LINK_DEGRADED = Rule(
    "pcie-link-degraded", "warning", "hardware", "facts", "A PCIe link is below the card's ability.", rests_on=("cpu",)
)
PORT_DOWN = Rule(
    "port-down",
    "warning",
    "hardware",
    "facts",
    "No port of a card is up, a bond has lost a member, or a link is up without a subnet manager. An error with "
    "fewer active ports than expected.",
    rests_on=("pci", "rdma"),
)
GPUDIRECT_IMPAIRED = Rule(
    "gpudirect-impaired",
    "warning",
    "none-known",
    "facts",
    "ACS redirects between a GPU and its card, peer memory is lost, or a GPU is further from a card than expected.",
)
RDMA_DEVICE_RENAMED = Rule(
    "rdma-device-renamed", "warning", "driver", "journal", "A change of driver stack has renamed an RDMA device."
)

# Identities
ZERO_NODE_GUID = Rule(
    "zero-node-guid",
    "error",
    "vf-identity",
    "https://github.com/linux-rdma/rdma-core/commit/56da3c20bc16cd9056e44352713873b31efe917c",
    "An RDMA device or VF has no GUID. A warning if a guest may hold it, info for an idle VF.",
)
DUPLICATE_IDENTITY = Rule(
    "duplicate-identity", "error", "vf-identity", "fleet", "A GUID or MAC occurs twice in the fleet."
)

# Rollouts
ACTIVATION_FAILED = Rule(
    "activation-failed", "error", "none-known", "journal", "A change is still not in effect after its reboot."
)
HOST_HELD = Rule(
    "host-held", "error", "none-known", "journal", "A host failed in its outage, and is kept out of service."
)
HOST_UNVERIFIED = Rule(
    "host-unverified", "error", "none-known", "journal", "A rollout took a host out of service, and never verified it."
)
HOST_DRAINING = Rule(
    "host-draining", "info", "none-known", "journal", "A rollout has left a node draining, for a later run to finish."
)
JOURNAL_MISSING = Rule(
    "journal-missing", "warning", "none-known", "journal", "A rollback finds no record of what was changed on a host."
)

# Traffic
TRAFFIC_FAILED = Rule(
    "traffic-failed",
    "error",
    "none-known",
    "fabric_traffic",
    "A port carries no RDMA traffic, or too little, with working partners.",
)
TRAFFIC_PARTIAL = Rule(
    "traffic-partial",
    "warning",
    "none-known",
    "fabric_traffic",
    "A port has no address, was not measured, or had no other host.",
)
TRAFFIC_UNPROVEN = Rule.of_unknown(
    "traffic-unproven", "Traffic was not tested, or failed with no partner that works.", "fabric_traffic"
)

# Policy and waivers
POLICY_UNUSED = Rule(
    "policy-unused", "info", "none-known", "policy", "An entry's selector picks no card on any host of the run."
)
WAIVER_EXPIRED = Rule(
    "waiver-expired",
    "warning",
    "none-known",
    "fabric_waivers",
    "A waiver has run out. Info where it would cover nothing.",
)
WAIVER_UNUSED = Rule(
    "waiver-unused", "info", "none-known", "fabric_waivers", "A waiver covers nothing on any host of the run."
)

# What could not be read
HOST_UNREACHABLE = Rule.of_unknown("host-unreachable", "Ansible could not connect.", "connection")
HOST_UNREADABLE = Rule.of_unknown("host-unreadable", "The facts module or the snapshot gave no facts.")
NEEDS_ROOT = Rule.of_unknown("needs-root", "The audit ran without root, and that cost a value which the verdict needs.")
FACT_UNREADABLE = Rule.of_unknown("fact-unreadable", "Another value that the verdict needs could not be read.")
ADAPTER_UNKNOWN = Rule.of_unknown("adapter-unknown", "A card has a PCI device ID that this release does not know.")
POLICY_UNDECIDED = Rule.of_unknown(
    "policy-undecided", "It is open which entry governs a card, or whether a site rule holds.", "policy"
)
